// Written by `irlog export`. It needs the `ascent` crate, version 0.8.
// Fill the input relations of a `Program::default()`, call `run`, and read the outputs.
#![allow(warnings, clippy::all)]

use std::sync::Arc;

pub type Symbol = Arc<str>;

fn all_rows<T>(rows: impl Iterator<Item = T>) -> impl Iterator<Item = Vec<T>> {
    std::iter::once(rows.collect())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape { Dot(), Square(i64) }

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct List(pub i64, pub Option<Arc<List>>);

ascent::ascent! {
    pub struct Program;

    relation g_edge(i64, i64);
    g_edge(x_0.clone(), v_1.clone()) <--
        for t0_0 in { let (start, span, step) = (((0i64) as i128), ((7i64) as i128) - ((0i64) as i128), (((7i64) as i128) - ((0i64) as i128)).signum()); (0..if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }).map(move |n| (start + n * step) as i64) },
        let x_0 = t0_0,
        if let Some(t1_1) = Some(x_0.clone().wrapping_mul((3i64))),
        let v_3 = t1_1,
        if let Some(t2_2) = Some(v_3.clone().wrapping_add((1i64))),
        let v_2 = t2_2,
        if let Some(t3_3) = ((7i64) != 0).then(|| v_2.clone().wrapping_rem((7i64))),
        let v_1 = t3_3;

    relation g_path(i64, i64);
    g_path(x_0.clone(), y_1.clone()) <--
        g_edge(x_0, y_1);
    g_path(x_0.clone(), z_1.clone()) <--
        g_path(x_0, y_2),
        g_edge(y_2, z_1);

    relation list(Option<Arc<List>>);
    list(<Option<Arc<List>>>::None);
    list(v_2.clone()) <--
        let v_2 = Some(Arc::new(List((1i64), <Option<Arc<List>>>::None))),
        list(<Option<Arc<List>>>::None);
    list(v_2.clone()) <--
        list(l_1),
        if let Some(t1_1) = (l_1.clone()),
        if let List(t1_1_0, t1_1_1) = &*t1_1,
        let n_0 = t1_1_0.clone(),
        let v_6 = t1_1_1.clone(),
        if let Some(t3_2) = Some(n_0.clone().wrapping_add((1i64))),
        let v_3 = t3_2,
        let v_2 = Some(Arc::new(List(v_3.clone(), l_1.clone()))),
        if n_0.clone() < (3i64);

    relation shape(Arc<Shape>);
    shape(v_0.clone()) <--
        let v_0 = Arc::new(Shape::Dot());
    shape(v_1.clone()) <--
        for t0_0 in { let (start, span, step) = (((6i64) as i128), ((0i64) as i128) - ((6i64) as i128), ((-2i64) as i128)); (0..if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }).map(move |n| (start + n * step) as i64) },
        let x_0 = t0_0,
        let v_1 = Arc::new(Shape::Square(x_0.clone()));

    relation same(i64, i64);
    same(x0_0.clone(), x1_1.clone()) <--
        same_2(x0_0, x1_1);
    same(x0_0.clone(), x2_2.clone()) <--
        same(x0_0, x1_1),
        same_2(x1_1, x2_2);

    relation out(Symbol, i64); // output
    out(Symbol::from("reached"), y_0.clone()) <--
        g_path((1i64), y_0),
        !g_edge((1i64), y_0);
    out(Symbol::from("cycle"), v_1.clone()) <--
        agg t0_0_rows = all_rows(x_2, y_3) in out_solutions(x_2, y_3), for t0_0 in { let mut values: Vec<i64> = Vec::new(); for (x_2, y_3, ) in t0_0_rows { values.push((0i64)); } Some(values.len() as i64) },
        let v_1 = t0_0.clone();
    out(Symbol::from("below"), v_2.clone()) <--
        g_edge(x_0, (1i64)),
        agg t1_1_rows = all_rows(y_3) in g_edge(_, y_3), for t1_1 in { let mut values: Vec<i64> = Vec::new(); for (y_3, ) in t1_1_rows { if y_3.clone() < x_0.clone() { values.push(y_3.clone()); } } Some(values.into_iter().fold(0, i64::wrapping_add)) },
        let v_2 = t1_1.clone();
    out(Symbol::from("longest"), v_1.clone()) <--
        agg t0_0_rows = all_rows(n_2) in out_solutions_2(n_2), for t0_0 in { let mut values: Vec<i64> = Vec::new(); for (n_2, ) in t0_0_rows { values.push(n_2.clone()); } values.into_iter().max() },
        let v_1 = t0_0.clone();
    out(Symbol::from("last"), n_0.clone()) <--
        list(l_1),
        if let Some(t1_1) = (l_1.clone()),
        if let List(t1_1_0, t1_1_1) = &*t1_1,
        let n_0 = t1_1_0.clone(),
        let v_4 = t1_1_1.clone(),
        agg t3_2_rows = all_rows() in out_solutions_3(l_1), for t3_2 in { let mut values: Vec<i64> = Vec::new(); for () in t3_2_rows { values.push((0i64)); } Some(values.len().min(1) as i64) },
        if (0i64) == t3_2.clone();
    out(Symbol::from("large"), side_7.clone()) <--
        shape(s_1),
        if let Some(t1_1) = Some(s_1.clone()),
        if let Shape::Square(t1_1_0) = &*t1_1,
        let side_7 = t1_1_0.clone(),
        for t2_2 in { let mut values: Vec<i64> = Vec::new(); if side_7.clone() < (4i64) { values.push((0i64)); } Some(values.len().min(1) as i64) },
        if (0i64) == t2_2.clone();
    out(Symbol::from("large"), (0i64)) <--
        let s_1 = Arc::new(Shape::Dot()),
        shape(s_1);
    out(Symbol::from("same"), b_0.clone()) <--
        same((0i64), b_0);
    out(v_1.clone(), v_7.clone()) <--
        for t0_0 in { let (start, span, step) = (((0i64) as i128), ((3i64) as i128) - ((0i64) as i128), (((3i64) as i128) - ((0i64) as i128)).signum()); (0..if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }).map(move |n| (start + n * step) as i64) },
        let x_0 = t0_0,
        if let Some(t1_1) = Some(Symbol::from(x_0.clone().to_string())),
        let v_6 = t1_1,
        if let Some(t2_2) = Some(Symbol::from([&*Symbol::from("divided"), &*v_6.clone()].concat())),
        let v_1 = t2_2,
        if let Some(t3_3) = (x_0.clone() != 0).then(|| (12i64).wrapping_div(x_0.clone())),
        let v_8 = t3_3,
        if let Some(t4_4) = Some((1i64) << (x_0.clone() & 63)),
        let v_10 = t4_4,
        if let Some(t5_5) = Some(v_8.clone() | v_10.clone()),
        let v_7 = t5_5;
    out(Symbol::from("text"), v_3.clone()) <--
        for t0_0 in { let (start, span, step) = (((2i64) as i128), ((3i64) as i128) - ((2i64) as i128), (((3i64) as i128) - ((2i64) as i128)).signum()); (0..if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }).map(move |n| (start + n * step) as i64) },
        let x_1 = t0_0,
        if let Some(t1_1) = if (x_1.clone() as i128) < 0 && ((3i64) as i128).abs() != 1 { ((3i64) != 0).then_some(0) } else { Some((0..64).rev().fold(1 as i64, |it, bit| it.wrapping_mul(it).wrapping_mul(if x_1.clone() >> bit & 1 == 1 { (3i64) } else { 1 }))) },
        let v_4 = t1_1,
        if let Some(t2_2) = Some(v_4.clone().wrapping_sub((2i64))),
        let v_3 = t2_2;

    relation same_2(i64, i64);
    same_2(x_0.clone(), v_1.clone()) <--
        for t0_0 in { let (start, span, step) = (((0i64) as i128), ((3i64) as i128) - ((0i64) as i128), (((3i64) as i128) - ((0i64) as i128)).signum()); (0..if step == 0 { (span != 0) as i128 } else { (span + step - step.signum()) / step }).map(move |n| (start + n * step) as i64) },
        let x_0 = t0_0,
        if let Some(t1_1) = Some(x_0.clone().wrapping_add((2i64))),
        let v_1 = t1_1;
    same_2(x1_1.clone(), x0_0.clone()) <--
        same_2(x0_0, x1_1);

    relation out_solutions(i64, i64);
    out_solutions(x_2.clone(), y_3.clone()) <--
        g_path(x_2, y_3),
        g_path(y_3, x_2);

    relation out_solutions_2(i64);
    out_solutions_2(n_2.clone()) <--
        list(v_3),
        if let Some(t1_1) = (v_3.clone()),
        if let List(t1_1_0, t1_1_1) = &*t1_1,
        let n_2 = t1_1_0.clone(),
        let v_4 = t1_1_1.clone();

    relation out_solutions_3(Option<Arc<List>>);
    out_solutions_3(l_1.clone()) <--
        list(v_5),
        if let Some(t1_1) = (v_5.clone()),
        if let List(t1_1_0, t1_1_1) = &*t1_1,
        let v_6 = t1_1_0.clone(),
        let l_1 = t1_1_1.clone();
}
