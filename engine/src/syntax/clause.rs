//! The grammar of rules: heads, formulas and expressions, with Soufflé's precedence.

use super::ast::{Atom, Clause, Constant, Expression, Formula, Node};
use super::item::refusal;
use super::parser::{Parsed, Parser};
use super::token::Token;
use crate::builtin::{Comparison, FUNCTIONS, Fold, Operator, parse_number};
use crate::diagnostic::{Diagnostic, counted};
use crate::program::Kind;
use crate::source::Span;

/// The precedence of `-`, `bnot` and `lnot`. Only `^` binds tighter.
const PREFIX: u8 = 10;

fn infix(spelling: &str) -> Option<(Operator, u8)> {
    Some(match spelling {
        "lor" => (Operator::Or, 1),
        "lxor" => (Operator::Xor, 2),
        "land" => (Operator::And, 3),
        "bor" => (Operator::BitOr, 4),
        "bxor" => (Operator::BitXor, 5),
        "band" => (Operator::BitAnd, 6),
        "bshl" => (Operator::ShiftLeft, 7),
        "bshr" => (Operator::ShiftRight, 7),
        "bshru" => (Operator::ShiftRightUnsigned, 7),
        "+" => (Operator::Add, 8),
        "-" => (Operator::Subtract, 8),
        "*" => (Operator::Multiply, 9),
        "/" => (Operator::Divide, 9),
        "%" => (Operator::Remainder, 9),
        "^" => (Operator::Power, 11),
        _ => return None,
    })
}

fn comparison(token: Token) -> Option<Comparison> {
    Some(match token {
        Token::Equal => Comparison::Equal,
        Token::NotEqual => Comparison::NotEqual,
        Token::Less => Comparison::Less,
        Token::LessOrEqual => Comparison::LessOrEqual,
        Token::Greater => Comparison::Greater,
        Token::GreaterOrEqual => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

impl Parser<'_> {
    /// One clause for each head.
    pub fn clauses(&mut self) -> Parsed<Vec<Clause>> {
        let start = self.span();
        if self.peek(0) != Token::Word {
            return Err(self.unexpected("a rule or a directive"));
        }
        let heads = self.separated(Token::Comma, Self::atom)?;
        let subsumer = if self.eat(Token::LessOrEqual) { Some(self.atom()?) } else { None };
        let has_body = self.eat(Token::If);
        let body = if has_body { self.disjunction()? } else { Formula::All(Vec::new()) };
        // The dot of a directive on a later line does not end this rule.
        let at_directive = self.peek(1) == Token::Word && self.is_attached(1) && self.starts_line();
        if self.peek(0) != Token::Dot || at_directive {
            if !self.starts_line() {
                return Err(self.unexpected(if has_body { "`,`, `;` or `.`" } else { "`:-` or `.`" }));
            }
            let end = self.since(start);
            return Err(Diagnostic::error(Span { start: end.end, ..end }, "expected `,` or `.` after this"));
        }
        let span = start.to(self.advance());
        let mut other_heads = Some(heads[1..].to_vec());
        let bodies = std::iter::repeat_n((subsumer, body), heads.len());
        let clause =
            |(head, (subsumer, body))| Clause { head, other_heads: other_heads.take(), subsumer, body, span };
        Ok(heads.into_iter().zip(bodies).map(clause).collect())
    }

    pub fn atom(&mut self) -> Parsed<Atom> {
        let relation = self.name("a relation")?;
        let arguments = self.enclosed(Token::Open, Self::expression)?;
        Ok(Atom { span: self.since(relation.span), relation, arguments })
    }

    fn disjunction(&mut self) -> Parsed<Formula> {
        self.separated(Token::Semicolon, Self::conjunction).map(Formula::Any)
    }

    fn conjunction(&mut self) -> Parsed<Formula> {
        self.separated(Token::Comma, |parser| parser.nested(Self::literal)).map(Formula::All)
    }

    fn literal(&mut self) -> Parsed<Formula> {
        if self.eat(Token::Bang) {
            return Ok(Formula::Not(Box::new(self.nested(Self::literal)?)));
        }
        match (self.peek(0), self.spelling(0)) {
            (Token::Open, _) if !self.group_is_operand(0) => {
                self.advance();
                let inner = self.disjunction()?;
                self.expect(Token::Close, "`,`, `;` or `)`")?;
                return Ok(inner);
            }
            (Token::Word, word @ ("true" | "false")) => {
                self.advance();
                return Ok(if word == "true" { Formula::All(vec![]) } else { Formula::Any(vec![]) });
            }
            (Token::Word, word @ ("match" | "contains")) if self.peek(1) == Token::Open => {
                let start = self.advance();
                let sides = self.arguments(start, word, 2, 2)?.try_into().expect("two arguments");
                let test = if word == "match" { Comparison::Matches } else { Comparison::Contains };
                return Ok(Formula::Compare(test, sides));
            }
            (Token::Word, word)
                if self.peek(self.name_length()) == Token::Open
                    && !self.group_is_operand(self.name_length())
                    && !matches!(word, "sum" | "mean" | "min" | "max" if self.is_aggregate()) =>
            {
                return self.atom().map(Formula::Atom);
            }
            _ => {}
        }
        let left = self.expression()?;
        let Some(comparison) = comparison(self.peek(0)) else {
            return Err(self.unexpected("a comparison, or `(` after a relation's name"));
        };
        self.advance();
        if comparison == Comparison::Equal && self.peek(0) == Token::Equal {
            return Err(self.unexpected("an expression").help("equality is a single `=`"));
        }
        Ok(Formula::Compare(comparison, [left, self.expression()?]))
    }

    /// How far ahead the token after the parentheses that open at `ahead` is.
    fn after_group(&self, mut ahead: usize) -> usize {
        let mut depth = 0;
        loop {
            match self.peek(ahead) {
                Token::Open => depth += 1,
                Token::Close => depth -= 1,
                Token::End | Token::If => return ahead,
                _ => {}
            }
            ahead += 1;
            if depth == 0 {
                return ahead;
            }
        }
    }

    fn group_is_operand(&self, ahead: usize) -> bool {
        let after = self.after_group(ahead);
        comparison(self.peek(after)).is_some() || infix(self.spelling(after)).is_some()
    }

    /// Tells `min (x + 1) : ...` from the call `min(x, y)`, and both from a variable named `sum`.
    fn is_aggregate(&self) -> bool {
        let is_extreme = matches!(self.spelling(0), "min" | "max");
        let (mut ahead, mut depth) = (1, 0);
        loop {
            match self.peek(ahead) {
                Token::Colon if depth == 0 => return true,
                Token::Comma if depth == 1 && is_extreme && ahead < self.after_group(1) => return false,
                Token::Open | Token::OpenBracket | Token::OpenBrace => depth += 1,
                Token::Close | Token::CloseBracket | Token::CloseBrace if depth > 0 => depth -= 1,
                Token::End | Token::If => return false,
                Token::Word | Token::Integer | Token::Float | Token::Text | Token::Arithmetic => {}
                _ if depth == 0 => return false,
                _ => {}
            }
            ahead += 1;
        }
    }

    fn arguments(&mut self, start: Span, name: &str, least: usize, most: usize) -> Parsed<Vec<Expression>> {
        let arguments = self.enclosed(Token::Open, Self::expression)?;
        if !(least..=most).contains(&arguments.len()) {
            let takes = match most - least {
                0 => counted(least, "argument"),
                1 => format!("{least} or {most} arguments"),
                _ => format!("at least {least} arguments"),
            };
            return Err(Diagnostic::error(self.since(start), format!("`{name}` takes {takes}")));
        }
        Ok(arguments)
    }

    fn expression(&mut self) -> Parsed<Expression> {
        self.operators(0)
    }

    /// An expression whose operators all have at least the precedence `least`.
    fn operators(&mut self, least: u8) -> Parsed<Expression> {
        self.nested(|parser| {
            let start = parser.span();
            let mut left = Expression { node: parser.operand()?, span: parser.since(start) };
            while let Some((operator, precedence)) = infix(parser.spelling(0)).filter(|it| it.1 >= least) {
                parser.deepen()?;
                parser.advance();
                let right = parser.operators(precedence + u8::from(operator != Operator::Power))?;
                left =
                    Expression { node: Node::Apply(operator, vec![left, right]), span: parser.since(start) };
            }
            Ok(left)
        })
    }

    fn operand(&mut self) -> Parsed<Node> {
        let (start, spelling) = (self.span(), self.spelling(0));
        let constant = match self.peek(0) {
            Token::Word => return self.word_operand(),
            Token::Text => return Ok(Node::Constant(Constant::Text(self.string("a string")?.text))),
            Token::OpenBracket => {
                return self.enclosed(Token::OpenBracket, Self::expression).map(Node::Record);
            }
            Token::Arithmetic if spelling == "-" => return self.prefixed(Operator::Negate),
            Token::Open => {
                self.advance();
                let inner = self.expression()?;
                self.expect(Token::Close, "`)`")?;
                return Ok(inner.node);
            }
            Token::Dollar if self.peek(1) == Token::Word => {
                self.advance();
                let name = self.name("a branch")?;
                let has_fields = self.peek(0) == Token::Open;
                let fields = if has_fields { self.enclosed(Token::Open, Self::expression)? } else { vec![] };
                return Ok(Node::Branch(name, fields));
            }
            Token::Dollar => return Err(refusal(start, "autoinc")),
            Token::At => return Err(refusal(start, "user functors")),
            Token::Float => Constant::Float(spelling.parse().expect("the lexer saw a float")),
            Token::Integer => {
                let too_large = || Diagnostic::error(start, "this number does not fit in 64 bits");
                let value =
                    parse_number(Kind::Unsigned, spelling.trim_end_matches('u')).ok_or_else(too_large)?;
                if spelling.ends_with('u') {
                    Constant::Unsigned(value)
                } else {
                    Constant::Integer(value.into())
                }
            }
            _ => return Err(self.unexpected("an expression")),
        };
        self.advance();
        Ok(Node::Constant(constant))
    }

    fn prefixed(&mut self, operator: Operator) -> Parsed<Node> {
        self.advance();
        let operand = self.operators(PREFIX)?;
        Ok(match (operator, &operand.node) {
            (Operator::Negate, Node::Constant(Constant::Integer(value))) => {
                Node::Constant(Constant::Integer(-value))
            }
            _ => Node::Apply(operator, vec![operand]),
        })
    }

    fn word_operand(&mut self) -> Parsed<Node> {
        let word = self.spelling(0);
        match word {
            "bnot" => return self.prefixed(Operator::BitNot),
            "lnot" => return self.prefixed(Operator::Not),
            "count" if self.peek(1) == Token::Colon => return self.aggregate(Fold::Count),
            "sum" if self.is_aggregate() => return self.aggregate(Fold::Sum),
            "mean" if self.is_aggregate() => return self.aggregate(Fold::Mean),
            "min" if self.is_aggregate() => return self.aggregate(Fold::Min),
            "max" if self.is_aggregate() => return self.aggregate(Fold::Max),
            _ => {}
        }
        let start = self.advance();
        if self.peek(0) != Token::Open || self.starts_line() {
            return Ok(match word {
                "_" => Node::Wildcard,
                "nil" => Node::Constant(Constant::Nil),
                _ => Node::Variable(word.to_owned()),
            });
        }
        if let Some((operator, least, most)) = FUNCTIONS.into_iter().find(|it| it.0.spelling() == word) {
            return Ok(Node::Apply(operator, self.arguments(start, word, least, most)?));
        }
        match word {
            "range" => self.arguments(start, word, 2, 3).map(Node::Range),
            "autoinc" | "ord" => Err(refusal(start, word)),
            "as" => {
                self.advance();
                let operand = self.expression()?;
                self.expect(Token::Comma, "`,` and a type")?;
                let type_name = self.name("a type")?;
                self.expect(Token::Close, "`)`")?;
                Ok(Node::Cast(Box::new(operand), type_name))
            }
            _ => Err(Diagnostic::error(start, format!("unknown function `{word}`"))
                .help("a relation has no value; give it a column for the result, and use it as an atom")
                .suggest(word, FUNCTIONS.iter().map(|it| it.0.spelling()).chain(["range"]))),
        }
    }

    fn aggregate(&mut self, fold: Fold) -> Parsed<Node> {
        self.advance();
        let value = if fold == Fold::Count { None } else { Some(Box::new(self.expression()?)) };
        self.expect(Token::Colon, "`:`")?;
        let body = if self.eat(Token::OpenBrace) {
            let body = self.disjunction()?;
            self.expect(Token::CloseBrace, "`,` or `}`")?;
            body
        } else {
            Formula::Atom(self.atom()?)
        };
        Ok(Node::Aggregate(fold, value, Box::new(body)))
    }
}
