//! An explanation as text, JSON or DOT.

use std::io::{self, Write};

use irlog::engine::explain::{Explanation, Node, Verdict};
use irlog::engine::{Sources, Span, Word, printable};
use irlog::{Results, SourceLine, SourceLines};
use serde_json::json;

use super::escape::write_json;
use super::format::dot_string;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ProofFormat {
    /// An indented tree
    Text,
    /// A list of nodes, which refer to their children by position
    Json,
    /// A Graphviz graph
    Dot,
}

pub struct Shown<'a> {
    explanation: &'a Explanation,
    results: &'a Results<'a>,
    sources: &'a Sources,
    source_lines: SourceLines,
}

/// An instruction that a leaf is about.
struct Evidence {
    name: String,
    ir: String,
    source: Option<SourceLine>,
}

fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Derived => "derived",
        Verdict::Given => "fact",
        Verdict::Test => "test",
        Verdict::Aggregate => "aggregate",
        Verdict::Absent => "absent",
        Verdict::Stopped => "stopped",
        Verdict::Fails => "fails",
        Verdict::Present => "present",
        Verdict::Subsumed => "subsumed",
    }
}

impl<'a> Shown<'a> {
    pub fn new(explanation: &'a Explanation, results: &'a Results<'a>) -> Self {
        Self {
            explanation,
            results,
            sources: results.values().program.sources(),
            source_lines: SourceLines::default(),
        }
    }

    pub fn write(&self, format: ProofFormat, out: &mut dyn Write) -> io::Result<()> {
        match format {
            ProofFormat::Text => self.text(out),
            ProofFormat::Json => self.json(out),
            ProofFormat::Dot => self.dot(out),
        }
    }

    fn evidence(&self, node: &Node) -> Vec<Evidence> {
        let names = self.results.names();
        let of = |&entity: &Word| {
            let inst = names.value(entity)?.as_instruction()?;
            Some(Evidence {
                name: names.name(entity),
                ir: names.module(entity).instruction_line(inst),
                source: inst.source_location().map(|at| self.source_lines.at(at)),
            })
        };
        // A fact is about its first column.
        node.entities.first().filter(|_| node.children.is_empty()).and_then(of).into_iter().collect()
    }

    /// The claim with what is said of it, and then the lines of its evidence.
    fn lines(&self, node: &Node) -> Vec<String> {
        let (claim, place) = (&node.claim, node.span.map(|span| self.sources.locate(span)));
        let mut names: Vec<&str> = node.inlined.iter().map(|(name, _)| name.as_str()).collect();
        names.dedup();
        let via = if names.is_empty() { String::new() } else { format!(", via {}", names.join(", ")) };
        let headline = match (node.verdict, place) {
            (Verdict::Derived, Some(place)) => format!("{claim}  [{place}{via}]"),
            (Verdict::Given, Some(place)) => format!("{claim}  [fact at {place}]"),
            (Verdict::Given, None) => format!("{claim}  [input]"),
            (Verdict::Stopped, Some(place)) => format!("rule {claim} is stopped  [{place}{via}]"),
            (Verdict::Subsumed, Some(place)) => format!("{claim} is subsumed  [{place}]"),
            (Verdict::Absent, _) => format!("no {claim}"),
            (Verdict::Fails | Verdict::Present, _) => format!("{claim} fails"),
            _ => claim.clone(),
        };
        let evidence = self
            .evidence(node)
            .into_iter()
            .flat_map(|Evidence { ir, source, .. }| [Some(ir), source.map(|line| line.to_string())]);
        let headline = headline + if node.is_cut { " ..." } else { "" };
        [headline].into_iter().chain(evidence.flatten()).map(|line| printable(&line)).collect()
    }

    fn text(&self, out: &mut dyn Write) -> io::Result<()> {
        let nodes = &self.explanation.nodes;
        let (mut is_shown, mut instructions_shown) = (vec![false; nodes.len()], Vec::new());
        // Each node, after what goes before its first line and before its others.
        let mut todo: Vec<(usize, String, String)> =
            self.explanation.roots.iter().rev().map(|&root| (root, String::new(), String::new())).collect();
        while let Some((id, first, below)) = todo.pop() {
            let (node, lines) = (&nodes[id], self.lines(&nodes[id]));
            if std::mem::replace(&mut is_shown[id], true) {
                writeln!(
                    out,
                    "{first}{}{}",
                    lines[0],
                    if node.children.is_empty() { "" } else { " (see above)" }
                )?;
                continue;
            }
            writeln!(out, "{first}{}", lines[0])?;
            // Neighbouring leaves tend to be about one instruction.
            if lines.len() > 1
                && std::mem::replace(&mut instructions_shown, lines[1..].to_vec()) != lines[1..]
            {
                lines[1..].iter().try_for_each(|line| writeln!(out, "{below}    {line}"))?;
            }
            for (at, &child) in node.children.iter().enumerate().rev() {
                let (branch, trunk) =
                    if at + 1 == node.children.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
                todo.push((child, format!("{below}{branch}"), format!("{below}{trunk}")));
            }
        }
        Ok(())
    }

    fn json(&self, out: &mut dyn Write) -> io::Result<()> {
        let place =
            |span: Span| json!({"file": self.sources.file(span.file).name, "line": self.sources.line(span)});
        let node = |(id, node): (usize, &Node)| {
            let evidence = self.evidence(node).into_iter().map(|Evidence { name, ir, source }| {
                let (location, text) = source.map(|line| (line.location, line.text)).unzip();
                json!({"name": name, "ir": ir, "location": location, "source": text.flatten()})
            });
            let inlined =
                node.inlined.iter().map(|(name, span)| json!({"relation": name, "rule": place(*span)}));
            json!({
                "id": id, "kind": verdict_name(node.verdict), "claim": node.claim, "rule": node.span.map(place),
                "inlined": inlined.collect::<Vec<_>>(), "instructions": evidence.collect::<Vec<_>>(),
                "children": node.children, "cut": node.is_cut,
            })
        };
        let nodes: Vec<_> = self.explanation.nodes.iter().enumerate().map(node).collect();
        write_json(&json!({"roots": self.explanation.roots, "nodes": nodes}), out)
    }

    fn dot(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "digraph {{\n  rankdir=LR;\n  node [shape=box, fontname=monospace];")?;
        for (id, node) in self.explanation.nodes.iter().enumerate() {
            let style = match node.verdict {
                Verdict::Derived | Verdict::Test | Verdict::Aggregate => "",
                Verdict::Given => ", style=rounded",
                _ => ", color=red, style=dashed",
            };
            writeln!(out, "  n{id} [label={}{style}];", dot_string(&(self.lines(node).join("\n") + "\n")))?;
            node.children.iter().try_for_each(|child| writeln!(out, "  n{id} -> n{child};"))?;
        }
        writeln!(out, "}}")
    }
}
