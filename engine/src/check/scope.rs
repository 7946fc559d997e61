//! Expands components, and decides what a name means where it is written.
//!
//! The library's names are apart from the user's. A user's declaration hides the library's from the user's
//! files only, and a library name that starts with `_` is seen by its own file alone.

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostic, counted};
use crate::limits;
use crate::source::{FileId, Sources, Span};
use crate::syntax::ast::{Component, ComponentUse, Item, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Space {
    User,
    Library,
    Private(FileId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct ScopeId(usize);

const TOP: ScopeId = ScopeId(0);

/// One component, or one of its bases, within one instance.
struct Scope<'a> {
    /// The path of the instance, with a final dot.
    prefix: String,
    space: Space,
    parent: ScopeId,
    /// Each parameter with its argument, and the scope in which that was written.
    parameters: Vec<(&'a str, &'a Name, ScopeId)>,
    is_library: bool,
}

/// The declarations of one sort: types, relations, branches or components.
pub(super) struct Names<T> {
    sort: &'static str,
    declared: FxHashMap<Space, FxHashMap<String, (T, Span)>>,
}

impl<T: Copy> Names<T> {
    pub fn new(sort: &'static str) -> Self {
        Self { sort, declared: FxHashMap::default() }
    }

    fn get(&self, space: Space, name: &str) -> Option<T> {
        self.declared.get(&space)?.get(name).map(|entry| entry.0)
    }
}

pub(super) struct Scopes<'a> {
    sources: &'a Sources,
    scopes: Vec<Scope<'a>>,
}

impl<'a> Scopes<'a> {
    pub fn full_name(&self, scope: ScopeId, name: &Name) -> String {
        format!("{}{}", self.scopes[scope.0].prefix, name.text)
    }

    fn space(&self, scope: ScopeId, name: &Name) -> Space {
        match (scope, self.sources.is_library(name.span)) {
            (TOP, false) => Space::User,
            (TOP, true) if name.text.starts_with('_') => Space::Private(name.span.file),
            (TOP, true) => Space::Library,
            _ => self.scopes[scope.0].space,
        }
    }

    pub fn is_exported(&self, scope: ScopeId, name: &Name) -> bool {
        self.space(scope, name) == Space::Library && !name.text.starts_with('_')
    }

    pub fn declare<T>(
        &self,
        names: &mut Names<T>,
        scope: ScopeId,
        name: &Name,
        value: T,
    ) -> Result<(), Diagnostic> {
        let declared = names.declared.entry(self.space(scope, name)).or_default();
        let full_name = self.full_name(scope, name);
        if let Some((_, first)) = declared.get(&full_name) {
            let message = format!("the {} `{full_name}` is declared twice", names.sort);
            let error = Diagnostic::error(name.span, message).label(*first, "first declared here");
            return Err(match name.text.starts_with('_') && first.file != name.span.file {
                true => error.help("`_` makes a name private to its file only in the built-in library, and not in a copy of it"),
                false => error,
            });
        }
        declared.insert(full_name, (value, name.span));
        Ok(())
    }

    /// Follows component parameters to the name that was given for them.
    pub fn substitute<'n>(&self, mut scope: ScopeId, mut name: &'n Name) -> (ScopeId, &'n Name)
    where
        'a: 'n,
    {
        loop {
            let mut parameters = self.enclosing(scope).flat_map(|scope| &scope.parameters);
            match parameters.find(|(parameter, ..)| *parameter == name.text) {
                Some(&(_, argument, written_in)) => (scope, name) = (written_in, argument),
                None => return (scope, name),
            }
        }
    }

    /// The component scopes around `scope`, innermost first.
    fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = &Scope<'a>> + use<'_, 'a> {
        let ids = std::iter::successors(Some(scope), |id| Some(self.scopes[id.0].parent));
        ids.take_while(|&id| id != TOP).map(|id| &self.scopes[id.0])
    }

    /// The places in which a name may be declared, as `(space, prefix)`, nearest first.
    fn places(&self, scope: ScopeId, name: &Name) -> impl Iterator<Item = (Space, &str)> + use<'_, 'a> {
        let in_library = self.sources.is_library(name.span);
        let visible = self.enclosing(scope).filter(move |scope| scope.is_library || !in_library);
        let own = if in_library { Space::Private(name.span.file) } else { Space::User };
        visible.map(|scope| (scope.space, scope.prefix.as_str())).chain([(own, ""), (Space::Library, "")])
    }

    pub fn find<T: Copy>(&self, names: &Names<T>, scope: ScopeId, name: &Name) -> Option<T> {
        self.places(scope, name).find_map(|(space, prefix)| match prefix {
            "" => names.get(space, &name.text),
            _ => names.get(space, &format!("{prefix}{}", name.text)),
        })
    }

    pub fn unknown<T>(&self, names: &Names<T>, scope: ScopeId, name: &Name, built_in: &[&str]) -> Diagnostic {
        let visible = self.places(scope, name).flat_map(|(space, prefix)| {
            let declared = names.declared.get(&space).into_iter().flat_map(|declared| declared.keys());
            declared.filter_map(move |declared| declared.strip_prefix(prefix))
        });
        Diagnostic::error(name.span, format!("unknown {} `{}`", names.sort, name.text))
            .suggest(&name.text, visible.chain(built_in.iter().copied()))
    }

    pub fn resolve<T: Copy>(&self, names: &Names<T>, scope: ScopeId, name: &Name) -> Result<T, Diagnostic> {
        self.find(names, scope, name).ok_or_else(|| self.unknown(names, scope, name, &[]))
    }
}

/// An item of the top level or of an instance.
pub(super) type Placed<'a> = (ScopeId, &'a Item);

/// The types, relations, directives and clauses of the top level and of every instance.
pub(super) fn expand<'a>(
    items: &'a [Item],
    sources: &'a Sources,
    errors: &mut Vec<Diagnostic>,
) -> (Scopes<'a>, Vec<Placed<'a>>) {
    let top = Scope {
        prefix: String::new(),
        space: Space::User,
        parent: TOP,
        parameters: vec![],
        is_library: false,
    };
    let mut expansion = Expansion {
        scopes: Scopes { sources, scopes: vec![top] },
        components: Names::new("component"),
        instances: Names::new("instance"),
        active: Vec::new(),
        flat: Vec::new(),
        errors,
    };
    expansion.body(items.iter().map(|item| (TOP, item)).collect());
    (expansion.scopes, expansion.flat)
}

struct Expansion<'a, 'e> {
    scopes: Scopes<'a>,
    components: Names<&'a Component>,
    instances: Names<()>,
    /// The instances and bases being expanded, outermost first.
    active: Vec<Span>,
    flat: Vec<Placed<'a>>,
    errors: &'e mut Vec<Diagnostic>,
}

impl<'a> Expansion<'a, '_> {
    fn body(&mut self, items: Vec<Placed<'a>>) {
        for &(scope, item) in &items {
            if let Item::Component(component) = item {
                self.errors.extend(
                    self.scopes.declare(&mut self.components, scope, &component.name, component).err(),
                );
            }
        }
        for (scope, item) in items {
            match item {
                Item::Instance { name, of } => {
                    let error = self.instance(scope, name, of).err();
                    self.errors.extend(error);
                }
                Item::Override(name) if scope == TOP => {
                    self.errors.push(Diagnostic::error(name.span, "`.override` belongs in a component"));
                }
                _ => self.flat.push((scope, item)),
            }
        }
    }

    fn instance(&mut self, parent: ScopeId, name: &Name, of: &'a ComponentUse) -> Result<(), Diagnostic> {
        self.scopes.declare(&mut self.instances, parent, name, ())?;
        let depth = self.active.len();
        let items = self.members(parent, name, parent, of);
        self.active.truncate(depth);
        let items = items?;
        self.active.push(of.name.span);
        self.body(items);
        self.active.pop();
        Ok(())
    }

    /// The items that a component and its bases give the instance `name`.
    fn members(
        &mut self,
        parent: ScopeId,
        name: &Name,
        written_in: ScopeId,
        used: &'a ComponentUse,
    ) -> Result<Vec<Placed<'a>>, Diagnostic> {
        let error = |message: String| Diagnostic::error(used.name.span, message);
        if self.scopes.scopes.len() > limits::INSTANCES {
            return Err(error(format!("components expand to more than {} instances", limits::INSTANCES)));
        }
        if self.active.len() > limits::NESTING {
            let message =
                format!("components contain or inherit one another more than {} deep", limits::NESTING);
            return Err(
                error(message).help("a component cannot contain an instance of itself, or be its own base")
            );
        }
        let (named_in, component_name) = self.scopes.substitute(written_in, &used.name);
        let component = self.scopes.resolve(&self.components, named_in, component_name)?;
        if component.parameters.len() != used.arguments.len() {
            let takes = counted(component.parameters.len(), "argument");
            let message = format!("`{}` takes {takes}, not {}", component.name.text, used.arguments.len());
            return Err(error(message).label(component.name.span, "declared here"));
        }
        let scope = ScopeId(self.scopes.scopes.len());
        let parameters = component.parameters.iter().zip(&used.arguments);
        self.scopes.scopes.push(Scope {
            prefix: self.scopes.full_name(parent, name) + ".",
            space: self.scopes.space(parent, name),
            parent,
            parameters: parameters.map(|(it, argument)| (it.text.as_str(), argument, written_in)).collect(),
            is_library: self.scopes.sources.is_library(component.name.span),
        });
        self.active.push(used.name.span);
        let mut items = Vec::new();
        for base in &component.bases {
            items.extend(self.members(parent, name, scope, base)?);
        }
        self.active.pop();
        for item in &component.items {
            if let Item::Override(relation) = item {
                self.errors.extend(drop_inherited_rules(&mut items, relation).err());
            }
        }
        items.extend(component.items.iter().map(|item| (scope, item)));
        Ok(items)
    }
}

fn drop_inherited_rules(inherited: &mut Vec<Placed<'_>>, relation: &Name) -> Result<(), Diagnostic> {
    let declaration = inherited.iter().find_map(|(_, item)| match item {
        Item::Relation(declaration) if declaration.name.text == relation.text => Some(declaration),
        _ => None,
    });
    let Some(declaration) = declaration else {
        return Err(Diagnostic::error(
            relation.span,
            format!("no base component declares `{}`", relation.text),
        ));
    };
    if !declaration.is("overridable") {
        return Err(Diagnostic::error(relation.span, format!("`{}` cannot be overridden", relation.text))
            .label(declaration.name.span, "declared without `overridable`"));
    }
    inherited.retain(|(_, item)| !matches!(item, Item::Clause(it) if it.head.relation.text == relation.text));
    Ok(())
}
