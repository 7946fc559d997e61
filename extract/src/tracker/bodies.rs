//! Extracts a body again, giving each local the id that it had. Each function has a partition of its own.

use std::sync::Arc;

use irlog_engine::Word;
use irlog_engine::session::Packed;
use irlog_llvm::{Details, Function, Module, Outside};

use crate::align::{align, likenesses};
use crate::body::Outline;
use crate::catalog::Body;
use crate::schema::Schema;
use crate::symbols::{Symbol, Symbols};
use crate::{Extraction, Extractor};

/// What a body was before.
pub(super) enum Origin<'a> {
    /// The same function. For each local, its earlier position; `None` if nothing moved.
    Edited(Option<&'a [Option<u32>]>),
    /// Another function: that of this symbol.
    Read { symbol: &'a Symbol, symbols: &'a Symbols, module: &'a Module },
}

impl Extraction<'_> {
    pub(super) fn drop_body(&mut self, at: usize) {
        let Body { function, first, next_slot, ref slots, .. } = *self.catalog.bodies[at];
        if !slots.is_empty() {
            self.catalog.bodies[at] = Arc::new(Body { function, first, next_slot, ..Body::default() });
        }
    }
}

impl<'m> Extractor<'_, '_, 'm> {
    /// `at` is the position of the body that `id` has or once had.
    pub(super) fn track_body(
        &mut self,
        id: Word,
        function: Option<Function<'m>>,
        at: Option<usize>,
        origin: Origin<'_>,
    ) {
        let Some(function) = function else { return at.into_iter().for_each(|at| self.all.drop_body(at)) };
        let bodies = &mut self.all.catalog.bodies;
        let at = at.unwrap_or_else(|| {
            bodies.push(Arc::new(Body {
                function: id,
                first: (bodies.len() as Word + 1) << 32,
                ..Body::default()
            }));
            bodies.len() - 1
        });
        let old = bodies[at].clone();
        // A function that was edited in memory need not be recognised in a file.
        let is_edited = matches!(origin, Origin::Edited(Some(_)));
        let digest = if is_edited { Box::default() } else { self.digest(function, id) };
        let positions = match origin {
            // Nearly every function of a file that is read again is as it was.
            _ if !is_edited && digest == old.digest => return,
            Origin::Edited(Some(positions)) => positions.to_vec(),
            Origin::Read { symbol, symbols, module } if !old.slots.is_empty() => {
                let earlier = symbol.global(module).and_then(|it| it.as_function()).expect("it had a body");
                align(
                    &likenesses(earlier, &|value| symbols.id_of(value, module, symbol.module)),
                    &likenesses(function, &|value| {
                        self.all.catalog.symbols.id_of(value, self.module, self.index)
                    }),
                )
            }
            _ => Vec::from_iter((0..old.slots.len() as u32).map(Some)),
        };
        self.all.catalog.bodies[at] =
            Arc::new(Body { digest, ..self.moved_body(function, &old, &positions) });
    }

    /// It also meets all that the body refers to, so that those entities are known in this reading of the module.
    fn digest(&mut self, function: Function<'m>, id: Word) -> Box<[Word]> {
        let (out, start) = (&self.all.out, self.all.begin_entity());
        let names = out.needs(Schema::name);
        let (hash, outside) = function.digest(Details {
            attachments: self.needs_metadata(),
            source_locations: out.needs_any(&[Schema::source_location, Schema::source_frame]),
            names,
            variables: out.needs(Schema::source_variable),
        });
        let name =
            self.all.catalog.symbols.get(id).filter(|_| names).map(|symbol| out.heap.symbol(&symbol.name));
        self.root = id;
        let ids = outside.map(|thing| match thing {
            Outside::Constant(value) => self.constant(value),
            Outside::Type(of) => self.type_id(of),
            Outside::Node(node) => self.node(node),
            Outside::Kind(kind) => self.attachment_kind(kind),
        });
        let digest = hash.into_iter().chain(name).chain(ids).collect();
        self.all.end_entity(start, None);
        digest
    }

    /// `positions` has, for each local, where it was in `old`. Those past its end are new.
    fn moved_body(&mut self, function: Function<'m>, old: &Body, positions: &[Option<u32>]) -> Body {
        let outline = Outline::of(function);
        let mut fresh = old.next_slot..;
        let kept = |at: usize| old.slots.get((*positions.get(at)?)? as usize).copied();
        let slots = (0..outline.len()).filter_map(|at| kept(at).or_else(|| fresh.next())).collect();
        let mut body = Body {
            function: old.function,
            first: old.first,
            slots,
            next_slot: fresh.start,
            ..Body::default()
        };
        self.body(&outline, old.function, &Vec::from_iter(body.ids()));
        let out = &mut self.all.out;
        body.uses = self.all.log.as_mut().expect("a tracker has one").take_uses(0);
        body.facts = Arc::new(Packed::of(&out.local, &out.needed));
        out.needed.iter().for_each(|&relation| out.local.table(relation).clear());
        body
    }
}
