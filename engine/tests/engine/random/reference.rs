//! Naive evaluation: every rule, over every tuple, until nothing changes.

use std::collections::BTreeMap;

use super::model::{Atom, Literal, Model, Term, Tuples, Value};

type Binding = BTreeMap<usize, Value>;

pub fn evaluate(model: &Model, mut relations: Vec<Tuples>) -> Vec<Tuples> {
    relations.resize(model.relations.len(), Tuples::new());
    for level in 1..=model.relations.last().unwrap().level {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for rule in model.rules.iter().filter(|rule| model.relations[rule.head.0].level == level) {
                for binding in solve(&rule.body, Binding::new(), &relations) {
                    changed |= relations[rule.head.0]
                        .insert(rule.head.1.iter().map(|term| value(term, &binding).unwrap()).collect());
                }
            }
        }
        for (tuples, _) in
            relations.iter_mut().zip(&model.relations).filter(|(_, it)| it.level == level && it.keeps_least)
        {
            let all = tuples.clone();
            tuples.retain(|tuple| {
                !all.iter().any(|other| other[..other.len() - 1] == tuple[..tuple.len() - 1] && other < tuple)
            });
        }
    }
    relations
}

fn solve(body: &[Literal], start: Binding, relations: &[Tuples]) -> Vec<Binding> {
    body.iter().fold(vec![start], |bindings, literal| {
        bindings.into_iter().flat_map(|it| extend(literal, it, relations)).collect()
    })
}

fn value(term: &Term, binding: &Binding) -> Option<Value> {
    match term {
        Term::Variable(number) => binding.get(number).copied(),
        Term::Number(n) => Some(Value::Number(*n)),
        Term::Any => None,
    }
}

fn number(term: &Term, binding: &Binding) -> i64 {
    value(term, binding).unwrap().word() as i64
}

fn unify(mut binding: Binding, term: &Term, new: Value) -> Option<Binding> {
    let old = value(term, &binding);
    if let Term::Variable(number) = term {
        binding.insert(*number, new);
    }
    old.is_none_or(|old| old == new).then_some(binding)
}

fn matches(Atom(relation, terms): &Atom, binding: &Binding, relations: &[Tuples]) -> Vec<Binding> {
    let fit = |tuple: &Vec<Value>| {
        terms.iter().zip(tuple).try_fold(binding.clone(), |binding, (term, &cell)| unify(binding, term, cell))
    };
    relations[*relation].iter().filter_map(fit).collect()
}

fn extend(literal: &Literal, binding: Binding, relations: &[Tuples]) -> Vec<Binding> {
    let extended = match literal {
        Literal::Holds(atom) => return matches(atom, &binding, relations),
        Literal::Lacks(atom) => matches(atom, &binding, relations).is_empty().then_some(binding),
        Literal::Compare(a, comparison, b) => {
            let order = value(a, &binding).cmp(&value(b, &binding));
            let holds = match *comparison {
                "=" => order.is_eq(),
                "!=" => order.is_ne(),
                "<" => order.is_lt(),
                _ => order.is_ge(),
            };
            holds.then_some(binding)
        }
        Literal::Compute(result, a, operator, b) => {
            let (a, b) = (number(a, &binding), number(b, &binding));
            let computed = match *operator {
                "+" => Some(a + b),
                "-" => Some(a - b),
                _ => a.checked_div(b),
            };
            computed.and_then(|n| unify(binding, result, Value::Number(n % 4)))
        }
        Literal::Pack(pair, thing, n) => match value(pair, &binding) {
            Some(Value::Pair(id, held)) => {
                unify(binding, thing, Value::Thing(id)).and_then(|it| unify(it, n, Value::Number(held)))
            }
            _ => unify(
                binding.clone(),
                pair,
                Value::Pair(value(thing, &binding).unwrap().word(), number(n, &binding)),
            ),
        },
        Literal::Aggregate(result, fold, of, body) => {
            let solutions = solve(body, binding.clone(), relations);
            let values = solutions.iter().map(|solution| number(of, solution));
            let folded = match *fold {
                "count" => Some(solutions.len() as i64),
                "sum" => Some(values.sum()),
                "min" => values.min(),
                _ => values.max(),
            };
            folded.and_then(|n| unify(binding, result, Value::Number(n)))
        }
    };
    Vec::from_iter(extended)
}
