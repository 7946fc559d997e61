//! A function's arguments, blocks and instructions, and their order.

use irlog_engine::Word;
use irlog_llvm::{Block, Function, Instruction};

use crate::locals::Locals;
use crate::schema::Schema;
use crate::{Extractor, control_flow};

/// A function's locals, walked once. They get their ids before any fact is written, because a phi refers to later ones.
pub(crate) struct Outline<'m> {
    function: Function<'m>,
    /// Each with its number of instructions.
    blocks: Vec<(Block<'m>, usize)>,
    instructions: Vec<Instruction<'m>>,
}

impl<'m> Outline<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let mut instructions = Vec::new();
        let walk = |block: Block<'m>| {
            let first = instructions.len();
            instructions.extend(block.instructions());
            (block, instructions.len() - first)
        };
        Self { function, blocks: function.blocks().map(walk).collect(), instructions }
    }

    /// How many locals there are.
    pub fn len(&self) -> usize {
        self.function.parameter_count() as usize + self.blocks.len() + self.instructions.len()
    }

    /// Each block with its id, its instructions and theirs. `ids` are those of all the locals.
    fn blocks<'a>(
        &'a self,
        ids: &'a [Word],
    ) -> impl Iterator<Item = (Block<'m>, Word, &'a [Instruction<'m>], &'a [Word])> {
        let (mut ids, mut instructions) =
            (&ids[self.function.parameter_count() as usize..], &self.instructions[..]);
        self.blocks.iter().map(move |&(block, length)| {
            let (own_ids, own);
            ((own_ids, ids), (own, instructions)) = (ids.split_at(length + 1), instructions.split_at(length));
            (block, own_ids[0], own, &own_ids[1..])
        })
    }
}

impl<'m> Extractor<'_, '_, 'm> {
    /// `ids` are for the locals, in their order.
    pub fn body(&mut self, outline: &Outline<'m>, function: Word, ids: &[Word]) {
        self.root = function;
        // Clearing takes time for the capacity, which one large function would leave to all the small ones.
        self.locals.clear();
        self.locals.shrink_to(1024.max(ids.len()));
        self.locals.extend(outline.function.arguments().zip(ids.iter().copied()));
        let mut blocks = Vec::new();
        for (block, id, instructions, ids) in outline.blocks(ids) {
            blocks.push(id);
            self.locals.insert(*block, id);
            let results = instructions.iter().zip(ids).filter(|(inst, _)| !inst.type_of().is_void());
            results.for_each(|(inst, &id)| _ = self.locals.insert(**inst, id));
        }
        for (position, (argument, &id)) in (0..).zip(outline.function.arguments().zip(ids)) {
            self.all.out.add(Schema::argument, [id, function, position]);
            self.every_value(argument, id);
        }
        for (handle, block, instructions, ids) in outline.blocks(ids) {
            let out = &mut self.all.out;
            out.add(Schema::block, [block, function]);
            handle.has_address_taken().then(|| out.add(Schema::address_taken_block, [block]));
            out.add(Schema::block_entry, [block, blocks[0]]);
            out.add(Schema::first_instruction, [block, ids[0]]);
            out.add(Schema::terminator, [block, ids[ids.len() - 1]]);
            for (position, (&inst, &id)) in instructions.iter().zip(ids).enumerate() {
                let out = &mut self.all.out;
                out.add(Schema::instruction, [id, block, position as Word]);
                out.add(Schema::instruction_function, [id, function]);
                (position > 0).then(|| out.add(Schema::next_instruction, [ids[position - 1], id]));
                self.instruction(inst, id);
            }
        }
        self.edges(outline, &blocks);
        if self.all.out.needs(Schema::name) {
            self.local_names(outline.function, ids);
        }
    }

    fn edges(&mut self, outline: &Outline<'m>, blocks: &[Word]) {
        let mut positions: Vec<(Word, u32)> = blocks.iter().copied().zip(0..).collect();
        positions.sort_unstable();
        let position = |block: Block<'m>| {
            let found = positions.binary_search_by_key(&self.locals[&*block], |it| it.0);
            positions[found.expect("a block of this function")].1
        };
        let edges = (0..)
            .zip(&outline.blocks)
            .flat_map(|(from, block)| block.0.successors().map(move |to| (from, position(to))));
        control_flow::write(blocks, &edges.collect::<Vec<_>>(), &mut self.all.out);
    }

    fn local_names(&mut self, function: Function<'m>, ids: &[Word]) {
        let (locals, out) = (Locals::of(function, self.module), &mut self.all.out);
        let prefix = &self.all.catalog.symbols.get(self.root).expect("a function is a symbol").name;
        for (position, &id) in ids.iter().enumerate() {
            let mut name = format!("{prefix}:");
            locals.write_name(position, self.module, &mut name);
            out.add(Schema::name, [id, out.heap.symbol(&name)]);
        }
    }
}
