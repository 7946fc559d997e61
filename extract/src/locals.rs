//! The arguments, blocks and instructions of one function, and what each is called.

use irlog_llvm::{Function, KeptLocals, Module, quoted_name};

pub(crate) struct Locals {
    pub kept: KeptLocals,
    labels: Vec<Label>,
}

#[derive(Clone, Copy)]
enum Label {
    Named,
    Numbered(u32),
    /// An instruction with no result, at this position in its block.
    Position(u32),
}

impl Locals {
    pub fn of(function: Function<'_>, module: &Module) -> Self {
        let (kept, mut unnamed, mut block) = (module.keep_locals(function), 0.., 0);
        let label = |at: usize| match module.recall_local(&kept, at) {
            local if local.type_of().is_void() => Label::Position((at - block - 1) as u32),
            local => {
                block = if local.as_block().is_some() { at } else { block };
                if local.name().is_empty() {
                    Label::Numbered(unnamed.next().unwrap_or(0))
                } else {
                    Label::Named
                }
            }
        };
        Self { labels: (0..kept.count()).map(label).collect(), kept }
    }

    /// `%p`, or `%block#3`.
    pub fn write_name(&self, at: usize, module: &Module, out: &mut String) {
        match self.labels[at] {
            Label::Named => {
                out.push('%');
                quoted_name(module.recall_local(&self.kept, at).name(), out);
            }
            Label::Numbered(number) => out.extend(["%", itoa::Buffer::new().format(number)]),
            Label::Position(position) => {
                self.write_name(at - position as usize - 1, module, out);
                out.extend(["#", itoa::Buffer::new().format(position)]);
            }
        }
    }
}
