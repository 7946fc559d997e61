//! The grammar of a file: directives and components. After an error it resumes at the next item.

use super::ast::{
    Component, ComponentUse, Direction, Directive, Field, Item, Name, RelationDeclaration, TypeDeclaration,
    TypeDefinition,
};
use super::parser::{Parsed, Parser};
use super::token::Token;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

const DIRECTIVES: [&str; 12] = [
    "decl",
    "type",
    "input",
    "output",
    "printsize",
    "comp",
    "init",
    "override",
    "include",
    "once",
    "pragma",
    "plan",
];

const QUALIFIERS: [&str; 9] =
    ["inline", "no_inline", "magic", "no_magic", "eqrel", "overridable", "btree", "btree_delete", "brie"];

pub(super) fn parse(file: FileId, text: &str) -> (Vec<Item>, Vec<Diagnostic>) {
    let mut parser = Parser::new(file, text);
    let items = parser.items(Token::End);
    (items, parser.errors)
}

/// The error for a part of Soufflé's language that is left out.
pub(super) fn refusal(span: Span, feature: &str) -> Diagnostic {
    let instead = match feature {
        "#define" => {
            "write a constant as a one-row relation, and a macro as an `inline` relation or a component"
        }
        "user functors" => {
            "write the function as a relation marked `inline` or `magic`, with its result as a column"
        }
        "autoinc" => "use a record of the values that make the thing unique, or number rows with `count`",
        "ord" => "compare the values themselves: `<`, `min` and `max` order strings too",
        "choice-domain" => "keep one tuple a key with `min`, `max` or a subsumption rule",
        ".limitsize" => "bound the recursion in the rule, as in `n < 1000`",
        ".lattice" => "keep the greatest tuple of each key with a subsumption rule",
        _ => "put the variants in separate files or components; each file is included once without guards",
    };
    let quote = if feature.contains(' ') { "" } else { "`" };
    Diagnostic::error(span, format!("irlog does not support {quote}{feature}{quote}")).help(instead)
}

impl Parser<'_> {
    fn items(&mut self, end: Token) -> Vec<Item> {
        let mut items = Vec::new();
        while self.peek(0) != end && self.peek(0) != Token::End {
            let start = self.position;
            if let Err(error) = self.item(&mut items) {
                self.errors.push(error);
                self.recover(start, end);
            }
        }
        items
    }

    fn recover(&mut self, start: usize, end: Token) {
        let failed_at = self.position;
        self.position = start;
        let is_directive = matches!(self.peek(0), Token::Dot | Token::Hash);
        self.position = failed_at.max(start + 1);
        loop {
            let at_item = match self.peek(0) {
                Token::End => true,
                Token::Word => {
                    is_directive && self.starts_line() && self.peek(self.name_length()) == Token::Open
                }
                Token::Dot | Token::Hash if self.is_attached(1) && self.peek(1) == Token::Word => {
                    self.starts_line()
                }
                Token::Dot => {
                    self.advance();
                    return;
                }
                token => token == end && self.starts_line(),
            };
            if at_item {
                return;
            }
            self.advance();
        }
    }

    fn item(&mut self, items: &mut Vec<Item>) -> Parsed<()> {
        let doc = self.doc();
        let start = self.span();
        if self.eat(Token::Hash) {
            return self.preprocessor_line(start, items);
        }
        if !self.eat(Token::Dot) {
            items.extend(self.clauses()?.into_iter().map(Box::new).map(Item::Clause));
            return Ok(());
        }
        let keyword = self.word("a directive")?;
        match keyword.text.as_str() {
            "decl" => self.relations(doc, items)?,
            "type" => items.push(Item::Type(self.type_declaration()?)),
            "input" => self.directives(Direction::Input, items)?,
            "output" => self.directives(Direction::Output, items)?,
            "printsize" => self.directives(Direction::PrintSize, items)?,
            "comp" => items.push(Item::Component(self.nested(Self::component)?)),
            "init" => {
                let name = self.word("the name of the instance")?;
                self.expect(Token::Equal, "`=`")?;
                items.push(Item::Instance { name, of: self.component_use()? });
            }
            "override" => items.push(Item::Override(self.word("a relation")?)),
            "include" => items.push(Item::Include(self.string("a file name in quotes")?)),
            "once" => {}
            "pragma" => {
                self.string("a string")?;
                self.eat(Token::Text);
            }
            "plan" => self.plan()?,
            "functor" => return Err(refusal(self.since(start), "user functors")),
            "limitsize" | "lattice" => return Err(refusal(self.since(start), &format!(".{}", keyword.text))),
            other => {
                let error = Diagnostic::error(self.since(start), format!("unknown directive `.{other}`"));
                return Err(error.suggest(other, DIRECTIVES));
            }
        }
        Ok(())
    }

    fn preprocessor_line(&mut self, start: Span, items: &mut Vec<Item>) -> Parsed<()> {
        match (self.spelling(0), self.spelling(1)) {
            ("include", _) => {
                self.advance();
                items.push(Item::Include(self.string("a file name in quotes")?));
            }
            ("pragma", "once") => self.position += 2,
            (word @ ("define" | "undef" | "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif"), _) => {
                return Err(refusal(start.to(self.span()), &format!("#{word}")));
            }
            _ => return Err(Diagnostic::error(start, "unexpected `#`").help("a comment starts with `//`")),
        }
        Ok(())
    }

    /// Join orders are the planner's to choose, so a `.plan` is read and dropped.
    fn plan(&mut self) -> Parsed<()> {
        let number = |parser: &mut Self| parser.expect(Token::Integer, "a number");
        self.separated(Token::Comma, |parser| {
            number(parser)?;
            parser.expect(Token::Colon, "`:`")?;
            parser.enclosed(Token::Open, number)
        })?;
        Ok(())
    }

    fn field(&mut self) -> Parsed<Field> {
        let name = self.word("a column name")?;
        self.expect(Token::Colon, "`:` and a type")?;
        Ok(Field { name, type_name: self.name("a type")? })
    }

    fn relations(&mut self, doc: String, items: &mut Vec<Item>) -> Parsed<()> {
        let names = self.separated(Token::Comma, |parser| parser.name("a relation name"))?;
        let columns = self.enclosed(Token::Open, Self::field)?;
        let mut qualifiers = Vec::new();
        while self.peek(0) == Token::Word && !matches!(self.peek(self.name_length()), Token::Open) {
            let qualifier = self.word("a qualifier")?;
            if qualifier.text == "choice" {
                return Err(refusal(qualifier.span, "choice-domain"));
            }
            if !QUALIFIERS.contains(&qualifier.text.as_str()) {
                let error =
                    Diagnostic::error(qualifier.span, format!("unknown qualifier `{}`", qualifier.text));
                return Err(error.suggest(&qualifier.text, QUALIFIERS));
            }
            qualifiers.push(qualifier);
        }
        items.extend(names.into_iter().map(|name| {
            let (columns, qualifiers, doc) = (columns.clone(), qualifiers.clone(), doc.clone());
            Item::Relation(RelationDeclaration { name, columns, qualifiers, doc })
        }));
        Ok(())
    }

    fn type_declaration(&mut self) -> Parsed<TypeDeclaration> {
        let name = self.name("a type name")?;
        if self.eat(Token::Subtype) {
            return Ok(TypeDeclaration { name, definition: TypeDefinition::Subtype(self.name("a type")?) });
        }
        if !self.eat(Token::Equal) {
            let help = format!("for a kind of string, write `.type {} <: symbol`", name.text);
            return Err(Diagnostic::error(name.span, "this type has no definition").help(help));
        }
        let definition = if self.peek(0) == Token::OpenBracket {
            TypeDefinition::Record(self.enclosed(Token::OpenBracket, Self::field)?)
        } else if self.peek(1) == Token::OpenBrace {
            TypeDefinition::Algebraic(self.separated(Token::Bar, |parser| {
                Ok((parser.word("a branch name")?, parser.enclosed(Token::OpenBrace, Self::field)?))
            })?)
        } else {
            TypeDefinition::Union(self.separated(Token::Bar, |parser| parser.name("a type"))?)
        };
        Ok(TypeDeclaration { name, definition })
    }

    fn directives(&mut self, direction: Direction, items: &mut Vec<Item>) -> Parsed<()> {
        let relations = self.separated(Token::Comma, |parser| parser.name("a relation"))?;
        let options =
            if self.peek(0) == Token::Open { self.enclosed(Token::Open, Self::option)? } else { vec![] };
        let directive =
            |relation| Item::Directive(Directive { direction, relation, options: options.clone() });
        items.extend(relations.into_iter().map(directive));
        Ok(())
    }

    fn option(&mut self) -> Parsed<(Name, Name)> {
        let key = self.word("an option")?;
        self.expect(Token::Equal, "`=`")?;
        let value = if self.peek(0) == Token::Text { self.string("a value") } else { self.word("a value") };
        Ok((key, value?))
    }

    fn component_use(&mut self) -> Parsed<ComponentUse> {
        let name = self.word("a component")?;
        let arguments = match self.peek(0) {
            Token::Less => self.enclosed(Token::Less, |parser| parser.name("a type or a component"))?,
            _ => Vec::new(),
        };
        Ok(ComponentUse { name, arguments })
    }

    fn component(&mut self) -> Parsed<Component> {
        let ComponentUse { name, arguments: parameters } = self.component_use()?;
        let bases =
            if self.eat(Token::Colon) { self.separated(Token::Comma, Self::component_use)? } else { vec![] };
        self.expect(Token::OpenBrace, "`{`")?;
        let items = self.items(Token::CloseBrace);
        self.expect(Token::CloseBrace, "`}`")?;
        Ok(Component { name, parameters, bases, items })
    }
}
