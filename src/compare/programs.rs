//! Finds the programs among the modules, runs each, and notes what the run made of both sides' facts.

use std::time::Instant;

use irlog_compare::{Program, host_triple, runs_on_host};
use irlog_llvm::Module;

use super::tally::{Answered, Tally, ending_words};
use super::topic::{Case, Topic, Trial, Tried};
use super::{Checked, Class, Run, Settings};
use crate::Error;

/// For a run, a module with no triple is read again for the host: both sides have to assume the layout that it runs with.
pub(super) fn retarget(modules: &[Module], settings: &Settings<'_>) -> Result<Vec<Option<Module>>, Error> {
    let again = |module: &Module| Module::read(module.name(), module.bitcode(), Some(&host_triple()));
    let each = modules
        .iter()
        .map(|it| (settings.execution.is_some() && it.triple().is_empty()).then(|| again(it)).transpose());
    Ok(each.collect::<Result<_, _>>()?)
}

/// The positions of each program's modules, with that of `main` first. A single `main` is linked with the other modules for
/// the host, and each of several runs alone.
pub(super) fn find(modules: &[&Module]) -> Result<Vec<Vec<usize>>, Error> {
    let has_main = |&at: &usize| modules[at].definitions().any(|function| function.name() == b"main");
    let (runnable, foreign): (Vec<usize>, Vec<usize>) =
        (0..modules.len()).partition(|&at| runs_on_host(modules[at]));
    let (mains, others): (Vec<usize>, Vec<usize>) = runnable.into_iter().partition(has_main);
    match (&mains[..], foreign.iter().find(|at| has_main(at))) {
        ([], None) => Err(Error::Comparison("there is nothing to run: no module defines `main`".into())),
        ([], Some(&at)) => Err(Error::Comparison(format!(
            "{} is for {}, and cannot run on this {}",
            modules[at].name(),
            modules[at].triple(),
            host_triple()
        ))),
        ([_], _) => Ok(vec![[mains, others].concat()]),
        _ => Ok(mains.into_iter().map(|main| vec![main]).collect()),
    }
}

pub(super) fn run<T: Topic>(
    tally: &mut Tally<'_>,
    answered: &[Answered<'_, T>],
    members: &[usize],
) -> Result<(), Error> {
    let (settings, start) = (tally.settings, Instant::now());
    let (execution, name) = (settings.execution.unwrap_or_default(), answered[members[0]].unit.module.name());
    let (owners, cases): (Vec<usize>, Vec<Case<'_, '_, T>>) =
        members.iter().flat_map(|&module| answered[module].cases().map(move |case| (module, case))).unzip();
    let program = Program {
        modules: members.iter().map(|&module| answered[module].unit.module).collect(),
        bodies: cases.iter().map(|case| case.body).collect(),
        arguments: [name.to_owned()].into_iter().chain(execution.arguments.iter().cloned()).collect(),
        libraries: execution.libraries,
        timeout: settings.timeout,
    };
    let (mut checked, mut refuting) = ([Checked::default(); 2], Vec::new());
    let is_selected = |(case, &module): (&Case<'_, '_, T>, &usize)| {
        settings.selects(&answered[module].unit.function_names[case.function])
    };
    let selected: Vec<bool> = cases.iter().zip(&owners).map(is_selected).collect();
    let note = |trial: Trial| {
        if !selected[trial.case] {
            return;
        }
        let mut is_shown = false;
        for (checked, tried) in checked.iter_mut().zip(trial.results) {
            checked.facts += usize::from(tried >= Tried::NotExercised);
            checked.exercised += usize::from(tried >= Tried::Held);
            checked.refuted += usize::from(tried == Tried::Refuted);
            is_shown |= tried == Tried::Refuted && checked.refuted <= settings.shown;
        }
        refuting.extend(is_shown.then_some(trial));
    };
    let outcome = T::referee(&program, &cases, note).map_err(Error::Process)?;
    tally.report.runs.push(Run {
        module: name.into(),
        started: outcome.is_ok(),
        outcome: outcome
            .map_or_else(|cause| format!("could not be started: {cause}"), |it| ending_words(it, settings)),
        seconds: start.elapsed().as_secs_f64(),
        rules: checked[0],
        llvm: checked[1],
    });
    for trials in refuting.chunk_by(|a, b| a.case == b.case) {
        let (case, module) = (&cases[trials[0].case], owners[trials[0].case]);
        let mut classes: Vec<Class> = Vec::new();
        T::judge(case, |query, it| {
            classes.extend((trials.get(classes.len()).map(|it| it.query) == Some(query)).then_some(it.class))
        });
        tally.notable[module].insert(case.function);
        for (trial, class) in trials.iter().zip(classes) {
            let mut finding = tally.finding(&answered[module].unit, case, trial.query, class);
            let culprit = trial.culprit.map(|it| {
                answered[owners[it.body]].unit.mention(cases[it.body].function, it.position, &tally.sources)
            });
            finding.observed =
                Some(culprit.iter().fold(trial.observed.into(), |words, it| format!("{words} {}", it.name)));
            let culprit =
                culprit.filter(|culprit| finding.instructions.iter().all(|it| it.name != culprit.name));
            finding.instructions.extend(culprit);
            let sides = ["rules", "llvm"].into_iter().zip(trial.results);
            finding.refuted = sides.filter(|(_, tried)| *tried == Tried::Refuted).map(|it| it.0).collect();
            tally.report.refutations.push(finding);
        }
    }
    Ok(())
}
