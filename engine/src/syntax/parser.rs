//! A cursor over the tokens of one file. The grammar is in `item` and `clause`.

use logos::Logos;

use super::ast::Name;
use super::token::{Token, unquote};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::{FileId, Span};

pub(super) type Parsed<T> = Result<T, Diagnostic>;

pub(super) struct Parser<'a> {
    text: &'a str,
    /// Ends with `Token::End`.
    tokens: Vec<(Token, Span)>,
    /// Each `///` line, after the position of the token that follows it.
    docs: Vec<(usize, &'a str)>,
    pub position: usize,
    depth: usize,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let (mut tokens, mut docs) = (Vec::with_capacity(text.len() / 4), Vec::new());
        for (token, range) in Token::lexer(text).spanned() {
            match token.unwrap_or(Token::Invalid) {
                Token::Comment => docs.extend(text[range].strip_prefix("///").map(|doc| (tokens.len(), doc))),
                // That is what became of bytes that are not UTF-8. In a comment they do no harm.
                Token::Text if text[range.clone()].contains(char::REPLACEMENT_CHARACTER) => {
                    tokens.push((Token::Invalid, Span::new(file, range)))
                }
                token => tokens.push((token, Span::new(file, range))),
            }
        }
        let end = tokens.last().map_or(0, |(_, span)| span.end as usize);
        tokens.push((Token::End, Span::new(file, end..end)));
        Self { text, tokens, docs, position: 0, depth: 0, errors: Vec::new() }
    }

    fn token(&self, ahead: usize) -> (Token, Span) {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    pub fn peek(&self, ahead: usize) -> Token {
        self.token(ahead).0
    }

    pub fn spelling(&self, ahead: usize) -> &'a str {
        &self.text[self.token(ahead).1.range()]
    }

    pub fn span(&self) -> Span {
        self.token(0).1
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position - 1].1)
    }

    /// Whether no space stands before that token.
    pub fn is_attached(&self, ahead: usize) -> bool {
        (self.position + ahead).checked_sub(1).and_then(|before| self.tokens.get(before)).map(|it| it.1.end)
            == Some(self.token(ahead).1.start)
    }

    pub fn starts_line(&self) -> bool {
        let previous_end = self.position.checked_sub(1).map_or(0, |before| self.tokens[before].1.end);
        self.text[previous_end as usize..self.span().start as usize].contains('\n')
    }

    /// The `///` comment before the next token.
    pub fn doc(&self) -> String {
        let first = self.docs.partition_point(|&(before, _)| before < self.position);
        let lines = self.docs[first..].iter().take_while(|&&(before, _)| before == self.position);
        lines.map(|(_, line)| line.trim()).collect::<Vec<_>>().join("\n")
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.peek(0) == token;
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, token: Token, wanted: &str) -> Parsed<Span> {
        if self.peek(0) == token { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = self.spelling(0);
        let message = match self.peek(0) {
            Token::End => format!("expected {wanted}, found the end of the file"),
            Token::Invalid if found.contains(char::REPLACEMENT_CHARACTER) => {
                "this is not UTF-8 text; save the file as UTF-8".into()
            }
            Token::Invalid if found.starts_with('"') => "this string does not end on its line".into(),
            Token::Invalid if found.starts_with("/*") => "this comment never ends".into(),
            _ => format!("expected {wanted}, found `{found}`"),
        };
        let error = Diagnostic::error(self.span(), message);
        match found {
            "'" | "“" | "”" | "‘" | "’" => {
                error.help("strings are written in straight double quotes")
            }
            "\0" => error.help("rule files are read as UTF-8; this one may be saved as UTF-16"),
            "&" => error.help("write `,` for \"and\", or `band` for the bitwise operator"),
            _ => error,
        }
    }

    pub fn word(&mut self, wanted: &str) -> Parsed<Name> {
        let text = self.spelling(0).to_owned();
        Ok(Name { text, span: self.expect(Token::Word, wanted)? })
    }

    /// How many tokens the name `a.b.c` at the cursor has.
    pub fn name_length(&self) -> usize {
        let continues = |at: usize| {
            (self.peek(at), self.peek(at + 1)) == (Token::Dot, Token::Word)
                && self.is_attached(at)
                && self.is_attached(at + 1)
        };
        (1..).step_by(2).find(|&at| !continues(at)).expect("the tokens end")
    }

    pub fn name(&mut self, wanted: &str) -> Parsed<Name> {
        let length = self.name_length();
        let start = self.expect(Token::Word, wanted)?;
        self.position += length - 1;
        let span = self.since(start);
        Ok(Name { text: self.text[span.range()].to_owned(), span })
    }

    pub fn string(&mut self, wanted: &str) -> Parsed<Name> {
        let literal = self.spelling(0);
        let span = self.expect(Token::Text, wanted)?;
        Ok(Name { text: unquote(literal), span })
    }

    /// One or more of `element`, with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: Token,
        mut element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.eat(separator) {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    /// Any number of `element`, with commas between them, in the brackets that `open` begins.
    pub fn enclosed<T>(
        &mut self,
        open: Token,
        element: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let (opening, close, closing) = match open {
            Token::Open => ("`(`", Token::Close, "`,` or `)`"),
            Token::OpenBracket => ("`[`", Token::CloseBracket, "`,` or `]`"),
            Token::OpenBrace => ("`{`", Token::CloseBrace, "`,` or `}`"),
            _ => ("`<`", Token::Greater, "`,` or `>`"),
        };
        self.expect(open, opening)?;
        let elements =
            if self.peek(0) == close { Vec::new() } else { self.separated(Token::Comma, element)? };
        self.expect(close, closing)?;
        Ok(elements)
    }

    /// Runs `parse` one level deeper. Later stages recurse over the tree, so its depth is bounded here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// Counts one more level until the enclosing [`Parser::nested`] returns.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(Diagnostic::error(self.span(), format!("nested more than {} deep", limits::NESTING)));
        }
        Ok(())
    }
}
