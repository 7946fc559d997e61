//! Names entities as a person would find them in the IR.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell, RefCell};
use std::sync::Arc;

use irlog_engine::Word;
use irlog_engine::text::Entities;
use irlog_llvm::{Lasting, Module, Value};
use rustc_hash::FxHashMap;

use crate::catalog::{Body, Catalog, Spelling};
use crate::locals::Locals;

pub struct Names<'m> {
    modules: Vec<&'m Module>,
    catalog: Cow<'m, Catalog>,
    /// By body. Each is walked when something in it is first asked about.
    walked: Vec<OnceCell<Box<Walked>>>,
    /// The body that was last asked about, as the next question is mostly about it too.
    recent: Cell<usize>,
    /// By function, with `None` for the shared entities that are not globals.
    by_name: RefCell<FxHashMap<Option<Word>, FxHashMap<String, Word>>>,
}

struct Walked {
    module: usize,
    locals: Locals,
    /// By slot, for those that edits have moved.
    positions: FxHashMap<u32, usize>,
}

impl<'m> Names<'m> {
    pub(crate) fn new(modules: Vec<&'m Module>, catalog: Cow<'m, Catalog>) -> Self {
        let walked = std::iter::repeat_with(OnceCell::new).take(catalog.bodies.len()).collect();
        Self { modules, catalog, walked, recent: Cell::new(0), by_name: RefCell::default() }
    }

    /// Saves walking the body that starts at `first`, which has not been edited.
    pub(crate) fn set_locals(&mut self, first: Word, module: usize, locals: Locals) {
        let at = self.catalog.body_of(first).expect("the body exists");
        self.walked[at] = Box::new(Walked { module, locals, positions: FxHashMap::default() }).into();
    }

    fn body_of(&self, entity: Word) -> Option<usize> {
        let has_it = |body: &Arc<Body>| entity.wrapping_sub(body.first) < body.slots.len() as Word;
        if !self.catalog.bodies.get(self.recent.get()).is_some_and(has_it) {
            self.recent.set(self.catalog.body_of(entity)?);
        }
        Some(self.recent.get())
    }

    /// The position of a local entity's body, and its own in that.
    fn place(&self, entity: Word) -> Option<(usize, usize)> {
        let at = self.body_of(entity)?;
        let (body, slot) = (&self.catalog.bodies[at], entity as u32);
        let unmoved = (entity - body.first) as usize;
        match body.slots.get(unmoved) == Some(&slot) {
            true => Some((at, unmoved)),
            false if body.slots.is_empty() => None,
            false => self.walked(at).positions.get(&slot).map(|&position| (at, position)),
        }
    }

    fn walked(&self, at: usize) -> &Walked {
        self.walked[at].get_or_init(|| {
            let body = &self.catalog.bodies[at];
            let function =
                self.value(body.function).and_then(Value::as_global).and_then(|it| it.as_function());
            let moved =
                body.slots.iter().zip(0..).filter(|&(&slot, at)| slot != body.first as u32 + at as u32);
            let module = self.module_position(body.function);
            Box::new(Walked {
                module,
                locals: Locals::of(function.expect("a body is of a function"), self.modules[module]),
                positions: moved.map(|(&slot, at)| (slot, at)).collect(),
            })
        })
    }

    /// With the position of its module.
    fn handle(&self, entity: Word) -> Option<(usize, Lasting<'m>)> {
        let global = self.catalog.symbols.get(entity).map(|symbol| (symbol.module, symbol.handle));
        let mut handles =
            global.iter().chain(self.catalog.get(entity).into_iter().flat_map(|it| &it.handles));
        handles.find_map(|&(module, kept)| Some((module, self.modules[module].recall(kept)?)))
    }

    /// Whether the IR has it now.
    pub fn exists(&self, entity: Word) -> bool {
        self.catalog.get(entity).is_some() || self.place(entity).is_some()
    }

    /// Whether it is a metadata node, or one as an operand. Its name is a number that counts through the whole module.
    pub fn is_metadata(&self, entity: Word) -> bool {
        matches!(self.handle(entity), Some((_, Lasting::Metadata(_))))
    }

    pub(crate) fn shared(&self) -> impl Iterator<Item = Word> {
        (0..).zip(&self.catalog.shared).filter(|it| it.1.is_some()).map(|it| it.0)
    }

    /// The shared entities first.
    pub fn all(&self) -> impl Iterator<Item = Word> {
        self.shared().chain(self.catalog.bodies.iter().flat_map(|body| body.ids()))
    }

    /// The arguments of `function`, and then each block followed by its instructions.
    pub fn locals(&self, function: Word) -> impl Iterator<Item = Word> {
        self.catalog.bodies.iter().filter(move |body| body.function == function).flat_map(|body| body.ids())
    }

    /// Each function that has a body here, with the id of its first local. Until an edit, the others follow in order.
    pub fn bodies(&self) -> impl Iterator<Item = (Word, Word)> {
        self.catalog
            .bodies
            .iter()
            .filter(|body| !body.slots.is_empty())
            .map(|body| (body.function, body.first))
    }

    pub fn name(&self, entity: Word) -> String {
        let mut name = String::new();
        self.write_name(entity, &mut name);
        name
    }

    /// `None` for a type or a metadata node.
    pub fn value(&self, entity: Word) -> Option<Value<'m>> {
        if let Some((body, position)) = self.place(entity) {
            let walked = self.walked(body);
            return Some(self.modules[walked.module].recall_local(&walked.locals.kept, position));
        }
        match (self.handle(entity)?.1, &self.catalog.get(entity)?.spelling) {
            (Lasting::Constant(value), _) => Some(value),
            (Lasting::Metadata(node), Spelling::AsOperand) => Some(node.as_value()),
            _ => None,
        }
    }

    /// The function that an instruction, a block or an argument is in.
    pub fn function(&self, entity: Word) -> Option<Word> {
        self.body_of(entity).map(|at| self.catalog.bodies[at].function)
    }

    /// Its position among the modules.
    pub fn module_position(&self, entity: Word) -> usize {
        self.handle(self.function(entity).unwrap_or(entity)).map_or(0, |it| it.0)
    }

    pub fn module(&self, entity: Word) -> &'m Module {
        self.modules[self.module_position(entity)]
    }

    /// The names of the functions.
    pub fn functions(&self) -> impl Iterator<Item = (Word, &str)> {
        let is_function = |id: Word| self.value(id).is_some_and(|value| value.constant_kind() == "function");
        self.catalog
            .symbols
            .all
            .iter()
            .filter(move |it| is_function(it.id))
            .map(|it| (it.id, it.name.as_str()))
    }

    /// The global with that name.
    pub fn global(&self, name: &str) -> Option<Word> {
        self.catalog.symbols.find(name)
    }

    /// As its own module knows it: without the `file:` that tells globals apart.
    pub fn name_in_module(&self, global: Word) -> &str {
        self.catalog.symbols.get(global).map_or("", |symbol| &symbol.name[symbol.prefix..])
    }

    /// The name of a local entity without its function's: `%p`, or `%block#3`.
    pub fn write_local_name(&self, entity: Word, out: &mut String) {
        let (body, position) = self.place(entity).expect("the entity is in a function");
        let walked = self.walked(body);
        walked.locals.write_name(position, self.modules[walked.module], out);
    }
}

impl Entities for Names<'_> {
    fn write_name(&self, entity: Word, out: &mut String) {
        if let Some(function) = self.function(entity) {
            self.write_name(function, out);
            out.push(':');
            return self.write_local_name(entity, out);
        }
        if let Some(symbol) = self.catalog.symbols.get(entity) {
            return out.push_str(&symbol.name);
        }
        if let Some(Spelling::Text(text)) = self.catalog.get(entity).map(|it| &it.spelling) {
            return out.push_str(text);
        }
        let (module, handle) = self.handle(entity).expect("the entity exists");
        let module = self.modules[module];
        match (handle, self.value(entity)) {
            (Lasting::Type(of), _) => out.push_str(&of.to_string()),
            (Lasting::Constant(value), _) | (_, Some(value)) => {
                out.push_str(&module.operand_text(value, true))
            }
            (Lasting::Metadata(node), None) => {
                out.extend((self.modules.len() > 1).then_some([module.name(), ":"]).into_iter().flatten());
                out.push_str(&module.operand_text(node.as_value(), false));
            }
        }
    }

    /// Names only the entities of one function, or the shared ones: printing them all would take as long as a query.
    fn find(&self, name: &str) -> Option<Word> {
        self.global(name).or_else(|| {
            let function = name.match_indices(":%").find_map(|(end, _)| self.global(&name[..end]));
            let named = |entity: Word| (self.name(entity), entity);
            let mut by_name = self.by_name.borrow_mut();
            let names = by_name.entry(function).or_insert_with(|| match function {
                Some(function) => self.locals(function).map(named).collect(),
                None => self.shared().map(named).collect(),
            });
            names.get(name).copied()
        })
    }

    /// Globals come first, then the other shared entities, and then the bodies, all in the order of the IR.
    fn rank(&self, entity: Word) -> Word {
        let of_global =
            |id: Word| self.catalog.symbols.position(id).map_or(Word::from(u32::MAX), |at| at as Word);
        self.place(entity).map_or_else(
            || of_global(entity),
            |(body, position)| (of_global(self.catalog.bodies[body].function) + 1) << 32 | position as Word,
        )
    }
}
