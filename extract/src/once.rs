//! Extracts for one run, with several functions in each partition and each module on one of several threads.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use irlog_engine::{Facts, Part, Plan, Word};
use irlog_llvm::Module;

use crate::body::Outline;
use crate::catalog::{Body, Catalog};
use crate::keys::Keys;
use crate::locals::Locals;
use crate::schema::Writer;
use crate::symbols::Symbol;
use crate::{Extraction, Extractor, LinkError, Names};

/// A partition is closed once it has this many entities. Larger ones fall out of cache, and smaller ones pay more often
/// for the rounds of each fixpoint.
const PARTITION_SIZE: Word = 12_000;

/// The facts of `modules`, and the names of their entities. A body is left out when `has_body` refuses its function's name.
/// Only with one of `threads` are the ids the same each time.
pub fn extract<'m>(
    modules: &'m [Module],
    plan: &Plan,
    has_body: &dyn Fn(&str) -> bool,
    threads: usize,
) -> Result<(Facts, Names<'m>), LinkError> {
    let (mut catalog, mut keys) = (Catalog::default(), Keys::default());
    keys.link(modules, &[], &mut catalog)?;
    let (symbols, mut of_modules) = (catalog.symbols.clone(), vec![Vec::new(); modules.len()]);
    symbols.all.iter().for_each(|symbol| of_modules[symbol.module].push((symbol, has_body(&symbol.name))));
    let (common, opened) = (Mutex::new((catalog, keys)), AtomicU64::new(0));
    let is_parallel = threads.min(modules.len()) > 1;
    let mut shares = Module::share(modules, threads, |modules| {
        let own = Catalog { symbols: symbols.clone(), ..Catalog::default() };
        let mut all =
            Extraction { common: Some(&common), ..Extraction::new(plan, own, Keys::default(), None) };
        let mut filled = Partitions {
            opened: &opened,
            next: None,
            closed: Vec::new(),
            walked: is_parallel.then(Vec::new),
        };
        for (index, module) in modules {
            let mut extractor = Extractor::new(&mut all, module, index);
            of_modules[index]
                .iter()
                .for_each(|&(symbol, has_body)| filled.add(&mut extractor, symbol, has_body));
        }
        filled.closed.extend(filled.next.map(|next| (next, all.out.local)));
        (all.out.shared, filled.closed, all.catalog.bodies, filled.walked.unwrap_or_default())
    });
    let (mut shared, mut partitions, mut bodies, mut walked) = shares.swap_remove(0);
    for (their_shared, their_partitions, their_bodies, their_walked) in shares {
        shared.append(&their_shared);
        partitions.extend(their_partitions);
        bodies.extend(their_bodies);
        walked.extend(their_walked);
    }
    partitions.sort_unstable_by_key(|it| it.0);
    bodies.sort_unstable_by_key(|body| body.first);
    let catalog = Catalog { bodies, ..common.into_inner().expect("no thread panicked").0 };
    let mut names = Names::new(modules.iter().collect(), Cow::Owned(catalog));
    walked.into_iter().for_each(|(first, module, locals)| names.set_locals(first, module, locals));
    let mut out = Writer::new(plan);
    out.shared = shared;
    out.add_shared_names(&names);
    Ok((Facts { shared: out.shared, partitions: partitions.into_iter().map(|it| it.1).collect() }, names))
}

/// Those of one thread.
struct Partitions<'a> {
    /// By all the threads.
    opened: &'a AtomicU64,
    /// The next id in the open one.
    next: Option<Word>,
    /// Each after one of its ids.
    closed: Vec<(Word, Part)>,
    /// Each body's first id, module and locals. Finding them later would be left to one thread, and miss the cache.
    walked: Option<Vec<(Word, usize, Locals)>>,
}

impl Partitions<'_> {
    fn add(&mut self, extractor: &mut Extractor<'_, '_, '_>, symbol: &Symbol, has_body: bool) {
        let global = symbol.global(extractor.module).expect("it was just linked");
        extractor.global(global, symbol.id);
        let Some(function) = global.as_function().filter(|it| it.is_definition() && has_body) else {
            return;
        };
        assert!(!extractor.module.is_stub(global), "a body that is wanted has been read");
        let full = self.next.take_if(|next| Word::from(*next as u32) >= PARTITION_SIZE);
        self.closed.extend(full.map(|id| (id, extractor.all.out.local.take_compact())));
        let first = self.next.unwrap_or_else(|| (self.opened.fetch_add(1, Relaxed) + 1) << 32);
        let outline = Outline::of(function);
        let ids: Vec<Word> = (first..).take(outline.len()).collect();
        extractor.body(&outline, symbol.id, &ids);
        let slots = ids.iter().map(|&id| id as u32).collect();
        extractor.all.catalog.bodies.push(Arc::new(Body {
            function: symbol.id,
            first,
            slots,
            ..Body::default()
        }));
        if let Some(walked) = &mut self.walked {
            walked.push((first, extractor.index, Locals::of(function, extractor.module)));
        }
        self.next = Some(first + ids.len() as Word);
    }
}
