//! Errors and warnings about rule files, and their rendering.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::{Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The first label marks the fault itself.
    pub labels: Vec<(Span, String)>,
    pub help: Option<String>,
}

impl Diagnostic {
    pub(crate) fn error(span: Span, message: impl Into<String>) -> Self {
        Self { labels: vec![(span, String::new())], ..Self::unplaced(message) }
    }

    pub(crate) fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), labels: Vec::new(), help: None }
    }

    /// Words for the span of the fault itself.
    pub(crate) fn here(mut self, label: impl Into<String>) -> Self {
        self.labels[0].1 = label.into();
        self
    }

    pub(crate) fn label(mut self, span: Span, label: impl Into<String>) -> Self {
        self.labels.push((span, label.into()));
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Offers the candidate that `written` most likely misspells.
    pub(crate) fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(written, candidates) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    fn group<'a>(&'a self, sources: &'a Sources) -> Group<'a> {
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(escape_lines(&self.message)));
        let mut shown = Vec::new();
        for file in self.labels.iter().map(|(span, _)| span.file) {
            if shown.contains(&file) {
                continue;
            }
            shown.push(file);
            let source = sources.file(file);
            let get_escaped_offset =
                |offset| escape_lines(&source.text[..source.text.floor_char_boundary(offset)]).len();
            let marks = self.labels.iter().enumerate().filter(|(_, (span, _))| span.file == file);
            let marks = marks.map(|(index, (span, label))| {
                let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
                let range = get_escaped_offset(span.range().start)..get_escaped_offset(span.range().end);
                kind.span(range).label((!label.is_empty()).then(|| printable(label)))
            });
            let snippet = Snippet::source(escape_lines(&source.text)).path(printable(&source.name));
            group = group.element(snippet.annotations(marks));
        }
        group.elements(self.help.iter().map(|help| Level::HELP.message(printable(help))))
    }
}

/// The candidate within a few typing errors of `written`, if there is one.
pub fn closest<'a>(written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // A distance costs the product of two lengths, and nobody types a name this long.
    const LONGEST: usize = 1_000;
    let (lowered, most) = (written.to_lowercase(), written.len().div_ceil(3));
    let may_be_near = |name: &&str| name.len() <= LONGEST && name.len().abs_diff(written.len()) <= most;
    let candidates = candidates.into_iter().filter(may_be_near).filter(|&name| name != written);
    let distances = candidates.map(|name| (strsim::osa_distance(&lowered, &name.to_lowercase()), name));
    let (distance, name) = distances.min()?;
    (distance <= most && distance < written.len()).then_some(name)
}

/// Whether a terminal would obey `character`: a control character, a line or paragraph separator, or one with Unicode's
/// `Bidi_Control` property, which can reorder the text around it.
pub fn is_terminal_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with each [terminal control](is_terminal_control) escaped, so that a terminal shows it and does not obey it.
pub fn printable(text: &str) -> String {
    escape_controls(text, &[])
}

/// As [`printable`], but it leaves line breaks and tabs to the renderer, which also replaces a lone carriage return.
fn escape_lines(text: &str) -> String {
    escape_controls(text, &['\n', '\r', '\t'])
}

fn escape_controls(text: &str, exempt: &[char]) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if is_terminal_control(character) && !exempt.contains(&character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Diagnostics in source order, with the text that they point into.
#[derive(Clone)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    sources: Arc<Sources>,
}

impl Report {
    const MOST_SHOWN: usize = 50;

    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Arc<Sources>) -> Self {
        // Disjunctions and components copy a rule, and with it its faults.
        let place = |diagnostic: &Diagnostic| diagnostic.labels.first().map(|label| label.0);
        diagnostics.sort_by_cached_key(|it| (it.severity, place(it), it.message.clone()));
        diagnostics.dedup_by(|a, b| place(a) == place(b) && a.message == b.message);
        Self { diagnostics, sources }
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn render(&self, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let shown = self.diagnostics.iter().take(Self::MOST_SHOWN);
        let mut parts: Vec<String> = shown.map(|it| renderer.render(&[it.group(&self.sources)])).collect();
        if self.diagnostics.len() > Self::MOST_SHOWN {
            parts.push(format!("... and {} more", self.diagnostics.len() - Self::MOST_SHOWN));
        }
        parts.join("\n\n")
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render(false))
    }
}

/// Its fields would print the text of every rule file.
impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Report {}

/// `1 column`, `2 columns`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
