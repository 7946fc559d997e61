//! Rewrites the syntax that is new in LLVM 23 to that of LLVM 22, token by token. Every line keeps its number.
//!
//! | LLVM 23 | Becomes |
//! | --- | --- |
//! | A floating-point literal | The same bits, in the older spelling |
//! | `target_mem: X` in `memory(...)` | `target_mem0: X, target_mem1: X` |
//! | `module asm` with several strings | One directive for each, without the assembler's target features |
//! | `dead_on_return(N)`, and fast-math flags on `sitofp` and `uitofp` | Nothing: they are only promises |
//!
//! Valid LLVM 22 keeps its meaning. Other new syntax is left for LLVM's parser, which rejects it and quotes it.

use std::borrow::Cow;
use std::ops::Range;

use super::float_literal::{FloatType, translate_literal};

pub fn translate(text: &[u8]) -> Cow<'_, [u8]> {
    let mut translator = Translator { text, position: 0, output: Vec::new(), copied_length: 0 };
    translator.translate_tokens();
    let Translator { mut output, copied_length, .. } = translator;
    if copied_length == 0 {
        return Cow::Borrowed(text);
    }
    output.extend_from_slice(&text[copied_length..]);
    Cow::Owned(output)
}

struct Translator<'t> {
    text: &'t [u8],
    position: usize,
    /// The translation of the first `copied_length` bytes of `text`.
    output: Vec<u8>,
    copied_length: usize,
}

/// The bytes of a keyword, a number, or a name after its sigil.
static IS_WORD_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 128 {
        table[byte] =
            matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-' | b'+');
        byte += 1;
    }
    table
};

impl<'t> Translator<'t> {
    /// A literal follows its type, except as a later operand of an instruction or in the brackets of a phi. There its type
    /// is that of the instruction. So it is always the last type that was named outside any brackets that have closed.
    fn translate_tokens(&mut self) {
        let (mut float_type, mut enclosing_types) = (None, Vec::new());
        let mut previous: &[u8] = b"";
        while let Some(range) = self.next_token() {
            let token = &self.text[range.clone()];
            match token {
                b"(" | b"[" => enclosing_types.push(float_type),
                b")" | b"]" => float_type = enclosing_types.pop().flatten(),
                b"=" => float_type = None,
                // A label at the top level of a body, or a field.
                _ if self.text.get(range.end) == Some(&b':') => {
                    if token == b"target_mem" && !enclosing_types.is_empty() {
                        self.split_target_memory(range);
                    }
                }
                b"dead_on_return" if let Some(size) = self.take_parenthesised() => {
                    self.erase(range.start..size.end)
                }
                b"sitofp" | b"uitofp" => self.erase_fast_math_flags(),
                b"module" if let Some(keyword) = self.take_token(|next| next == b"asm") => {
                    self.split_module_assembly(keyword)
                }
                // After a `%name`, the type is an alias, which LLVM 23 does not print.
                [b'0'..=b'9' | b'+' | b'-', ..] | [b'f', b'0', b'x', ..] if !previous.starts_with(b"%") => {
                    float_type
                        .into_iter()
                        .for_each(|float_type| self.translate_number(range.clone(), float_type))
                }
                _ => float_type = FloatType::from_keyword(token).or(float_type),
            }
            previous = token;
        }
    }

    fn translate_number(&mut self, mut range: Range<usize>, float_type: FloatType) {
        if matches!(&self.text[range.start + 1..range.end], b"nan" | b"snan")
            && let Some(payload) = self.take_parenthesised()
        {
            range.end = payload.end;
        }
        let literal = str::from_utf8(&self.text[range.clone()]).unwrap_or_default();
        if let Some(translated) = translate_literal(literal, float_type) {
            self.replace(range, translated.as_bytes());
        }
    }

    fn split_target_memory(&mut self, field: Range<usize>) {
        if let Some(effect) = self.take_token(|next| next == b":").and_then(|_| self.next_token()) {
            self.replace(field, &[b"target_mem0: ", &self.text[effect], b", target_mem1"].concat());
        }
    }

    fn erase_fast_math_flags(&mut self) {
        let flags = ["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"].map(str::as_bytes);
        while let Some(flag) = self.take_token(|next| flags.contains(&next)) {
            self.erase(flag);
        }
    }

    fn split_module_assembly(&mut self, keyword: Range<usize>) {
        if let Some(properties) = self.take_parenthesised() {
            self.erase(keyword.end..properties.end);
        }
        let is_string = |next: &[u8]| next.starts_with(b"\"");
        self.take_token(is_string);
        while let Some(line) = self.take_token(is_string) {
            self.replace(line.start..line.start, b"module asm ");
        }
    }

    fn replace(&mut self, range: Range<usize>, replacement: &[u8]) {
        self.output.reserve(self.text.len().saturating_sub(self.output.len()));
        self.output.extend_from_slice(&self.text[self.copied_length..range.start]);
        self.output.extend_from_slice(replacement);
        self.copied_length = range.end;
    }

    fn erase(&mut self, range: Range<usize>) {
        let line_count = memchr::memchr_iter(b'\n', &self.text[range.clone()]).count();
        self.replace(range, &b"\n".repeat(line_count));
    }

    /// Consumes the next token only if it is `expected`.
    fn take_token(&mut self, is_expected: impl Fn(&[u8]) -> bool) -> Option<Range<usize>> {
        let start = self.position;
        let token = self.next_token().filter(|range| is_expected(&self.text[range.clone()]));
        self.position = token.as_ref().map_or(start, |range| range.end);
        token
    }

    /// Consumes `(` and all up to the next `)`, if `(` is next.
    fn take_parenthesised(&mut self) -> Option<Range<usize>> {
        let start = self.take_token(|next| next == b"(")?.start;
        while &self.text[self.next_token()?] != b")" {}
        Some(start..self.position)
    }

    /// Skips spaces and comments. A name has its sigil, and a string has its quotes.
    fn next_token(&mut self) -> Option<Range<usize>> {
        loop {
            let (start, rest) = (self.position, self.text.get(self.position..)?);
            let length_through =
                |index: Option<usize>, extra: usize| index.map_or(rest.len(), |index| index + extra);
            let (length, is_token) = match rest {
                [] => return None,
                [b' ' | b'\t' | b'\r' | b'\n', ..] => (1, false),
                [b';', ..] => (length_through(memchr::memchr2(b'\n', b'\r', rest), 1), false),
                [b'/', b'*', body @ ..] => (length_through(memchr::memmem::find(body, b"*/"), 4), false),
                [b'"', body @ ..] => (length_through(memchr::memchr(b'"', body), 2), true),
                [b'%' | b'@' | b'$' | b'!', b'"', body @ ..] => {
                    (length_through(memchr::memchr(b'"', body), 3), true)
                }
                [first, body @ ..] if IS_WORD_BYTE[usize::from(*first)] || b"%@!#^".contains(first) => {
                    (length_through(body.iter().position(|&byte| !IS_WORD_BYTE[usize::from(byte)]), 1), true)
                }
                _ => (1, true),
            };
            self.position += length;
            if is_token {
                return Some(start..self.position);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(input: &str, expected: &str) {
        assert_eq!(str::from_utf8(&translate(input.as_bytes())).unwrap(), expected);
    }

    #[test]
    fn a_literal_has_the_type_of_its_operand_and_not_of_its_line() {
        check("%x = fadd float %a, 1.000000e-01", "%x = fadd float %a, 0x3FB99999A0000000");
        check(
            "call double @f(float 1.000000e-01, double 1.000000e-01)",
            "call double @f(float 0x3FB99999A0000000, double 1.000000e-01)",
        );
        check(
            "%x = phi double [ extractelement (<2 x double> zeroinitializer, i32 bitcast (float +inf to i32)), %a ],\n[ 0.1, %b ]",
            "%x = phi double [ extractelement (<2 x double> zeroinitializer, i32 bitcast (float 0x7FF0000000000000 to i32)), %a ],\n[ 0.1, %b ]",
        );
        check("%x = fmul <2 x half> %a, splat (half -qnan)", "%x = fmul <2 x half> %a, splat (half 0xHFE00)");
    }

    #[test]
    fn names_strings_labels_and_comments_stay() {
        let text = "; float 0.1\n%float = fadd double %\"float\", 0.1 /* float 0.1 */\n\
                    @s = constant [9 x i8] c\"float 0.1\"\ndefine void @f(float %f0x1) {\n1.5:\ntarget_mem:\n\
                    store %Alias 0.1, ptr @dead_on_return\n}\nmodule asm \"nop\"";
        assert!(matches!(translate(text.as_bytes()), Cow::Borrowed(_)));
    }

    #[test]
    fn new_attributes_and_flags_are_rewritten() {
        check("memory(read, target_mem: none)", "memory(read, target_mem0: none, target_mem1: none)");
        check("(ptr dead_on_return(8) %a, ptr dead_on_return %b)", "(ptr  %a, ptr dead_on_return %b)");
        check("uitofp nnan nsz nneg i32 %a to float", "uitofp   nneg i32 %a to float");
    }

    #[test]
    fn module_assembly_gets_a_directive_for_each_line() {
        check(
            "module asm(target_features: \"+a)\", target_cpu: \"x\")\n  \"one\"\n  \"two\"\n@g",
            "module asm\n  \"one\"\n  module asm \"two\"\n@g",
        );
    }

    #[test]
    fn truncated_text_is_left_for_the_parser() {
        let text = "module asm(a: \"b\") \"c\" /* d */ memory(target_mem: none) float +nan(0x1) dead_on_return(1) %\"e\"";
        for length in 0..text.len() {
            let lines = |bytes: &[u8]| bytes.split(|&byte| byte == b'\n').count();
            assert_eq!(lines(&translate(&text.as_bytes()[..length])), 1);
        }
    }
}
