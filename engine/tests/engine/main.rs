//! The engine, through its public interface. One binary, so that it is linked once.

mod conversions;
mod demand;
mod demand_bound;
mod diagnostics;
mod explain;
mod export;
mod facts;
mod fuzz;
mod language;
mod large;
mod oracles;
mod patterns;
mod random;
mod session;
mod tables;

use irlog_engine::text::{Listing, NoEntities, Values};
use irlog_engine::{Database, Executor, Facts, Library, Options, Plan, Table};

fn plan(rules: &str) -> Plan {
    let loaded = Library::default().load_text("test.dl", rules).unwrap_or_else(|report| panic!("{report}"));
    Plan::new(loaded.program).unwrap_or_else(|report| panic!("{report}"))
}

fn evaluate(plan: &Plan, options: Options<'_>) -> Database {
    plan.evaluate(Facts::new(plan), &options).unwrap()
}

/// In the order in which they print, with a space between cells.
fn rows(table: &Table, name: &str, values: Values<'_>) -> Vec<String> {
    let columns = &values.program.relation(values.program.find(name).unwrap()).columns;
    Listing::new(table, columns, values).rows().iter().map(|row| row.join(" ")).collect()
}

fn output(plan: &Plan, database: &Database, name: &str) -> Vec<String> {
    let values = Values { program: plan.program(), entities: &NoEntities };
    rows(database.table(plan.program().find(name).unwrap()), name, values)
}

/// The relation `out` of `rules` is `expected`.
#[track_caller]
fn check(rules: &str, expected: &[&str]) {
    let plan = plan(&format!("{rules}\n.output out"));
    for (executor, threads) in
        [Executor::Batch, Executor::Dataflow].into_iter().flat_map(|it| [(it, 1), (it, 2)])
    {
        let database = evaluate(&plan, Options { executor, threads, ..Options::default() });
        assert_eq!(output(&plan, &database, "out"), expected, "{executor:?}");
    }
}
