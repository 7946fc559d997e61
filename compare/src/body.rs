//! One function, with its locals numbered so that every side can refer to them alike.

use irlog_llvm::{Function, Instruction, Value};
use rustc_hash::FxHashMap;

/// An index into [`Body::locals`].
pub type Position = u32;

/// Where a reachable block is in its function.
#[derive(Clone, Copy, Default)]
pub struct BlockOrder {
    /// In a reverse postorder.
    pub rank: u32,
    /// A retreating edge leads to it.
    pub is_cycle_head: bool,
    /// Its number in a preorder of the dominator tree, and that of its last descendant.
    pub span: (u32, u32),
}

pub struct Body<'m> {
    pub function: Function<'m>,
    /// The arguments, and then each block followed by its instructions.
    pub locals: Vec<Value<'m>>,
    /// The caller fills this, by the position of each reachable block.
    pub orders: FxHashMap<Position, BlockOrder>,
    blocks: Vec<Position>,
}

impl<'m> Body<'m> {
    pub fn of(function: Function<'m>) -> Self {
        let locals = function.locals();
        let blocks =
            (0..).zip(&locals).filter(|(_, local)| local.as_block().is_some()).map(|it| it.0).collect();
        Self { function, locals, orders: FxHashMap::default(), blocks }
    }

    pub fn entry(&self) -> Position {
        self.blocks[0]
    }

    pub fn blocks(&self) -> &[Position] {
        &self.blocks
    }

    pub fn local(&self, position: Position) -> Value<'m> {
        self.locals[position as usize]
    }

    pub fn positions(&self) -> FxHashMap<Value<'m>, Position> {
        self.locals.iter().copied().zip(0..).collect()
    }

    pub fn instructions(&self) -> impl Iterator<Item = (Position, Instruction<'m>)> {
        (0..).zip(&self.locals).filter_map(|(at, local)| Some((at, local.as_instruction()?)))
    }

    /// A block is its own, and an argument's is the entry.
    pub fn block_of(&self, position: Position) -> Position {
        self.blocks[self.blocks.partition_point(|&block| block <= position).max(1) - 1]
    }

    /// `None` in unreachable code.
    pub fn order(&self, position: Position) -> Option<BlockOrder> {
        self.orders.get(&self.block_of(position)).copied()
    }

    /// Whether every path to `later` passes `earlier` first. A block stands for its start.
    pub fn strictly_dominates(&self, earlier: Position, later: Position) -> bool {
        match (self.order(earlier), self.order(later)) {
            (Some(above), Some(below)) if above.span == below.span => earlier < later,
            (Some(above), Some(below)) => (above.span.0..=above.span.1).contains(&below.span.0),
            (_, below) => below.is_none(),
        }
    }
}
