//! `integer_bounds` against the values of random arithmetic.

use std::fmt::Write;

use irlog::{Analysis, Inputs, Module};

const OPCODES: [&str; 13] =
    ["add", "sub", "mul", "shl", "sdiv", "udiv", "srem", "urem", "lshr", "ashr", "and", "or", "xor"];
const NO_BOUND: i128 = 1 << 61;

#[derive(Clone, Copy)]
enum Operand {
    Constant(i128),
    Step(usize),
}

struct Step {
    opcode: &'static str,
    is_nsw: bool,
    operands: [Operand; 2],
}

fn signed(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
}

fn unsigned(value: i128, bits: u32) -> i128 {
    value & ((1 << bits) - 1)
}

/// Mostly small, or at an edge of the type.
fn number(bits: u32, random: &mut fastrand::Rng) -> i128 {
    let near = if random.u8(..3) == 0 { 1 << random.u32(..bits) } else { 0 };
    signed(near * i128::from(random.i8(-1..=1) | 1) + random.i128(-3..12), bits)
}

/// `None` is poison, or undefined behaviour. A cast goes to `b` bits and back.
fn apply(step: &Step, [a, b]: [i128; 2], bits: u32) -> Option<i128> {
    let ([x, y], shift) =
        ([a, b].map(|it| unsigned(it, bits)), u32::try_from(b).ok().filter(|&by| by < bits));
    let exact = match step.opcode {
        "add" => a + b,
        "sub" => a - b,
        "mul" => a * b,
        "shl" => a << shift?,
        "sdiv" => a.checked_div(b).filter(|&it| it == signed(it, bits))?,
        "udiv" => x.checked_div(y)?,
        "srem" => a.checked_rem(b)?,
        "urem" => x.checked_rem(y)?,
        "lshr" => x >> shift?,
        "ashr" => a >> shift?,
        "and" => a & b,
        "or" => a | b,
        "xor" => a ^ b,
        "zext" => unsigned(a, b as u32),
        _ => signed(a, b as u32),
    };
    Some(signed(exact, bits)).filter(|&wrapped| !step.is_nsw || wrapped == exact)
}

fn steps(bits: u32, random: &mut fastrand::Rng) -> Vec<Step> {
    let step = |at: usize| {
        let earlier = Operand::Step(random.usize(..=at));
        if random.u8(..6) == 0 {
            let operands = [earlier, Operand::Constant(random.u32(1..bits).into())];
            return Step { opcode: if random.bool() { "zext" } else { "sext" }, is_nsw: false, operands };
        }
        let (opcode, mut operands) =
            (random.usize(..OPCODES.len()), [earlier, Operand::Step(random.usize(..=at))]);
        if random.u8(..3) > 0 {
            operands[usize::from(random.u8(..5) > 0)] = Operand::Constant(number(bits, random));
        }
        Step { opcode: OPCODES[opcode], is_nsw: opcode < 4 && random.bool(), operands }
    };
    (0..6).map(step).collect()
}

/// `%v0` is the argument. `%iN` is a `select` of `%vN`, which keeps a linear term from taking it apart, and indexes `%p`.
fn function(number: usize, bits: u32, steps: &[Step], out: &mut String) -> std::fmt::Result {
    writeln!(out, "define void @f{number}(ptr %p, i{bits} %v0, i1 %c) {{")?;
    for (at, Step { opcode, is_nsw, operands }) in (1..).zip(steps) {
        let [a, b] = operands.map(|it| match it {
            Operand::Constant(value) => value.to_string(),
            Operand::Step(step) => format!("%v{step}"),
        });
        match opcode.ends_with("ext") {
            true => {
                writeln!(out, "%t{at} = trunc i{bits} {a} to i{b}\n%v{at} = {opcode} i{b} %t{at} to i{bits}")?
            }
            false => {
                writeln!(out, "%v{at} = {opcode} {} i{bits} {a}, {b}", if *is_nsw { "nsw" } else { "" })?
            }
        }
        writeln!(
            out,
            "%i{at} = select i1 %c, i{bits} %v{at}, i{bits} %v{at}\ngetelementptr i8, ptr %p, i{bits} %i{at}"
        )?;
    }
    writeln!(out, "ret void\n}}")
}

#[test]
fn no_value_leaves_its_bounds() {
    let (mut random, mut ir) = (fastrand::Rng::with_seed(1), String::new());
    let functions: Vec<(u32, Vec<Step>)> = [4, 8, 32, 61, 62, 64]
        .into_iter()
        .cycle()
        .take(6000)
        .map(|bits| (bits, steps(bits, &mut random)))
        .collect();
    functions.iter().enumerate().for_each(|(at, (bits, steps))| function(at, *bits, steps, &mut ir).unwrap());
    let (modules, analysis) =
        ([Module::read("random.ll", ir.into(), None).unwrap()], Analysis::query("integer_bounds").unwrap());
    let rows = analysis.run(&Inputs::new(&modules)).unwrap().rows("integer_bounds").unwrap();
    assert_eq!(rows.len(), functions.len() * 6, "each index has one interval");
    let mut narrowed = 0;
    for row in rows {
        let (function, step) = row[0].trim_start_matches("@f").split_once(":%i").unwrap();
        let ((bits, steps), step) =
            (&functions[function.parse::<usize>().unwrap()], step.parse::<usize>().unwrap());
        let [low, high] = [&row[2], &row[3]].map(|bound| bound.parse::<i128>().unwrap());
        narrowed += usize::from(high - low < 1 << (bits - 1).min(60));
        for _ in 0..60 {
            let argument =
                if random.bool() { number(*bits, &mut random) } else { signed(random.i128(..), *bits) };
            let mut values = vec![Some(argument)];
            for step in &steps[..step] {
                let [a, b] = step.operands.map(|it| match it {
                    Operand::Constant(value) => Some(value),
                    Operand::Step(step) => values[step],
                });
                values.push(a.zip(b).and_then(|(a, b)| apply(step, [a, b], *bits)));
            }
            let fits =
                |value: i128| (low == -NO_BOUND || low <= value) && (high == NO_BOUND || value <= high);
            assert!(values[step].is_none_or(fits), "{row:?}: {values:?}");
        }
    }
    assert!(narrowed > 5000, "only {narrowed} intervals say anything");
}
