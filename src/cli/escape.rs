//! Keeps a terminal from obeying the control characters in users' text.

use std::borrow::Cow;
use std::io::{self, Write};

use irlog::engine::{is_terminal_control, printable};

/// Escapes every control character of `text` but line feeds and tabs.
pub fn escape_text(text: &str) -> Cow<'_, str> {
    escape_with(text, |character| printable(character.encode_utf8(&mut [0; 4])))
}

/// The same for serialised JSON, whose value stays the same: those characters occur only in its strings.
pub fn escape_json(json: &str) -> Cow<'_, str> {
    escape_with(json, |character| format!("\\u{:04x}", u32::from(character)))
}

fn escape_with(text: &str, format_escape: impl Fn(char) -> String) -> Cow<'_, str> {
    let needs_escape = |character| is_terminal_control(character) && !matches!(character, '\n' | '\t');
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if needs_escape(character) { escaped += &format_escape(character) } else { escaped.push(character) }
    }
    escaped.into()
}

/// Writes `value` as indented JSON, and a line feed.
pub fn write_json(value: &impl serde::Serialize, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "{}", escape_json(&serde_json::to_string_pretty(value)?))
}

/// Applies [`escape_text`] to all that is written, and replaces invalid UTF-8. It has to be flushed at the end.
pub struct EscapingWriter<W> {
    out: W,
    /// A write may end inside a character, so text is escaped a line at a time.
    incomplete_line: Vec<u8>,
}

impl<W: Write> EscapingWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, incomplete_line: Vec::new() }
    }

    fn write_line(&mut self) -> io::Result<()> {
        let line = std::mem::take(&mut self.incomplete_line);
        self.out.write_all(escape_text(&String::from_utf8_lossy(&line)).as_bytes())
    }
}

impl<W: Write> Write for EscapingWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        for line in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.incomplete_line.extend(line);
            if line.ends_with(b"\n") {
                self.write_line()?;
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.write_line()?;
        self.out.flush()
    }
}
