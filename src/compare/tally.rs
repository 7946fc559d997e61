//! Asks both sides about each module, classes their answers, and gathers the report.

use std::collections::BTreeSet;
use std::time::Instant;

use irlog_compare::{Answers, Budget, Ending, Oracle};
use irlog_llvm::Module;
use rustc_hash::FxHashMap;

use super::drawing::Painter;
use super::topic::{Case, Judgement, Label, Topic};
use super::unit::Unit;
use super::{
    Class, Comparison, Counts, Failure, Finding, Group, Kind, ModuleTotals, Report, Settings, Totals,
    programs,
};
use crate::function_names::is_named;
use crate::{Error, SourceLines};

/// One module, with both sides' answers.
pub(super) struct Answered<'m, T: Topic> {
    pub unit: Unit<'m>,
    questions: Vec<T::Questions>,
    ours: Vec<Vec<T::Answer>>,
    theirs: Answers<T::Answer>,
}

impl<'m, T: Topic> Answered<'m, T> {
    pub fn cases(&self) -> impl Iterator<Item = Case<'_, 'm, T>> {
        (0..self.ours.len()).map(|function| Case {
            function,
            body: &self.unit.bodies[function],
            questions: &self.questions[function],
            ours: &self.ours[function],
            all_ours: &self.ours,
            theirs: self.theirs[function].as_deref().ok(),
        })
    }
}

pub(super) struct Tally<'a> {
    pub comparison: &'a Comparison,
    pub settings: &'a Settings<'a>,
    pub sources: SourceLines,
    pub report: Report,
    /// Each with its size, and those that are described.
    groups: FxHashMap<(Class, Label), (usize, Vec<Finding>)>,
    /// For each module, the functions with something to see.
    pub notable: Vec<BTreeSet<usize>>,
}

pub(super) fn compare<T: Topic>(
    comparison: &Comparison,
    modules: &[Module],
    settings: &Settings<'_>,
) -> Result<Report, Error> {
    let retargeted = programs::retarget(modules, settings)?;
    let modules: Vec<&Module> =
        modules.iter().zip(&retargeted).map(|(given, new)| new.as_ref().unwrap_or(given)).collect();
    let programs = settings.execution.map(|_| programs::find(&modules)).transpose()?.unwrap_or_default();
    let control_flow = Unit::analysis();
    let triple =
        |new: &Option<Module>| new.as_ref().map(Module::triple).or(settings.triple.map(str::to_owned));
    let units = (modules.iter().zip(&retargeted))
        .map(|(module, new)| Unit::new(module, triple(new), T::IS_WHOLE_MODULE, &control_flow, settings))
        .collect::<Result<Vec<_>, _>>()?;
    require_functions(&units, &modules, settings)?;
    let report = Report {
        subject: T::NAME,
        against: comparison.against,
        kinds: T::KINDS.iter().map(|&kind| Kind { kind, counts: Counts::default() }).collect(),
        ..Report::default()
    };
    let mut tally = Tally {
        comparison,
        settings,
        sources: SourceLines::default(),
        report,
        groups: FxHashMap::default(),
        notable: Vec::new(),
    };
    let answered = units.into_iter().map(|unit| tally.module::<T>(unit)).collect::<Result<Vec<_>, _>>()?;
    programs.iter().try_for_each(|members| programs::run(&mut tally, &answered, members))?;
    if settings.draws {
        let painter = Painter::new(comparison)?;
        let drawn = answered
            .iter()
            .zip(&tally.notable)
            .map(|(it, notable)| painter.draw(&it.unit, |at| notable.contains(&at), settings));
        tally.report.functions = drawn.collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    }
    Ok(tally.finish())
}

fn require_functions(units: &[Unit<'_>], modules: &[&Module], settings: &Settings<'_>) -> Result<(), Error> {
    let is_found = |wanted: &&String| {
        units.iter().flat_map(|unit| &unit.function_names).any(|name| is_named(name, wanted))
    };
    let Some(missing) = settings.functions.iter().find(|wanted| !is_found(wanted)) else { return Ok(()) };
    let known = modules
        .iter()
        .flat_map(|module| module.definitions())
        .filter_map(|it| str::from_utf8(it.name()).ok());
    Err(Error::unknown("function", missing.trim_start_matches('@'), known))
}

fn timed<R>(seconds: &mut f64, work: impl FnOnce() -> R) -> R {
    let start = Instant::now();
    let result = work();
    *seconds = start.elapsed().as_secs_f64();
    result
}

/// A predicate, of which LLVM or the program is the subject.
pub(super) fn ending_words(ending: Ending, settings: &Settings<'_>) -> String {
    match ending {
        Ending::Exited(status) => status
            .code()
            .map_or(format!("crashed with {status}"), |code| format!("exited with status {code}")),
        Ending::TimedOut => format!("was stopped after {}", humantime::format_duration(settings.timeout)),
    }
}

impl Tally<'_> {
    fn module<'m, T: Topic>(&mut self, unit: Unit<'m>) -> Result<Answered<'m, T>, Error> {
        let (settings, mut totals) = (self.settings, Totals::default());
        let (questions, left_out): (Vec<_>, Vec<usize>) =
            (0..unit.bodies.len()).map(|body| T::questions(&unit, body, settings)).unzip();
        let selected: Vec<bool> = unit.function_names.iter().map(|name| settings.selects(name)).collect();
        totals.not_asked = left_out.iter().zip(&selected).filter(|it| *it.1).map(|it| it.0).sum();
        (settings.on_module)(unit.module.name());
        let theirs = timed(&mut totals.llvm_seconds, || match &self.comparison.theirs {
            Some(side) => Ok(T::ask_rules(side, &unit, &questions, settings)?.into_iter().map(Ok).collect()),
            None => {
                let functions: Vec<_> = unit.bodies.iter().zip(&questions).collect();
                T::ask_llvm(self.oracle(&unit, settings.lifts_limits), &functions, &|_, _| true)
                    .map_err(Error::Process)
            }
        })?;
        let ours = timed(&mut totals.rules_seconds, || {
            T::ask_rules(&self.comparison.ours, &unit, &questions, settings)
        })?;
        let answered = Answered { unit, questions, ours, theirs };
        let limited = self.limited(&answered)?;
        self.notable.push(BTreeSet::new());
        let mut kinds = vec![Counts::default(); T::KINDS.len()];
        for case in answered.cases().filter(|case| selected[case.function]) {
            T::judge(&case, |query, Judgement { mut class, kind, is_decided }| {
                if class == Class::RulesFiner && limited[case.function].binary_search(&query).is_ok() {
                    class = Class::LlvmGaveUp;
                }
                *kinds[kind].of(class) += 1;
                kinds[kind].llvm_decided += usize::from(is_decided && class != Class::LlvmGaveUp);
                if !matches!(class, Class::Same | Class::LlvmFailed) {
                    self.difference(&answered.unit, &case, query, class);
                }
            });
            if let Err(ending) = answered.theirs[case.function] {
                let function = match T::IS_WHOLE_MODULE {
                    true => "the analysis".into(),
                    false => answered.unit.function_names[case.function].clone(),
                };
                let module = answered.unit.module.name().into();
                self.report.failures.push(Failure {
                    module,
                    function,
                    cause: ending_words(ending, settings),
                });
                self.report.failures.dedup();
            }
        }
        for (all, counts) in self.report.kinds.iter_mut().zip(kinds) {
            all.counts.add(counts);
            totals.counts.add(counts);
        }
        self.report.modules.push(ModuleTotals { module: answered.unit.module.name().into(), totals });
        Ok(answered)
    }

    fn oracle<'m>(&self, unit: &Unit<'m>, lifts_limits: bool) -> Oracle<'m> {
        let budget = Budget { processes: self.settings.options.threads, timeout: self.settings.timeout };
        Oracle { module: unit.module, lifts_limits, budget }
    }

    /// For each function, those queries where we are finer that LLVM answers otherwise, or not in time, without its limits.
    fn limited<T: Topic>(&self, answered: &Answered<'_, T>) -> Result<Vec<Vec<usize>>, Error> {
        let mut finer = vec![Vec::new(); answered.ours.len()];
        if self.settings.lifts_limits || self.comparison.theirs.is_some() {
            return Ok(finer);
        }
        for case in answered.cases() {
            T::judge(&case, |query, it| {
                finer[case.function].extend((it.class == Class::RulesFiner).then_some(query))
            });
        }
        if finer.iter().all(Vec::is_empty) {
            return Ok(finer);
        }
        let again: Vec<Case<'_, '_, T>> =
            answered.cases().filter(|case| T::IS_WHOLE_MODULE || !finer[case.function].is_empty()).collect();
        let functions: Vec<_> = again.iter().map(|case| (case.body, case.questions)).collect();
        let wanted = |at: usize, query: usize| finer[again[at].function].binary_search(&query).is_ok();
        let unlimited =
            T::ask_llvm(self.oracle(&answered.unit, true), &functions, &wanted).map_err(Error::Process)?;
        for (case, unlimited) in again.iter().zip(unlimited) {
            if let (Some(limited), Ok(unlimited)) = (case.theirs, unlimited) {
                finer[case.function].retain(|&query| limited[query] != unlimited[query]);
            }
        }
        Ok(finer)
    }

    fn difference<T: Topic>(&mut self, unit: &Unit<'_>, case: &Case<'_, '_, T>, query: usize, class: Class) {
        let key = (class, T::group(case, query));
        let count = &mut self.groups.entry(key).or_default().0;
        *count += 1;
        if *count <= self.settings.shown {
            let finding = self.finding(unit, case, query, class);
            self.groups.entry(key).or_default().1.push(finding);
            self.notable.last_mut().map(|functions| functions.insert(case.function));
        }
    }

    pub fn finding<T: Topic>(
        &self,
        unit: &Unit<'_>,
        case: &Case<'_, '_, T>,
        query: usize,
        class: Class,
    ) -> Finding {
        let side = &self.comparison.ours;
        let description = T::describe(case, query, unit, &side.choice);
        Finding {
            class,
            group: T::group(case, query).join(" ").trim_end().into(),
            module: unit.module.name().into(),
            function: unit.function_names[case.function].clone(),
            rules: description.ours,
            llvm: description.theirs.unwrap_or("no answer".into()),
            instructions: description
                .mentions
                .iter()
                .map(|&at| unit.mention(case.function, at, &self.sources))
                .collect(),
            why: side.why(&description.goal, unit, self.settings),
            refuted: Vec::new(),
            observed: None,
        }
    }

    fn finish(self) -> Report {
        let (mut report, mut groups) = (self.report, self.groups.into_iter().collect::<Vec<_>>());
        groups.sort_by_key(|&((class, label), (count, _))| (class, std::cmp::Reverse(count), label));
        for ((class, label), (count, findings)) in groups {
            report.groups.push(Group {
                class,
                group: label.join(" ").trim_end().into(),
                count,
                shown: findings.len(),
            });
            report.differences.extend(findings);
        }
        report.refutations.sort_by_key(|finding| !finding.refuted.contains(&"rules"));
        for ModuleTotals { totals, .. } in &report.modules {
            report.totals.counts.add(totals.counts);
            report.totals.not_asked += totals.not_asked;
            report.totals.rules_seconds += totals.rules_seconds;
            report.totals.llvm_seconds += totals.llvm_seconds;
        }
        report
    }
}
