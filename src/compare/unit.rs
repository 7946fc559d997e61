//! One module of a comparison: the functions that are compared, their control flow, and their names.

use irlog_compare::{Body, Position};
use irlog_engine::Word;
use irlog_extract::Names;
use irlog_llvm::{Function, Module};
use rustc_hash::FxHashMap;

use super::{Mention, Settings};
use crate::{Analysis, Error, Inputs, SourceLines};

/// From the library alone, so that no user's rule can sway the judging.
const CONTROL_FLOW: &str = "
    .include \"control_flow.dl\"
    .output block_rank, cycle_head, dominator_span";

pub(super) struct Unit<'m> {
    pub module: &'m Module,
    /// The one that it was read with, in place of its own.
    pub triple: Option<String>,
    pub bodies: Vec<Body<'m>>,
    /// For each body.
    pub function_names: Vec<String>,
    numbers: FxHashMap<Function<'m>, usize>,
    names: Names<'m>,
    ids: Ids,
}

/// Ties the entities of one extraction to the bodies of a unit.
#[derive(Default)]
pub(super) struct Ids(Vec<Extracted>);

struct Extracted {
    function: Word,
    first: Word,
    length: Word,
    body: usize,
}

impl Ids {
    /// Of those `bodies` that were extracted, which are in the order of the module.
    pub fn new(names: &Names<'_>, bodies: &[Body<'_>], wanted: impl IntoIterator<Item = usize>) -> Self {
        let mut extracted = names.bodies();
        let find = |body: usize| {
            let is_it =
                |&(function, _): &(Word, Word)| names.value(function) == Some(**bodies[body].function);
            let (function, first) = extracted.find(is_it).expect("each body that is compared is extracted");
            Extracted { function, first, length: bodies[body].locals.len() as Word, body }
        };
        Self(wanted.into_iter().map(find).collect())
    }

    pub fn entity(&self, body: usize, position: Position) -> Word {
        self.extracted(body).first + Word::from(position)
    }

    pub fn function(&self, body: usize) -> Word {
        self.extracted(body).function
    }

    /// The position of `entity` in `body`. The function itself is at its entry.
    pub fn position_in(&self, body: usize, bodies: &[Body<'_>], entity: Word) -> Option<Position> {
        let local = self.place(entity).filter(|place| place.0 == body).map(|place| place.1);
        local.or((entity == self.extracted(body).function).then(|| bodies[body].entry()))
    }

    fn extracted(&self, body: usize) -> &Extracted {
        &self.0[self.0.partition_point(|it| it.body < body)]
    }

    /// The body that has `entity`, and its position there.
    pub fn place(&self, entity: Word) -> Option<(usize, Position)> {
        let found = &self.0[self.0.partition_point(|it| it.first <= entity).checked_sub(1)?];
        (entity - found.first < found.length).then(|| (found.body, (entity - found.first) as Position))
    }
}

impl<'m> Unit<'m> {
    pub fn analysis() -> Analysis {
        Analysis::from_text("control flow", CONTROL_FLOW).expect("the built-in rules are valid")
    }

    /// `control_flow` is [`Unit::analysis`].
    pub fn new(
        module: &'m Module,
        triple: Option<String>,
        is_whole: bool,
        control_flow: &'m Analysis,
        settings: &Settings<'m>,
    ) -> Result<Self, Error> {
        let inputs = Inputs { options: settings.options, ..Inputs::new(std::slice::from_ref(module)) };
        // A run has to watch every function, to judge any.
        let wanted = |name: &str| is_whole || settings.execution.is_some() || settings.selects(name);
        let (facts, names) = control_flow.facts_for(&inputs, &wanted, 1)?;
        let function = |id: Word| names.value(id)?.as_global()?.as_function();
        let (mut bodies, function_names): (Vec<Body<'m>>, Vec<String>) =
            names.bodies().filter_map(|(id, _)| Some((Body::of(function(id)?), names.name(id)))).unzip();
        let ids = Ids::new(&names, &bodies, 0..bodies.len());
        let results = control_flow.evaluate(facts, names, &inputs)?;
        for output in results.outputs() {
            for (row, (body, block)) in output.tuples().filter_map(|row| Some((row, ids.place(row[0])?))) {
                let order = bodies[body].orders.entry(block).or_default();
                match *row {
                    [_, rank] => order.rank = rank as u32,
                    [_, first, last] => order.span = (first as u32, last as u32),
                    _ => order.is_cycle_head = true,
                }
            }
        }
        let numbers = bodies.iter().map(|body| body.function).zip(0..).collect();
        Ok(Self { module, triple, numbers, bodies, function_names, names: results.names, ids })
    }

    /// The number of every body.
    pub fn all_numbers(&self) -> Vec<usize> {
        (0..self.bodies.len()).collect()
    }

    /// Its position among the bodies.
    pub fn number_of(&self, function: Function<'m>) -> Option<usize> {
        self.numbers.get(&function).copied()
    }

    pub fn name(&self, body: usize, position: Position) -> String {
        self.names.name(self.ids.entity(body, position))
    }

    /// Without that of its function.
    pub fn local_name(&self, body: usize, position: Position) -> String {
        let mut name = String::new();
        self.names.write_local_name(self.ids.entity(body, position), &mut name);
        name
    }

    pub fn mention(&self, body: usize, position: Position, sources: &SourceLines) -> Mention {
        let local = self.bodies[body].local(position);
        let ir = match local.as_instruction() {
            Some(inst) => self.module.instruction_line(inst),
            None => format!("{} {}", local.type_of(), self.local_name(body, position)),
        };
        Mention {
            name: self.name(body, position),
            ir,
            source: local.source_location().map(|at| sources.at(at)),
        }
    }
}
