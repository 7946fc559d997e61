//! The regular expressions of `match`. As in Soufflé, which calls C++'s `std::regex_match`, a pattern is in ECMAScript
//! syntax and is matched byte by byte against the whole string.
//!
//! The Rust crates give much of that syntax another meaning (`\<`, `[[]`, `[a&&b]`, `a++`, `.`, `\d`), so a pattern is
//! translated to one that uses only literal characters, explicit ranges and groups.

use std::borrow::Cow;
use std::fmt::Write;

use fixedbitset::FixedBitSet;

pub(crate) enum Pattern {
    /// Matches the result of [`encode_bytes`].
    EcmaScript(fancy_regex::Regex),
    /// An addition to Soufflé: what is not valid ECMAScript, such as `(?i)a` or `\p{L}`, has the `regex` crate's meaning.
    Rust(regex::Regex),
}

impl Pattern {
    /// The error says why `pattern` is not valid ECMAScript.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let compile = |translated: String| {
            let mut builder = fancy_regex::RegexBuilder::new(&format!(r"\A(?:{translated})\z"));
            builder
                .backtrack_limit(usize::MAX)
                .build()
                .map(Self::EcmaScript)
                .map_err(|error| error.to_string())
        };
        // Alone first: once wrapped, the unbalanced `a)(b` would be accepted.
        let compile_as_rust =
            || regex::Regex::new(pattern).and_then(|_| regex::Regex::new(&format!("^(?:{pattern})$")));
        match translate(pattern) {
            Ok(translated) => compile(translated),
            Err(error) => compile_as_rust().map(Self::Rust).map_err(|_| error.into()),
        }
    }

    /// `None` if a lookahead or a backreference overflows the backtracking stack.
    pub fn is_match(&self, text: &str) -> Option<bool> {
        match self {
            Self::EcmaScript(regex) => regex.is_match(&*encode_bytes(text)).ok(),
            Self::Rust(regex) => Some(regex.is_match(text)),
        }
    }
}

/// Bytes above 127 become private-use characters, which belong to no character class and form no word.
fn encode_byte(byte: u8) -> char {
    char::from_u32(u32::from(byte) + if byte.is_ascii() { 0 } else { 0xe000 }).expect("below U+E100")
}

fn encode_bytes(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.bytes().map(encode_byte).collect() }
}

type Parsed<T> = Result<T, &'static str>;

/// What matches one byte.
enum Element {
    Byte(u8),
    Class(FixedBitSet),
}

struct OpenGroup {
    /// The offset of its parenthesis in the output. `None` for a lookahead, which takes no quantifier.
    start: Option<usize>,
    capture_number: Option<usize>,
}

struct Translator<'a> {
    rest: &'a [u8],
    output: String,
    open_groups: Vec<OpenGroup>,
    capture_count: usize,
}

fn translate(pattern: &str) -> Parsed<String> {
    let mut translator = Translator {
        rest: pattern.as_bytes(),
        output: String::new(),
        open_groups: Vec::new(),
        capture_count: 0,
    };
    let (mut operand_start, mut is_repeated) = (None, false);
    while let Some(byte) = translator.take_byte() {
        if b"*+?{".contains(&byte) {
            let start = operand_start.ok_or("a quantifier has nothing to repeat")?;
            // In `a++`, the second quantifier repeats the first, and is not possessive.
            if std::mem::replace(&mut is_repeated, true) {
                translator.output.insert_str(start, "(?:");
                translator.output.push(')');
            }
            translator.translate_quantifier(byte)?;
        } else {
            (operand_start, is_repeated) = (translator.translate_term(byte)?, false);
        }
    }
    if translator.open_groups.is_empty() { Ok(translator.output) } else { Err("a `(` is not closed") }
}

impl<'a> Translator<'a> {
    fn take_byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip_prefix(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, predicate: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|byte| predicate(byte)).count());
        taken
    }

    fn take_number(&mut self) -> Option<usize> {
        str::from_utf8(self.take_while(u8::is_ascii_digit)).ok()?.parse().ok()
    }

    fn translate_quantifier(&mut self, first: u8) -> Parsed<()> {
        if first == b'{' {
            const MALFORMED: &str = "expected `{n}`, `{n,}` or `{n,m}`, where n is at most m";
            let min = self.take_number().ok_or(MALFORMED)?;
            let max = if self.skip_prefix(",") { self.take_number() } else { Some(min) };
            if !self.skip_prefix("}") || max.is_some_and(|max| max < min) {
                return Err(MALFORMED);
            }
            self.output += &format!("{{{min},{}}}", max.map_or(String::new(), |max| max.to_string()));
        } else {
            self.output.push(first.into());
        }
        if self.skip_prefix("?") {
            self.output.push('?');
        }
        Ok(())
    }

    /// Returns the offset in the output of what a following quantifier would repeat.
    fn translate_term(&mut self, first: u8) -> Parsed<Option<usize>> {
        let start = self.output.len();
        let mut push_assertion = |text: &str| {
            self.output.push_str(text);
            Ok(None)
        };
        let element = match (first, self.rest.first()) {
            (b'|', _) => return push_assertion("|"),
            (b'^', _) => return push_assertion(r"\A"),
            (b'$', _) => return push_assertion(r"\z"),
            (b'\\', Some(&letter @ (b'b' | b'B'))) => {
                self.rest = &self.rest[1..];
                return push_assertion(if letter == b'b' { r"\b" } else { r"\B" });
            }
            (b'\\', Some(b'1'..=b'9')) => return self.translate_backreference().map(|()| Some(start)),
            (b'(', _) => return self.open_group().map(|()| None),
            (b')', _) => return self.close_group(),
            (b'\\', _) => self.parse_escape()?,
            (b'[', _) => Element::Class(self.parse_brackets()?),
            (b'.', _) => Element::Class(collect_class(|byte| !b"\n\r".contains(byte))),
            _ => Element::Byte(first),
        };
        self.push_element(element);
        Ok(Some(start))
    }

    fn open_group(&mut self) -> Parsed<()> {
        let start = self.output.len();
        let kind = ["?:", "?=", "?!"].into_iter().find(|kind| self.skip_prefix(kind)).unwrap_or("");
        if kind.is_empty() && self.rest.starts_with(b"?") {
            return Err("expected `:`, `=` or `!` after `(?`");
        }
        self.capture_count += usize::from(kind.is_empty());
        self.open_groups.push(OpenGroup {
            start: matches!(kind, "" | "?:").then_some(start),
            capture_number: kind.is_empty().then_some(self.capture_count),
        });
        self.output.extend(["(", kind]);
        Ok(())
    }

    fn close_group(&mut self) -> Parsed<Option<usize>> {
        let group = self.open_groups.pop().ok_or("a `)` closes no group")?;
        // The crate rejects a quantifier on an empty group or a lone assertion.
        self.output.push_str("[a]{0})");
        Ok(group.start)
    }

    fn translate_backreference(&mut self) -> Parsed<()> {
        let number = self.take_number().filter(|&number| {
            number <= self.capture_count
                && self.open_groups.iter().all(|group| group.capture_number != Some(number))
        });
        self.output += &format!(r"\k<{}>", number.ok_or("a backreference names no earlier group")?);
        Ok(())
    }

    /// Parses what follows a backslash. Outside brackets, the caller handles `\b`, `\B` and backreferences.
    fn parse_escape(&mut self) -> Parsed<Element> {
        let letter = self.take_byte().ok_or("the pattern ends with a backslash")?;
        Ok(Element::Byte(match letter {
            b'0' => 0,
            b'b' => 0x08,
            b'f' => 0x0c,
            b'n' => b'\n',
            b'r' => b'\r',
            b't' => b'\t',
            b'v' => 0x0b,
            b'c' => {
                self.take_byte().filter(u8::is_ascii_alphabetic).ok_or(r"expected a letter after `\c`")? % 32
            }
            b'x' => self.parse_hexadecimal(2).ok_or(r"expected 2 hexadecimal digits after `\x`")?,
            b'u' => {
                self.parse_hexadecimal(4).ok_or(r"expected 4 hexadecimal digits, at most 00ff, after `\u`")?
            }
            b'B' | b'1'..=b'9' => return Err(r"`\B` and backreferences are not allowed in brackets"),
            b'd' | b's' | b'w' | b'D' | b'S' | b'W' => {
                let mut class = find_class(&[letter])?;
                if letter.is_ascii_uppercase() {
                    class.toggle_range(..);
                }
                return Ok(Element::Class(class));
            }
            _ => letter,
        }))
    }

    fn parse_hexadecimal(&mut self, digit_count: usize) -> Option<u8> {
        let digits =
            self.rest.split_off(..digit_count).filter(|digits| digits.iter().all(u8::is_ascii_hexdigit))?;
        u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    }

    /// Parses what follows a `[`. The first `]` closes it, so `[]` matches nothing and `[^]` every byte.
    fn parse_brackets(&mut self) -> Parsed<FixedBitSet> {
        let (is_negated, mut class) = (self.skip_prefix("^"), FixedBitSet::with_capacity(256));
        while !self.skip_prefix("]") {
            let first = self.parse_bracket_element()?;
            let is_range = !self.rest.starts_with(b"-]") && self.skip_prefix("-");
            match (first, is_range.then(|| self.parse_bracket_element()).transpose()?) {
                (Element::Byte(byte), None) => class.insert(byte.into()),
                (Element::Class(named), None) => class.union_with(&named),
                (Element::Byte(low), Some(Element::Byte(high))) if low <= high => {
                    class.insert_range(usize::from(low)..usize::from(high) + 1)
                }
                _ => return Err("a range in brackets needs two characters in rising order"),
            }
        }
        if is_negated {
            class.toggle_range(..);
        }
        Ok(class)
    }

    fn parse_bracket_element(&mut self) -> Parsed<Element> {
        match (self.take_byte().ok_or("a `[` is not closed")?, self.rest.first()) {
            (b'\\', _) => self.parse_escape(),
            (b'[', Some(&marker @ (b':' | b'.' | b'='))) => {
                self.rest = &self.rest[1..];
                let name = self.take_while(|&byte| byte != marker);
                self.rest =
                    self.rest.strip_prefix(&[marker, b']']).ok_or("a `[:`, `[.` or `[=` is not closed")?;
                match (marker, name) {
                    (b':', _) => find_class(name).map(Element::Class),
                    (b'.', &[byte]) => Ok(Element::Byte(byte)),
                    (b'=', &[byte]) => {
                        Ok(Element::Class(collect_class(|other| other.eq_ignore_ascii_case(&byte))))
                    }
                    _ => Err("expected one character after `[.` or `[=`"),
                }
            }
            (byte, _) => Ok(Element::Byte(byte)),
        }
    }

    fn push_element(&mut self, element: Element) {
        let escape = |byte: usize| format!(r"\x{{{:x}}}", u32::from(encode_byte(byte as u8)));
        match element {
            Element::Byte(byte) => self.output += &escape(byte.into()),
            // No byte is encoded as this character.
            Element::Class(class) if class.is_clear() => self.output += r"\x{100}",
            Element::Class(class) => {
                self.output.push('[');
                for run in
                    Vec::from_iter(class.ones()).chunk_by(|&byte, &next| next == byte + 1 && next != 128)
                {
                    write!(self.output, "{}-{}", escape(run[0]), escape(run[run.len() - 1]))
                        .expect("a string grows");
                }
                self.output.push(']');
            }
        }
    }
}

fn collect_class(predicate: impl Fn(&u8) -> bool) -> FixedBitSet {
    let mut class = FixedBitSet::with_capacity(256);
    class.extend((0..=u8::MAX).filter(predicate).map(usize::from));
    class
}

/// The character class `name` of the C locale.
fn find_class(name: &[u8]) -> Parsed<FixedBitSet> {
    let predicate: fn(&u8) -> bool = match &name.to_ascii_lowercase()[..] {
        b"alnum" => u8::is_ascii_alphanumeric,
        b"alpha" => u8::is_ascii_alphabetic,
        b"blank" => |byte| b" \t".contains(byte),
        b"cntrl" => u8::is_ascii_control,
        b"d" | b"digit" => u8::is_ascii_digit,
        b"graph" => u8::is_ascii_graphic,
        b"lower" => u8::is_ascii_lowercase,
        b"print" => |byte| matches!(byte, b' '..=b'~'),
        b"punct" => u8::is_ascii_punctuation,
        b"s" | b"space" => |byte| matches!(byte, b' ' | b'\t'..=b'\r'),
        b"upper" => u8::is_ascii_uppercase,
        b"w" => |byte| byte.is_ascii_alphanumeric() || *byte == b'_',
        b"xdigit" => u8::is_ascii_hexdigit,
        _ => return Err("unknown character class"),
    };
    Ok(collect_class(predicate))
}
