//! Relation declarations, and the directives that read and write them.

use std::path::{Component, Path};

use super::scope::{Names, Placed, Scopes};
use super::types::{TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::library::Library;
use crate::limits;
use crate::program::{FileOptions, Relation, RelationId, Role, Strategy};
use crate::source::Sources;
use crate::syntax::ast::{Direction, Directive, Item, Name, RelationDeclaration};

pub(super) struct Relations {
    pub names: Names<RelationId>,
    pub relations: Vec<Relation>,
    /// `None` where the declaration has a fault, so that its uses are not blamed for it.
    pub column_types: Vec<Option<Vec<TypeId>>>,
}

impl Relations {
    pub fn declare(
        items: &[Placed<'_>],
        scopes: &Scopes<'_>,
        types: &Types,
        sources: &Sources,
        library: &Library,
        errors: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut all = Self { names: Names::new("relation"), relations: Vec::new(), column_types: Vec::new() };
        for &(scope, item) in items {
            let Item::Relation(declaration) = item else { continue };
            let name = &declaration.name;
            let errors_before = errors.len();
            errors.extend(
                scopes.declare(&mut all.names, scope, name, RelationId(all.relations.len() as u32)).err(),
            );
            let (columns, column_types) = types.columns(scopes, scope, &declaration.columns, errors);
            if columns.len() > limits::ARITY {
                errors.push(Diagnostic::error(
                    name.span,
                    format!("a relation has at most {} columns", limits::ARITY),
                ));
            }
            let is_equivalence = declaration.is("eqrel");
            if is_equivalence && !matches!(column_types[..], [a, b] if types[a].members == types[b].members) {
                errors.push(Diagnostic::error(name.span, "an `eqrel` relation has two columns of one type"));
            }
            let is_exported = scopes.is_exported(scope, name);
            let full_name = scopes.full_name(scope, name);
            all.column_types.push((errors.len() == errors_before).then_some(column_types));
            all.relations.push(Relation {
                is_provided: is_exported && library.provided.contains(&full_name.as_str()),
                name: full_name,
                columns,
                span: name.span,
                doc: declaration.doc.clone(),
                is_exported,
                is_equivalence,
                strategy: strategy(declaration, sources),
                inputs: Vec::new(),
                outputs: Vec::new(),
                prints_size: false,
                role: Role::Declared,
                key_relations: Vec::new(),
            });
        }
        for &(scope, item) in items {
            if let Item::Directive(directive) = item {
                let id = scopes.resolve(&all.names, scope, &directive.relation);
                errors.extend(id.and_then(|id| apply(directive, &mut all.relations[id.index()])).err());
            }
        }
        all
    }
}

fn strategy(declaration: &RelationDeclaration, sources: &Sources) -> Strategy {
    if declaration.is("inline") {
        Strategy::Inline
    } else if declaration.is("magic") {
        Strategy::OnDemand
    } else if declaration.is("no_magic") || sources.is_library(declaration.name.span) {
        Strategy::InFull
    } else {
        Strategy::Automatic
    }
}

fn apply(directive: &Directive, relation: &mut Relation) -> Result<(), Diagnostic> {
    let options = file_options(directive)?;
    let files = match directive.direction {
        Direction::Input => &mut relation.inputs,
        Direction::Output => &mut relation.outputs,
        Direction::PrintSize => {
            relation.prints_size = true;
            return Ok(());
        }
    };
    if !files.contains(&options) {
        files.push(options);
    }
    Ok(())
}

fn file_options(directive: &Directive) -> Result<FileOptions, Diagnostic> {
    const KEYS: [&str; 5] = ["IO", "filename", "delimiter", "headers", "rfc4180"];
    let is_input = directive.direction == Direction::Input;
    let stream = if is_input { "stdin" } else { "stdout" };
    let mut options = FileOptions::default();
    let mut delimiter = None;
    for (key, value) in &directive.options {
        let bad = |message: String| Err(Diagnostic::error(value.span, message));
        let stays_inside = |path: &str| {
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_) | Component::CurDir))
        };
        match (key.text.as_str(), value.text.as_str()) {
            ("IO", "file") => {}
            ("IO", name) if name == stream => options.standard_stream = true,
            ("IO", other) => return bad(format!("`IO` is `file` or `{stream}`, not `{other}`")),
            ("filename" | "delimiter", "") => return bad(format!("`{}` cannot be empty", key.text)),
            ("filename", path) if is_input || stays_inside(path) => options.filename = Some(path.into()),
            ("filename", _) => return bad("an output's `filename` has to stay inside the -D folder".into()),
            ("delimiter", _) => delimiter = Some(value),
            ("headers", _) => options.headers = flag(value)?,
            ("rfc4180", _) => options.rfc4180 = flag(value)?,
            (other, _) => {
                let error = Diagnostic::error(key.span, format!("unknown option `{other}`"));
                return Err(error.help(format!("the options are {}", KEYS.join(", "))).suggest(other, KEYS));
            }
        }
    }
    match delimiter {
        Some(Name { text, span })
            if options.rfc4180 && (text.len() != 1 || text.contains(['"', '\n', '\r'])) =>
        {
            return Err(Diagnostic::error(
                *span,
                "with `rfc4180`, the delimiter is one ASCII character, and no quote or line break",
            ));
        }
        Some(value) => options.delimiter = value.text.clone(),
        None if options.rfc4180 => options.delimiter = ",".into(),
        None => {}
    }
    Ok(options)
}

fn flag(value: &Name) -> Result<bool, Diagnostic> {
    value.text.parse().map_err(|_| Diagnostic::error(value.span, "expected `true` or `false`"))
}
