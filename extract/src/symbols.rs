//! Resolves global symbols across modules, as a linker would, without changing or merging the modules.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use irlog_engine::Word;
use irlog_llvm::{Global, Kept, Lasting, Module, Shape, Target, Type, Value, quoted_name};
use rustc_hash::{FxHashMap, FxHasher};

#[derive(Debug, thiserror::Error)]
pub enum LinkError {
    #[error(
        "{symbol} is defined in both {first} and {second}; the inputs of one run have to link into one program"
    )]
    DuplicateDefinition { symbol: String, first: String, second: String },
    /// `first` and `second` each name a module and its target.
    #[error("{symbol} cannot be linked between {first} and {second}; compile both for one target")]
    IncompatibleTargets { symbol: String, first: String, second: String },
}

/// The definition, or failing that the declaration, that stands for all the globals of its name.
pub(crate) struct Symbol {
    pub id: Word,
    pub module: usize,
    pub handle: Kept,
    pub name: String,
    /// The length of the `file:` that `name` starts with where several modules have their own.
    pub prefix: usize,
}

impl Symbol {
    /// `None` unless it is of that reading of its module.
    pub fn global<'m>(&self, module: &'m Module) -> Option<Global<'m>> {
        if let Lasting::Constant(value) = module.recall(self.handle)? { value.as_global() } else { None }
    }
}

#[derive(Default)]
pub(crate) struct Symbols {
    /// In the order of the IR.
    pub all: Vec<Symbol>,
    /// Positions in `all`.
    by_id: FxHashMap<Word, usize>,
    by_name: FxHashMap<String, Word>,
    /// Every global, also those that another stands for.
    pub of_modules: Vec<Arc<Globals>>,
}

impl Symbols {
    pub fn position(&self, id: Word) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    pub fn get(&self, id: Word) -> Option<&Symbol> {
        self.position(id).map(|at| &self.all[at])
    }

    pub fn find(&self, name: &str) -> Option<Word> {
        self.by_name.get(name).copied()
    }

    /// `None` unless `value` is a global. `index` is the position of its `module`.
    pub fn id_of(&self, value: Value<'_>, module: &Module, index: usize) -> Option<Word> {
        self.of_modules[index].ids.get(&module.keep(Lasting::Constant(*value.as_global()?))).copied()
    }
}

/// Finds a global again when its module is read again.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Linked(String),
    Own {
        module: usize,
        name: String,
    },
    /// A private constant, such as `@.str.7`, whose name follows from what comes before it.
    Literal {
        module: usize,
        content: u64,
        repeat: u32,
    },
}

const STRONG: u8 = 4;

/// How firmly a global claims its name. `None` if it is its module's own.
fn claim(global: Global<'_>) -> Option<u8> {
    Some(match global.linkage() {
        "internal" | "private" | "appending" => return None,
        _ if global.name().is_empty() => return None,
        "extern_weak" => 0,
        _ if !global.is_definition() => 1,
        "available_externally" => 2,
        "external" => STRONG,
        _ => 3,
    })
}

fn literal_content(global: Global<'_>) -> Option<u64> {
    /// Enough to tell most tables apart. Those that stay alike are counted.
    const PARTS: usize = 64;
    let is_literal = global.linkage() == "private" && global.is_constant_variable();
    let (mut todo, mut hasher) = (vec![global.referent().filter(|_| is_literal)?], FxHasher::default());
    for _ in 0..PARTS {
        let Some(part) = todo.pop() else { break };
        (part.constant_kind(), part.data(), part.signed()).hash(&mut hasher);
        match part.as_global() {
            Some(private) if private.linkage() == "private" => {
                private.referent().map(Value::data).hash(&mut hasher)
            }
            Some(named) => named.name().hash(&mut hasher),
            None => todo.extend(part.operands().take(PARTS)),
        }
    }
    Some(hasher.finish())
}

/// The globals of one reading of one module.
pub(crate) struct Globals {
    all: Vec<Entry>,
    pub ids: FxHashMap<Kept, Word>,
}

struct Entry {
    id: Word,
    handle: Kept,
    name: String,
    claim: Option<u8>,
    is_stub: bool,
}

impl Globals {
    fn of(module: &Module, index: usize, id_for: &mut impl FnMut(Key) -> Word) -> Self {
        let (mut unnamed, mut literals) = (0.., FxHashMap::<u64, u32>::default());
        let entry = |global: Global<'_>| {
            let (mut name, claim) = (String::from("@"), claim(global));
            match global.name() {
                [] => name += &unnamed.next().unwrap_or(0).to_string(),
                bytes => quoted_name(bytes, &mut name),
            }
            let id = id_for(match literal_content(global) {
                Some(content) => {
                    let repeat = *literals.entry(content).and_modify(|count| *count += 1).or_default();
                    Key::Literal { module: index, content, repeat }
                }
                None if claim.is_none() => Key::Own { module: index, name: name.clone() },
                None => Key::Linked(name.clone()),
            });
            Entry {
                id,
                handle: module.keep(Lasting::Constant(*global)),
                name,
                claim,
                is_stub: module.is_stub(global),
            }
        };
        let all: Vec<Entry> = module.globals().map(entry).collect();
        Self { ids: all.iter().map(|entry| (entry.handle, entry.id)).collect(), all }
    }

    fn are_of(&self, module: &Module) -> bool {
        self.all.first().is_some_and(|entry| module.recall(entry.handle).is_some())
    }
}

/// `id_for` gives the id for a key, the same one each time. What `known` has of a module is not looked for again, so that
/// module must not have been edited since.
pub(crate) fn resolve(
    modules: &[Module],
    known: &[Arc<Globals>],
    mut id_for: impl FnMut(Key) -> Word,
) -> Result<Symbols, LinkError> {
    // Pieces are all of one file.
    let file = |index: usize| if modules[index].is_piece() { 0 } else { index };
    let globals = |(index, module): (usize, &Module)| {
        let known = known.get(index).filter(|known| known.are_of(module));
        known.cloned().unwrap_or_else(|| Arc::new(Globals::of(module, file(index), &mut id_for)))
    };
    let of_modules: Vec<Arc<Globals>> = modules.iter().enumerate().map(globals).collect();
    check_targets(modules, &of_modules)?;
    let all = || {
        of_modules.iter().enumerate().flat_map(|(module, it)| it.all.iter().map(move |entry| (module, entry)))
    };
    // By id: the firmest claim so far, and its module.
    let mut winners: Vec<Option<(&Entry, usize)>> =
        vec![None; all().map(|it| it.1.id as usize + 1).max().unwrap_or(0)];
    for (module, entry) in all() {
        let winner = winners[entry.id as usize].get_or_insert((entry, module));
        if file(winner.1) != file(module) && (winner.0.claim, entry.claim) == (Some(STRONG), Some(STRONG)) {
            let [first, second] = [winner.1, module].map(|module| modules[module].name().to_owned());
            return Err(LinkError::DuplicateDefinition { symbol: entry.name.clone(), first, second });
        }
        if (entry.claim, !entry.is_stub) > (winner.0.claim, !winner.0.is_stub) {
            *winner = (entry, module);
        }
    }
    // Each stands where the first piece of its file has it.
    let prevailing: Vec<(&Entry, usize)> = all()
        .filter_map(|(module, entry)| winners[entry.id as usize].take_if(|it| file(it.1) == file(module)))
        .collect();
    let (mut symbols, mut uses) = (Symbols::default(), FxHashMap::<&str, usize>::default());
    prevailing.iter().for_each(|(entry, _)| *uses.entry(&entry.name).or_default() += 1);
    for (&Entry { id, handle, ref name, claim, .. }, module) in prevailing {
        let is_ambiguous = claim.is_none() && uses[name.as_str()] > 1;
        let prefix = if is_ambiguous { format!("{}:", modules[module].name()) } else { String::new() };
        let (name, prefix) = (format!("{prefix}{name}"), prefix.len());
        symbols.by_id.insert(id, symbols.all.len());
        symbols.by_name.insert(name.clone(), id);
        symbols.all.push(Symbol { id, module, handle, name, prefix });
    }
    Ok(Symbols { of_modules, ..symbols })
}

/// Fails if two modules for one device share a symbol but disagree on the target. The layout is part of a type's
/// identity, so a call from one would not match the signature of the function in the other.
fn check_targets(modules: &[Module], globals: &[Arc<Globals>]) -> Result<(), LinkError> {
    let targets: Vec<Target> = modules.iter().map(Module::target).collect();
    if targets.iter().all(|target| *target == targets[0]) {
        return Ok(());
    }
    // By symbol: its first module and entry for each distinct target.
    let mut occurrences = FxHashMap::<Word, Vec<(usize, &Entry)>>::default();
    for (index, globals) in globals.iter().enumerate() {
        for entry in globals.all.iter().filter(|entry| entry.claim.is_some()) {
            let earlier = occurrences.entry(entry.id).or_default();
            if earlier.iter().any(|&(other_index, _)| targets[other_index] == targets[index]) {
                continue;
            }
            let conflicts = |&&(other_index, other_entry): &&(usize, &Entry)| {
                let (target, other_target) = (&targets[index], &targets[other_index]);
                target.is_same_device(other_target)
                    && (!target.is_compatible(other_target)
                        || signature_layouts_differ([
                            (&modules[index], entry),
                            (&modules[other_index], other_entry),
                        ]))
            };
            if let Some(&(other_index, _)) = earlier.iter().find(conflicts) {
                let [first, second] = [other_index, index]
                    .map(|index| format!("{} ({})", modules[index].name(), targets[index]));
                return Err(LinkError::IncompatibleTargets { symbol: entry.name.clone(), first, second });
            }
            earlier.push((index, entry));
        }
    }
    Ok(())
}

/// Whether two functions have one signature, but their modules lay out a type in it differently.
fn signature_layouts_differ(functions: [(&Module, &Entry); 2]) -> bool {
    let [first, second] = functions.map(|(module, entry)| {
        let Lasting::Constant(value) = module.recall(entry.handle)? else { return None };
        let signature = value.as_global()?.value_type();
        let Shape::Function { result, parameters, .. } = signature.shape() else { return None };
        let get_layout = |part: Type<'_>| (module.layout(part), module.field_offsets(part));
        Some((signature.to_string(), Vec::from_iter(parameters.into_iter().chain([result]).map(get_layout))))
    });
    first.zip(second).is_some_and(|(first, second)| first.0 == second.0 && first.1 != second.1)
}
