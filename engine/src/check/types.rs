//! Declared types: how each is represented, and which includes which.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashSet;

use super::scope::{Names, Placed, ScopeId, Scopes};
use crate::diagnostic::Diagnostic;
use crate::library::{Library, Ownership};
use crate::program::{Branch, Column, Compound, Kind};
use crate::syntax::ast::{Field, Item, Name, TypeDeclaration, TypeDefinition};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TypeId(usize);

const PRIMITIVE_NAMES: [&str; 4] = ["number", "unsigned", "float", "symbol"];
const PRIMITIVE_KINDS: [Kind; 4] = [Kind::Number, Kind::Unsigned, Kind::Float, Kind::Symbol];

pub(super) struct Type {
    pub name: String,
    pub kind: Kind,
    /// The types that this one includes, itself too unless it is a union. Subtyping is inclusion of these sets.
    pub members: FixedBitSet,
}

pub(super) struct Types {
    types: Vec<Type>,
    names: Names<TypeId>,
    /// The compound type that a branch belongs to, and its position there.
    pub branches: Names<(u32, usize)>,
    pub compounds: Vec<Compound>,
    /// By compound, branch and field.
    pub field_types: Vec<Vec<Vec<TypeId>>>,
    owned: FixedBitSet,
    shared: FixedBitSet,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

impl Types {
    pub fn declare(
        items: &[Placed<'_>],
        scopes: &Scopes<'_>,
        library: &Library,
    ) -> Result<Self, Vec<Diagnostic>> {
        let declarations: Vec<(ScopeId, &TypeDeclaration)> = items
            .iter()
            .filter_map(|&(scope, item)| if let Item::Type(it) = item { Some((scope, it)) } else { None })
            .collect();
        let none = FixedBitSet::with_capacity(PRIMITIVE_NAMES.len() + declarations.len());
        let mut types = Self {
            types: Vec::new(),
            names: Names::new("type"),
            branches: Names::new("branch"),
            compounds: Vec::new(),
            field_types: Vec::new(),
            owned: none.clone(),
            shared: none.clone(),
        };
        let mut errors = Vec::new();
        for (name, kind) in PRIMITIVE_NAMES.into_iter().zip(PRIMITIVE_KINDS) {
            types.types.push(Type { name: name.into(), kind, members: none.clone() });
        }
        for &(scope, TypeDeclaration { name, .. }) in &declarations {
            if PRIMITIVE_NAMES.contains(&name.text.as_str()) {
                errors.push(Diagnostic::error(name.span, format!("`{}` is a built-in type", name.text)));
            }
            errors.extend(scopes.declare(&mut types.names, scope, name, TypeId(types.types.len())).err());
            types.types.push(Type {
                name: scopes.full_name(scope, name),
                kind: Kind::Symbol,
                members: none.clone(),
            });
        }
        types.relate(&declarations, scopes, library, &mut errors);
        if errors.is_empty() {
            types.add_fields(&declarations, scopes, &mut errors);
        }
        if errors.is_empty() { Ok(types) } else { Err(errors) }
    }

    /// Gives each type its kind, after the types that it is defined by, and then its members.
    fn relate(
        &mut self,
        declarations: &[(ScopeId, &TypeDeclaration)],
        scopes: &Scopes<'_>,
        library: &Library,
        errors: &mut Vec<Diagnostic>,
    ) {
        let first = PRIMITIVE_NAMES.len();
        let mut bases: Vec<Vec<TypeId>> = vec![Vec::new(); first];
        let mut graph = petgraph::graphmap::DiGraphMap::<usize, ()>::new();
        for (id, &(scope, declaration)) in (first..).zip(declarations) {
            let names = match &declaration.definition {
                TypeDefinition::Subtype(base) => std::slice::from_ref(base),
                TypeDefinition::Union(members) => members,
                _ => &[],
            };
            let resolved = names.iter().map(|name| self.resolve(scopes, scope, name));
            bases.push(resolved.filter_map(|base| base.map_err(|error| errors.push(error)).ok()).collect());
            graph.add_node(id);
            graph.extend(bases[id].iter().map(|base| (base.0, id)));
        }
        let order = petgraph::algo::toposort(&graph, None).map_err(|cycle| {
            let name = &declarations[cycle.node_id() - first].1.name;
            errors
                .push(Diagnostic::error(name.span, format!("the type `{}` is defined by itself", name.text)));
        });
        if !errors.is_empty() {
            return;
        }
        // Each pair is a type and one that includes it.
        let mut inclusions = Vec::new();
        (0..first).for_each(|id| self.types[id].members.insert(id));
        for id in order.into_iter().flatten().filter(|&id| id >= first) {
            let (scope, declaration) = declarations[id - first];
            let TypeDeclaration { name, definition } = declaration;
            let entity =
                library.entity_types.iter().find(|it| it.0 == name.text && scopes.is_exported(scope, name));
            self.types[id].kind = match bases[id].first() {
                _ if entity.is_some() => Kind::Entity,
                Some(&base) => self[base].kind,
                None => {
                    let is_algebraic = matches!(definition, TypeDefinition::Algebraic(_));
                    self.compounds.push(Compound {
                        name: self.types[id].name.clone(),
                        is_algebraic,
                        branches: vec![],
                    });
                    Kind::Compound(self.compounds.len() as u32 - 1)
                }
            };
            if let TypeDefinition::Union(members) = definition {
                if let Some(odd) = bases[id].iter().position(|&base| self[base].kind != self.types[id].kind) {
                    let message =
                        format!("`{}` and `{}` cannot share a union", members[0].text, members[odd].text);
                    let help = "a union's members have one representation; use branches, as in `A {x: number} | B {y: symbol}`";
                    errors.push(Diagnostic::error(members[odd].span, message).help(help));
                }
                inclusions.extend(bases[id].iter().map(|base| (base.0, id)));
                continue;
            }
            self.types[id].members.insert(id);
            let base = bases[id].first().filter(|_| entity.is_none());
            inclusions.extend(base.map(|base| (id, base.0)));
            let inherits =
                |class: &FixedBitSet| base.is_some_and(|&base| self[base].members.is_subset(class));
            let is = |wanted: Ownership| entity.is_some_and(|it| it.1 == wanted);
            let (owned, shared) = (inherits(&self.owned), inherits(&self.shared));
            self.owned.set(id, owned || is(Ownership::Owned));
            self.shared.set(id, shared || is(Ownership::Shared));
        }
        // A subtype of another name for `T` is a subtype of `T`.
        let aliases = (first..)
            .zip(declarations)
            .filter(|(_, it)| matches!(&it.1.definition, TypeDefinition::Union(of) if of.len() == 1));
        inclusions.extend(aliases.map(|(id, _)| (id, bases[id][0].0)));
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &(part, whole) in &inclusions {
                let members = self.types[part].members.clone();
                changed |= !members.is_subset(&self.types[whole].members);
                self.types[whole].members.union_with(&members);
            }
        }
    }

    fn add_fields(
        &mut self,
        declarations: &[(ScopeId, &TypeDeclaration)],
        scopes: &Scopes<'_>,
        errors: &mut Vec<Diagnostic>,
    ) {
        self.field_types = vec![Vec::new(); self.compounds.len()];
        for (id, &(scope, declaration)) in (PRIMITIVE_NAMES.len()..).zip(declarations) {
            let Kind::Compound(compound) = self.types[id].kind else { continue };
            let branches: Vec<(&Name, &[Field])> = match &declaration.definition {
                TypeDefinition::Record(fields) => vec![(&declaration.name, fields)],
                TypeDefinition::Algebraic(all) => {
                    all.iter().map(|(name, fields)| (name, &fields[..])).collect()
                }
                _ => continue,
            };
            for (position, (name, fields)) in branches.into_iter().enumerate() {
                if self.compounds[compound as usize].is_algebraic {
                    errors
                        .extend(scopes.declare(&mut self.branches, scope, name, (compound, position)).err());
                }
                let (fields, types) = self.columns(scopes, scope, fields, errors);
                self.compounds[compound as usize]
                    .branches
                    .push(Branch { name: scopes.full_name(scope, name), fields });
                self.field_types[compound as usize].push(types);
            }
        }
    }

    pub fn resolve(&self, scopes: &Scopes<'_>, scope: ScopeId, name: &Name) -> Result<TypeId, Diagnostic> {
        let (scope, name) = scopes.substitute(scope, name);
        let primitive = PRIMITIVE_NAMES.iter().position(|&it| it == name.text).map(TypeId);
        primitive.or_else(|| scopes.find(&self.names, scope, name)).ok_or_else(|| {
            let error = scopes.unknown(&self.names, scope, name, &PRIMITIVE_NAMES);
            match name.text.to_lowercase().as_str() {
                "string" | "str" | "text" => error.help("strings are of type `symbol`"),
                "int" | "integer" | "i32" | "i64" => error.help("integers are of type `number`"),
                _ => error,
            }
        })
    }

    /// The columns whose types resolve. The others are reported.
    pub fn columns(
        &self,
        scopes: &Scopes<'_>,
        scope: ScopeId,
        fields: &[Field],
        errors: &mut Vec<Diagnostic>,
    ) -> (Vec<Column>, Vec<TypeId>) {
        let mut seen = FxHashSet::default();
        let column = |field: &Field| {
            let name = field.name.text.clone();
            if !seen.insert(name.clone()) {
                errors.push(Diagnostic::error(field.name.span, format!("two columns are named `{name}`")));
            }
            let id =
                self.resolve(scopes, scope, &field.type_name).map_err(|error| errors.push(error)).ok()?;
            let Type { name: type_name, kind, .. } = &self[id];
            Some((
                Column { name, type_name: type_name.clone(), kind: *kind, ownership: self.ownership(id) },
                id,
            ))
        };
        fields.iter().filter_map(column).unzip()
    }

    fn ownership(&self, id: TypeId) -> Ownership {
        match self[id].kind {
            Kind::Entity if self[id].members.is_subset(&self.owned) => Ownership::Owned,
            Kind::Entity if self[id].members.is_subset(&self.shared) => Ownership::Shared,
            Kind::Entity | Kind::Compound(_) => Ownership::Either,
            _ => Ownership::Shared,
        }
    }
}
