//! Seeded random edits of real IR. Many are invalid, and have to leave no trace.

use fastrand::Rng;
use irlog::{Edit, Session};

use crate::{Checked, NAMING, STOCK, everything, filter, module, opt, outputs};

/// The names of what one function has.
#[derive(Default)]
struct Body {
    name: String,
    blocks: Vec<String>,
    instructions: Vec<String>,
    pointers: Vec<String>,
}

fn bodies(session: &Session) -> Vec<Body> {
    let names = session.names();
    let body = |(function, name): (u64, &str)| {
        let mut body = Body { name: name.into(), pointers: vec!["null".into()], ..Body::default() };
        for local in names.locals(function) {
            let (value, full) = (names.value(local).unwrap(), names.name(local));
            body.pointers
                .extend((value.type_of().to_string() == "ptr").then(|| full[name.len() + 1..].to_owned()));
            body.blocks.extend(value.as_block().map(|_| full.clone()));
            body.instructions.extend(value.as_instruction().map(|_| full));
        }
        body
    };
    names.functions().map(body).filter(|body| !body.blocks.is_empty()).collect()
}

fn edits(session: &Session, random: &mut Rng, step: usize) -> Vec<Edit<String>> {
    let all = bodies(session);
    let define = format!(
        "define internal void @new{step}(ptr %p) {{\n  store i8 {}, ptr %p\n  ret void\n}}",
        step % 3
    );
    let Some(body) = random.choice(&all) else { return vec![Edit::Define { text: define }] };
    let callee = &random.choice(&all).unwrap().name;
    let [inst, block, target, pointer, other] =
        [&body.instructions, &body.blocks, &body.blocks, &body.pointers, &body.pointers]
            .map(|names| random.choice(names).unwrap().clone());
    let insert = |text: String| Edit::Insert { before: inst.clone(), text };
    let (position, label) = (random.u32(..3), target[body.name.len() + 1..].to_owned());
    let last = body.instructions.last().unwrap().clone();
    match random.u8(..16) {
        0 => vec![insert(format!("store i32 {step}, ptr {pointer}"))],
        1 => vec![insert(format!("store ptr {other}, ptr {pointer}"))],
        2 => vec![insert(format!("%v{step} = load ptr, ptr {pointer}\nload i8, ptr %v{step}"))],
        3 => vec![insert(format!("call void {callee}(ptr {pointer})"))],
        4 => {
            vec![insert(format!("call void @llvm.memset.p0.i64(ptr {pointer}, i8 0, i64 {step}, i1 false)"))]
        }
        5 | 6 => vec![Edit::Erase(inst)],
        7 => vec![Edit::ReplaceOperand { user: inst, position, value: pointer }],
        8 => vec![Edit::ReplaceOperand { user: last, position, value: label }],
        9 => vec![Edit::ReplaceUses { of: inst.clone(), value: "poison".into() }, Edit::Erase(inst)],
        10 => vec![Edit::SplitBlock { before: inst, name: format!("tail{step}") }],
        11 => vec![Edit::CloneBlocks { blocks: vec![block, target], suffix: format!(".{step}") }],
        12 => vec![Edit::Define { text: define }, insert(format!("call void @new{step}(ptr {pointer})"))],
        13 => vec![Edit::Erase(block)],
        14 => vec![insert(format!("br label {label}")), Edit::Erase(inst)],
        _ if all.len() > 3 => vec![Edit::Erase(body.name.clone())],
        _ => vec![Edit::Define { text: format!("define void {}(ptr %p) {{\n  ret void\n}}", body.name) }],
    }
}

fn follow(ir: &str, seed: u64, steps: usize) -> [usize; 3] {
    let analysis = match seed % 4 {
        0 => everything(&[]),
        1 => everything(&NAMING),
        2 => outputs("clobber, summary_clobber"),
        _ => outputs("points_to, points_outside, escaped_object, call_target"),
    };
    let (mut checked, mut random) = (Checked::open(&analysis, &[("m", ir)]), Rng::with_seed(seed));
    let (mut counts, mut earlier) = ([0; 3], ir.to_owned());
    for step in 0..steps {
        let mut list = edits(&checked.session, &mut random, step);
        if random.u8(..4) == 0 {
            list.extend(edits(&checked.session, &mut random, step + steps));
        }
        println!("seed {seed}, step {step}: {list:?}");
        let outcome = checked.step(|session| session.commit(&list));
        counts[outcome.map_or(0, |change| 1 + usize::from(!change.is_empty()))] += 1;
        // It verifies the whole module.
        let text = checked.text();
        module("m", &text);
        match random.u8(..20) {
            0 => drop(checked.reload("m", &text)),
            1 => drop(checked.reload("m", &std::mem::replace(&mut earlier, text))),
            2 => drop(
                checked.reload(
                    "m",
                    &opt(
                        random
                            .choice([
                                "simplifycfg",
                                "gvn",
                                "instcombine<no-verify-fixpoint>",
                                "cgscc(inline)",
                            ])
                            .unwrap(),
                        &text,
                    ),
                ),
            ),
            _ => {}
        }
    }
    counts
}

#[test]
fn sessions_follow_random_edits_of_real_ir() {
    let rules = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/rules");
    let of_rules = [
        "clobber/loops",
        "clobber/summaries",
        "alias/metadata",
        "schema/instructions",
        "schema/globals",
        "schema/control_flow",
    ];
    let mut modules =
        Vec::from(of_rules.map(|name| std::fs::read_to_string(format!("{rules}/{name}.ll")).unwrap()));
    modules.extend([STOCK.to_owned(), filter(&["llvm-stress-22", "-size=60"], "")]);
    let seeds = std::env::var("IRLOG_SEEDS").map_or(16, |count| count.parse().unwrap());
    let mut totals = [0; 3];
    for seed in 0..seeds {
        let counts = follow(&modules[seed % modules.len()], seed as u64, 40);
        totals = std::array::from_fn(|at| totals[at] + counts[at]);
    }
    assert!(totals[0] > 100 && totals[2] > 150, "refused, changed nothing, changed something: {totals:?}");
}
