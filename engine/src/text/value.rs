//! One value to text and back.

use std::fmt::Write;

use crate::builtin::parse_number;
use crate::heap::{NIL, Word};
use crate::program::{Column, Kind, Program};

/// The application's names for its entities.
pub trait Entities {
    fn write_name(&self, entity: Word, out: &mut String);
    fn find(&self, name: &str) -> Option<Word>;

    /// Decides the order in which entities print. Those of one rank are sorted by name.
    fn rank(&self, entity: Word) -> Word {
        entity
    }
}

/// For plain Datalog.
pub struct NoEntities;

impl Entities for NoEntities {
    fn write_name(&self, entity: Word, _: &mut String) {
        unreachable!("entity {entity} exists without an application")
    }

    fn find(&self, _: &str) -> Option<Word> {
        None
    }
}

#[derive(Clone, Copy)]
pub struct Values<'a> {
    pub program: &'a Program,
    pub entities: &'a dyn Entities,
}

/// A record or branch whose fields are being read.
struct Open<'a> {
    fields: &'a [Column],
    /// Starts with the branch's number, if it has one.
    words: Vec<Word>,
    is_branch: bool,
}

impl<'a> Values<'a> {
    pub fn text(&self, kind: Kind, word: Word) -> String {
        let mut text = String::new();
        self.write(kind, word, &mut text);
        text
    }

    /// As in a rule file or a goal: a string is in quotes.
    pub fn quoted(&self, kind: Kind, word: Word) -> String {
        if kind == Kind::Symbol {
            super::quoted(self.program.heap().text(word))
        } else {
            self.text(kind, word)
        }
    }

    /// Lists can be long, so records are walked with a stack of their own.
    pub fn write(&self, kind: Kind, word: Word, out: &mut String) {
        let heap = self.program.heap();
        let mut todo: Vec<Result<(Kind, Word), &str>> = Vec::new();
        let mut next = Some(Ok((kind, word)));
        while let Some(item) = next.take().or_else(|| todo.pop()) {
            match item {
                Err(punctuation) => out.push_str(punctuation),
                Ok((Kind::Number, word)) => out.push_str(itoa::Buffer::new().format(word as i64)),
                Ok((Kind::Unsigned, word)) => out.push_str(itoa::Buffer::new().format(word)),
                Ok((Kind::Float, word)) => write!(out, "{:.17}", gpoint::GPoint(f64::from_bits(word)))
                    .expect("a string takes any text"),
                Ok((Kind::Symbol, word)) if !todo.is_empty() && !is_one_field(heap.text(word)) => {
                    out.push_str(&self.quoted(Kind::Symbol, word))
                }
                Ok((Kind::Symbol, word)) => out.push_str(heap.text(word)),
                Ok((Kind::Entity, word)) => self.entities.write_name(word, out),
                Ok((Kind::Compound(_), NIL)) => out.push_str("nil"),
                Ok((Kind::Compound(id), word)) => {
                    let (compound, words) = (&self.program.compounds()[id as usize], heap.fields(word));
                    let (branch, words, open, close) = match compound.is_algebraic {
                        true if words.len() == 1 => (words[0], &words[1..], "", ""),
                        true => (words[0], &words[1..], "(", ")"),
                        false => (0, words, "[", "]"),
                    };
                    let branch = &compound.branches[branch as usize];
                    out.extend(
                        compound
                            .is_algebraic
                            .then_some(["$", &branch.name])
                            .into_iter()
                            .flatten()
                            .chain([open]),
                    );
                    todo.push(Err(close));
                    for (at, (field, &word)) in branch.fields.iter().zip(words).enumerate().rev() {
                        todo.push(Ok((field.kind, word)));
                        todo.extend((at > 0).then_some(Err(", ")));
                    }
                }
            }
        }
    }

    /// The error says what was expected.
    pub fn parse(&self, kind: Kind, text: &str) -> Result<Word, String> {
        let Kind::Compound(_) = kind else { return self.parse_simple(kind, text) };
        let mut rest = text;
        let word = self.parse_compound(kind, &mut rest)?;
        if rest.trim().is_empty() { Ok(word) } else { Err("the end of the value".into()) }
    }

    fn parse_simple(&self, kind: Kind, text: &str) -> Result<Word, String> {
        let (word, wanted) = match kind {
            Kind::Symbol => return Ok(self.program.heap().symbol(text)),
            Kind::Entity => (self.entities.find(text.trim()), "the name of something in the IR"),
            Kind::Number => (parse_number(kind, text), "a whole number from -2^63 to 2^63 - 1"),
            Kind::Unsigned => {
                (parse_number(kind, text.trim_end_matches('u')), "a whole number from 0 to 2^64 - 1")
            }
            _ => (parse_number(kind, text), "a float"),
        };
        word.ok_or_else(|| wanted.into())
    }

    fn parse_compound(&self, mut kind: Kind, rest: &mut &str) -> Result<Word, String> {
        let mut open: Vec<Open<'a>> = Vec::new();
        loop {
            let mut value = match kind {
                Kind::Compound(id) => self.begin(id, rest, &mut open)?,
                _ => Some(self.parse_simple(kind, &take_field(rest))?),
            };
            loop {
                let Some(record) = open.last_mut() else {
                    return Ok(value.expect("nothing is open, so it is complete"));
                };
                record.words.extend(value);
                let read = record.words.len() - usize::from(record.is_branch);
                if let Some(field) = record.fields.get(read) {
                    expect(rest, if read == 0 { "" } else { "," })?;
                    kind = field.kind;
                    break;
                }
                expect(rest, if record.is_branch { ")" } else { "]" })?;
                value = Some(self.program.heap().record(&record.words));
                open.pop();
            }
        }
    }

    /// Reads a whole value that has no fields, or else opens it.
    fn begin(&self, id: u32, rest: &mut &str, open: &mut Vec<Open<'a>>) -> Result<Option<Word>, String> {
        let compound = &self.program.compounds()[id as usize];
        if !compound.is_algebraic {
            if expect(rest, "nil").is_ok() {
                return Ok(Some(NIL));
            }
            expect(rest, "[")?;
            open.push(Open { fields: &compound.branches[0].fields, words: Vec::new(), is_branch: false });
            return Ok(None);
        }
        expect(rest, "$")?;
        let name;
        (name, *rest) = rest.split_at(
            rest.find(|it: char| !it.is_alphanumeric() && !"_?.".contains(it)).unwrap_or(rest.len()),
        );
        let tag = compound
            .branches
            .iter()
            .position(|it| it.name == name)
            .ok_or_else(|| format!("a branch of `{}`", compound.name))?;
        let (fields, words) = (&compound.branches[tag].fields, vec![tag as Word]);
        match expect(rest, "(") {
            Err(_) if fields.is_empty() => return Ok(Some(self.program.heap().record(&words))),
            opened => opened?,
        }
        open.push(Open { fields, words, is_branch: true });
        Ok(None)
    }
}

fn expect(rest: &mut &str, token: &str) -> Result<(), String> {
    *rest = rest.trim_start().strip_prefix(token).ok_or_else(|| format!("`{token}`"))?;
    Ok(())
}

/// Whether `text` is read back whole from inside a record, without quotes. Tabs and line breaks need the escapes of a quoted
/// string, or they would end the cell.
fn is_one_field(text: &str) -> bool {
    let is_plain = !text.starts_with(char::is_whitespace) && !text.contains(|it| "\",()[]{}".contains(it));
    !text.contains(['\t', '\n', '\r']) && (is_plain || take_field(&mut format!("{text},").as_str()) == text)
}

/// A field in quotes, or else the text up to the next comma or closing bracket that is not inside brackets of its own.
pub(crate) fn take_field(rest: &mut &str) -> String {
    *rest = rest.trim_start();
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    let ends = |character: char| {
        match character {
            _ if std::mem::take(&mut escaped) => {}
            '\\' if quoted => escaped = true,
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' | '{' => depth += 1,
            ',' | ')' | ']' if depth == 0 => return true,
            ')' | ']' | '}' => depth -= i32::from(depth > 0),
            _ => {}
        }
        false
    };
    let field;
    (field, *rest) = rest.split_at(rest.find(ends).unwrap_or(rest.len()));
    let trimmed = field.trim_end();
    let is_quoted = trimmed.len() >= 2 && trimmed.starts_with('"') && trimmed.ends_with('"');
    if is_quoted { crate::syntax::unquote(trimmed) } else { field.into() }
}
