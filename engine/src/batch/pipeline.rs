//! Compiles a rule, in the order that `order` chose, to steps over columns.

use super::steps::{Lookup, Pipeline, Register, Step, Subquery, Union, Way};
use super::tables::Tables;
use crate::binding::{Bound, all_columns, columns};
use crate::builtin::{Comparison, Fold};
use crate::locality::Read;
use crate::order::{self, Statistics};
use crate::plan::Plan;
use crate::program::{Atom, Kind, Literal, Rule, Term, Variable};

/// A rule, with how each of its atoms is read.
#[derive(Clone, Copy)]
pub(super) struct Placed<'a> {
    pub rule: &'a Rule,
    /// In the order of [`Rule::atoms`].
    pub reads: &'a [Read],
    pub is_in_partition: bool,
    /// Its plan, if what it reads outside its partition is traced.
    pub traced: Option<&'a Plan>,
}

struct Sizes<'a> {
    placed: Placed<'a>,
    reads: Vec<(&'a Atom, Read)>,
    tables: Tables<'a>,
}

impl Sizes<'_> {
    fn read(&self, atom: &Atom) -> Read {
        self.reads.iter().find(|it| std::ptr::eq(it.0, atom)).expect("an atom of the rule").1
    }
}

impl Statistics for Sizes<'_> {
    fn rows(&self, atom: &Atom) -> f64 {
        self.tables.rows(atom.relation, self.read(atom)).max(1) as f64
    }

    fn fan_out(&self, atom: &Atom, mask: u64) -> f64 {
        let parts = self.tables.parts(atom.relation, self.read(atom)).map(|(table, _)| table.fan_out(mask));
        if mask == 0 { self.rows(atom) } else { parts.fold(1.0, f64::max) }
    }

    fn scan_penalty(&self, atom: &Atom) -> f64 {
        match self.read(atom) {
            Read::Own => 1.0,
            // A partition that looks at all of a table outside it has to be evaluated again whenever that changes.
            _ if self.placed.traced.is_some() => 1e6,
            // The order is chosen for the largest partition, but the smallest pays as much for this scan.
            Read::Whole if self.placed.is_in_partition => 8.0,
            _ => 1.0,
        }
    }
}

/// `delta` is the position of an atom to start from, and the number of its rows that are new.
/// A subsumption rule emits its head followed by the tuple that subsumes it.
pub(super) fn compile(placed: Placed<'_>, delta: Option<(usize, usize)>, tables: Tables<'_>) -> Pipeline {
    let rule = placed.rule;
    let reads = rule.atoms().into_iter().map(|it| it.0).zip(placed.reads.iter().copied()).collect();
    let mut compiler = Compiler {
        sizes: &Sizes { placed, reads, tables },
        rule,
        pipeline: Pipeline::default(),
        variables: rule.variables.len() as u32,
    };
    let mut frame = Frame::default();
    let options = BodyOptions { delta, is_outermost: true, counts_repeats: false, may_fork: true };
    let results = match &rule.body[..] {
        [_, greater, ..] if rule.subsumes => rule.head.terms.iter().copied().chain(greater.terms()).collect(),
        _ => rule.head.terms.clone(),
    };
    compiler.body(&rule.body, &results, options, &mut frame);
    Pipeline { steps: frame.steps, ..compiler.pipeline }
}

#[derive(Clone, Copy)]
struct BodyOptions {
    delta: Option<(usize, usize)>,
    is_outermost: bool,
    counts_repeats: bool,
    may_fork: bool,
}

/// A join that gives fewer rows than this for a binding is not worth any care.
const WIDE: f64 = 4.0;

/// Whether a new `record` would get further than the searches among the `later` literals, which cannot find it.
fn needs_creating<'l>(record: Term, later: impl Iterator<Item = &'l Literal>, results: &[Term]) -> bool {
    let mut users =
        later.filter(|it| !matches!(it, Literal::Negative(_)) && it.terms().any(|it| it == record));
    users.next().map_or_else(|| results.contains(&record), |it| !matches!(it, Literal::Positive(_)))
}

/// The steps of one body so far, and where each live variable is.
#[derive(Default)]
struct Frame {
    steps: Vec<Step>,
    homes: Vec<(Variable, Register)>,
    /// Values that a step has produced for a term that already had one, and that still have to be compared with it.
    owed: Vec<(Variable, Term)>,
}

impl Frame {
    fn home(&self, variable: Variable) -> Option<Register> {
        self.homes.iter().find(|it| it.0 == variable).map(|it| it.1)
    }

    /// Forgets the variables that are neither `live` nor owed, and returns the registers of the rest.
    fn keep(&mut self, live: &Bound) -> Vec<Register> {
        let is_owed = |variable: Variable| {
            self.owed.iter().any(|&(it, term)| it == variable || term == Term::Variable(variable))
        };
        self.homes.retain(|&(variable, _)| live.contains(variable) || is_owed(variable));
        let mut registers: Vec<Register> = self.homes.iter().map(|it| it.1).collect();
        registers.sort_unstable();
        registers.dedup();
        registers
    }
}

struct Compiler<'a> {
    sizes: &'a Sizes<'a>,
    rule: &'a Rule,
    pipeline: Pipeline,
    variables: u32,
}

impl Compiler<'_> {
    fn register(&mut self) -> Register {
        self.pipeline.registers += 1;
        self.pipeline.registers - 1
    }

    fn temporary(&mut self) -> Variable {
        self.variables += 1;
        Variable(self.variables - 1)
    }

    fn operand(&mut self, term: Term, frame: &mut Frame) -> Register {
        match term {
            Term::Variable(variable) => frame.home(variable).expect("an operand is bound"),
            Term::Constant(value) => {
                let to = self.register();
                frame.steps.push(Step::Constant { value, to });
                to
            }
            Term::Any => unreachable!("`_` is no operand"),
        }
    }

    fn operands(&mut self, terms: &[Term], frame: &mut Frame) -> Vec<Register> {
        terms.iter().map(|&term| self.operand(term, frame)).collect()
    }

    /// A register for a value that a step gives to `term`.
    fn result(&mut self, term: Term, frame: &mut Frame) -> Register {
        let variable = term.variable().filter(|&it| frame.home(it).is_none()).unwrap_or_else(|| {
            let temporary = self.temporary();
            frame.owed.push((temporary, term));
            temporary
        });
        frame.homes.push((variable, self.register()));
        self.pipeline.registers - 1
    }

    /// Registers for those of `terms`, outside the mask `given`, whose values matter.
    fn results(
        &mut self,
        terms: &[Term],
        given: u64,
        live: &Bound,
        frame: &mut Frame,
    ) -> Vec<(usize, Register)> {
        let mut fetch = Vec::new();
        for (at, &term) in terms.iter().enumerate().filter(|&(at, _)| at >= 64 || given >> at & 1 == 0) {
            let is_repeated = terms.iter().filter(|&&other| other == term).count() > 1;
            if term != Term::Any
                && term
                    .variable()
                    .is_none_or(|it| is_repeated || live.contains(it) || frame.home(it).is_some())
            {
                fetch.push((at, self.result(term, frame)));
            }
        }
        fetch
    }

    /// Moves the live registers that existed before `first_new` to new ones.
    fn carry(&mut self, first_new: Register, live: &Bound, frame: &mut Frame) -> Vec<(Register, Register)> {
        let old = frame.keep(live).into_iter().filter(|&register| register < first_new);
        let carry: Vec<(Register, Register)> = old.map(|from| (from, self.register())).collect();
        for (_, home) in &mut frame.homes {
            *home = carry.iter().find(|it| it.0 == *home).map_or(*home, |it| it.1);
        }
        carry
    }

    fn body(&mut self, body: &[Literal], results: &[Term], options: BodyOptions, frame: &mut Frame) {
        let bound = Bound::of(self.rule, frame.homes.iter().map(|it| Term::Variable(it.0)));
        let order =
            order::choose(body, &bound, options.delta.map(|(at, rows)| (at, rows as f64)), self.sizes);
        let reads_whole = || self.sizes.placed.reads.iter().all(|&read| read == Read::Whole);
        if options.is_outermost && self.sizes.placed.reads.len() > 2 && reads_whole() {
            let bindings = order::bindings(body, &bound, &order, self.sizes);
            self.pipeline.expected = order.iter().copied().zip(bindings).collect();
        }
        self.in_order(body, &order, bound, results, options, frame);
    }

    /// The outermost body ends by emitting its `results`.
    fn in_order(
        &mut self,
        body: &[Literal],
        order: &[usize],
        mut bound: Bound,
        results: &[Term],
        options: BodyOptions,
        frame: &mut Frame,
    ) {
        let mut live = Bound::of(self.rule, results.iter().copied());
        let live_after = order.iter().rev().map(|&index| {
            let after = live.clone();
            live.extend(body[index].terms());
            after
        });
        let live_after: Vec<Bound> = live_after.collect();
        let mut filtered = bound.clone();
        for (at, (&index, live)) in order.iter().zip(live_after.iter().rev()).enumerate() {
            if options.is_outermost && at > 0 && self.is_wide(&body[index], &bound) {
                let mut needed = live.clone();
                needed.extend(body[index].terms());
                let is_left_behind = |it: Variable| !needed.contains(it) && !filtered.contains(it);
                let joined =
                    order[..at].iter().map(|&it| &body[it]).filter(|it| matches!(it, Literal::Positive(_)));
                if joined.flat_map(Literal::variables).any(is_left_behind) {
                    let registers = frame.keep(&needed);
                    frame.steps.push(Step::Distinct { registers, filter: self.pipeline.filters });
                    (self.pipeline.filters, filtered) = (self.pipeline.filters + 1, bound.clone());
                }
                if options.may_fork && self.are_rivals(body, &order[at..], &bound) {
                    return self.fork(body, &order[at..], (bound, needed), results, options, frame);
                }
            }
            let mut mask = 0;
            match &body[index] {
                literal @ (Literal::Positive(atom) | Literal::Negative(atom)) => {
                    let is_delta = options.delta.is_some_and(|delta| delta.0 == index);
                    mask = if is_delta { 0 } else { bound.mask(&atom.terms) };
                    let read = if is_delta { Read::Own } else { self.sizes.read(atom) };
                    let lookup = self.lookup(atom, read, mask, options.is_outermost.then_some(index), frame);
                    self.atom(lookup, literal, options.counts_repeats, live, frame);
                }
                &Literal::Pack { record, ref fields, .. } if !bound.knows(record) => {
                    let later = order[at + 1..].iter().map(|&it| &body[it]);
                    // A traced search has to be found again by the record, should that come to exist.
                    let creates =
                        self.sizes.placed.traced.is_some() || needs_creating(record, later, results);
                    let (fields, to) = (self.operands(fields, frame), self.result(record, frame));
                    frame.steps.push(Step::Pack { fields, to, creates });
                }
                literal => self.computation(
                    order::inverse(literal, &bound).as_ref().unwrap_or(literal),
                    &bound,
                    live,
                    frame,
                ),
            }
            while let Some((value, term)) = frame.owed.pop() {
                let operands = [Term::Variable(value), term].map(|it| self.operand(it, frame));
                let keep = frame.keep(live);
                frame.steps.push(Step::Compare {
                    comparison: Comparison::Equal,
                    kind: Kind::Number,
                    operands,
                    keep,
                });
            }
            bound.extend(body[index].terms());
            let is_new = options.is_outermost && self.pipeline.order.iter().all(|it| it.0 != index);
            self.pipeline.order.extend(is_new.then_some((index, mask)));
        }
        if options.is_outermost {
            let head = self.operands(results, frame);
            let last = frame.steps.pop().map(|step| self.as_union(step));
            frame.steps.extend(last.into_iter().chain([Step::Emit(head)]));
        }
    }

    /// The last step of a rule, as a [`Union`] if it has that form.
    fn as_union(&mut self, step: Step) -> Step {
        match step {
            Step::Join { lookup, carry, fetch }
                if let [fetch] = fetch[..]
                    && lookup.read == Read::Whole
                    && lookup.checks.is_empty()
                    && lookup.keys.iter().any(|&key| carry.iter().all(|it| it.0 != key))
                    && self.sizes.placed.traced.is_none() =>
            {
                self.pipeline.unions += 1;
                Step::Union(Union { lookup, carry, fetch, state: self.pipeline.unions - 1 })
            }
            step => step,
        }
    }

    /// Whether `literal` is an atom that is searched by a variable, and gives many rows.
    fn is_wide(&self, literal: &Literal, bound: &Bound) -> bool {
        let Literal::Positive(atom) = literal else { return false };
        let is_keyed = literal.variables().any(|it| bound.contains(it));
        is_keyed
            && literal.variables().any(|it| !bound.contains(it))
            && self.sizes.fan_out(atom, bound.mask(&atom.terms)) >= WIDE
    }

    /// Whether the first two of `order` are wide atoms, each in one table, that lack the same variable and no other.
    fn are_rivals(&self, body: &[Literal], order: &[usize], bound: &Bound) -> bool {
        let lacks = |&index: &usize| {
            let Literal::Positive(atom) = &body[index] else { return None };
            let mut unknown = body[index].variables().filter(|&it| !bound.contains(it));
            let is_fit = self.is_wide(&body[index], bound) && self.sizes.read(atom) != Read::OwnAndShared;
            unknown.next().filter(|_| is_fit && unknown.next().is_none())
        };
        matches!(order, [first, second, ..] if lacks(first).is_some() && lacks(first) == lacks(second))
    }

    fn fork(
        &mut self,
        body: &[Literal],
        order: &[usize],
        (bound, live): (Bound, Bound),
        results: &[Term],
        options: BodyOptions,
        frame: &mut Frame,
    ) {
        let ways = [0, 1].map(|first| {
            let Literal::Positive(atom) = &body[order[first]] else { unreachable!("rivals are atoms") };
            let lookup =
                self.lookup(atom, self.sizes.read(atom), bound.mask(&atom.terms), Some(order[first]), frame);
            let (mut inner, mut order) =
                (Frame { homes: frame.homes.clone(), ..Frame::default() }, order.to_vec());
            let carry = self.carry(self.pipeline.registers, &live, &mut inner);
            order.swap(0, first);
            self.in_order(
                body,
                &order,
                bound.clone(),
                results,
                BodyOptions { may_fork: false, ..options },
                &mut inner,
            );
            Way { lookup, carry, steps: inner.steps }
        });
        frame.steps.push(Step::Fork(Box::new(ways)));
    }

    fn lookup(
        &mut self,
        atom: &Atom,
        read: Read,
        mask: u64,
        window: Option<usize>,
        frame: &mut Frame,
    ) -> Lookup {
        let parts = || self.sizes.tables.parts(atom.relation, read);
        // One nearly unique column is addressed directly, and its index serves every search that includes it.
        let is_selective = |&column: &usize| self.sizes.fan_out(atom, 1 << column) <= 4.0;
        let has_set = mask == all_columns(atom.terms.len()) && parts().any(|(table, _)| table.has_set());
        let selective =
            (mask.count_ones() > 1 && !has_set).then(|| columns(mask).find(is_selective)).flatten();
        let searched = selective.map_or(mask, |column| 1 << column);
        if searched != 0 && parts().any(|(_, is_own)| is_own) {
            self.pipeline.searches.push((atom.relation, searched));
        }
        let keys = columns(searched).map(|column| self.operand(atom.terms[column], frame)).collect();
        let checks = columns(mask & !searched)
            .map(|column| (column, self.operand(atom.terms[column], frame)))
            .collect();
        let anchor = self.sizes.placed.traced.filter(|_| read == Read::OwnAndShared).and_then(|plan| {
            let is_entity =
                |&at: &usize| plan.program.relation(atom.relation).columns[at].kind == Kind::Entity;
            let column =
                columns(mask & plan.locality.placements[atom.relation.index()].anchors).find(is_entity)?;
            frame.home(atom.terms[column].variable()?)
        });
        Lookup {
            anchor,
            relation: atom.relation,
            read,
            mask: searched,
            keys,
            checks,
            window,
            postings: self.register(),
        }
    }

    fn atom(
        &mut self,
        lookup: Lookup,
        literal: &Literal,
        counts_repeats: bool,
        live: &Bound,
        frame: &mut Frame,
    ) {
        let first_new = self.pipeline.registers;
        let fetch = match literal {
            Literal::Positive(atom) => {
                let given = lookup.checks.iter().fold(lookup.mask, |given, check| given | 1 << check.0);
                self.results(&atom.terms, given, live, frame)
            }
            _ => Vec::new(),
        };
        let wanted = matches!(literal, Literal::Positive(_));
        let step = if fetch.is_empty() && !(wanted && counts_repeats) {
            Step::Test { lookup, wanted, keep: frame.keep(live) }
        } else {
            Step::Join { lookup, carry: self.carry(first_new, live, frame), fetch }
        };
        frame.steps.push(step);
    }

    fn computation(&mut self, literal: &Literal, bound: &Bound, live: &Bound, frame: &mut Frame) {
        let step = match *literal {
            Literal::Compare { operands: [a, b], .. } if !bound.knows_all(&[a, b]) => {
                let (known, unknown) = if bound.knows(a) { (a, b) } else { (b, a) };
                let home = self.operand(known, frame);
                frame.homes.push((unknown.variable().expect("only a variable is unknown"), home));
                return;
            }
            Literal::Compare { comparison, kind, operands } => {
                let operands = operands.map(|it| self.operand(it, frame));
                Step::Compare { comparison, kind, operands, keep: frame.keep(live) }
            }
            Literal::Apply { operator, kind, ref operands, result } => {
                let operands = self.operands(operands, frame);
                let operands = std::array::from_fn(|at| operands[at.min(operands.len() - 1)]);
                Step::Apply {
                    operator,
                    kind,
                    operands,
                    to: self.result(result, frame),
                    keep: frame.keep(live),
                }
            }
            Literal::Pack { record, ref fields, .. } => {
                let record = self.operand(record, frame);
                let fetch = self.results(fields, 0, live, frame);
                Step::Unpack { record, length: fields.len(), fetch, keep: frame.keep(live) }
            }
            Literal::Range { kind, ref bounds, result } => {
                let bounds = self.operands(bounds, frame);
                let to = self.result(result, frame);
                Step::Range { kind, bounds, to, carry: self.carry(to, live, frame) }
            }
            Literal::Aggregate(ref aggregate) => {
                let (fold, kind) = (aggregate.fold, aggregate.kind);
                let (mut inner, mut inputs) = (Frame::default(), Vec::new());
                for variable in aggregate.inputs.iter().filter_map(|input| input.variable()) {
                    if inner.home(variable).is_none() {
                        inputs.push((
                            self.operand(Term::Variable(variable), frame),
                            self.result(Term::Variable(variable), &mut inner),
                        ));
                    }
                }
                let number = Term::Variable(self.temporary());
                let group = self.result(number, &mut inner);
                let options = BodyOptions {
                    delta: None,
                    is_outermost: false,
                    counts_repeats: fold.counts_repeats(),
                    may_fork: false,
                };
                self.body(&aggregate.body, &[number, aggregate.value], options, &mut inner);
                let (numbers, to) = (self.operand(number, &mut inner), self.result(aggregate.result, frame));
                let last = match fold {
                    Fold::Exists => Step::Witness { group: numbers, found: to },
                    _ => Step::Accumulate {
                        fold,
                        kind,
                        group: numbers,
                        value: self.operand(aggregate.value, &mut inner),
                    },
                };
                inner.steps.push(last);
                let memo = self.pipeline.memos;
                self.pipeline.memos += usize::from(fold != Fold::Exists);
                Step::Aggregate(Subquery {
                    fold,
                    kind,
                    memo,
                    inputs,
                    group,
                    steps: inner.steps,
                    to,
                    keep: frame.keep(live),
                })
            }
            Literal::Positive(_) | Literal::Negative(_) => unreachable!("atoms are looked up"),
        };
        frame.steps.push(step);
    }
}
