//! Modules of the shapes that make analyses quadratic.

pub struct Shape {
    pub name: &'static str,
    pub size: usize,
    pub write: fn(usize) -> String,
}

pub const SHAPES: [Shape; 5] = [
    Shape { name: "instructions in one block", size: 100_000, write: long_block },
    Shape { name: "blocks in one function", size: 20_000, write: many_blocks },
    Shape { name: "cases of a switch in a loop", size: 5_000, write: wide_switch },
    Shape { name: "calls in a chain", size: 10_000, write: call_chain },
    Shape { name: "stores to one global", size: 10_000, write: one_global },
];

fn each(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

/// Adds to one of 300 cells, and stores that in another.
fn step(n: usize) -> String {
    let (from, to) = (n * 7 % 300, n * 11 % 300);
    format!(
        "%a{n} = getelementptr inbounds i32, ptr %p, i64 {from}\n%v{n} = load i32, ptr %a{n}\n%w{n} = add i32 %v{n}, {n}
         %b{n} = getelementptr inbounds i32, ptr %p, i64 {to}\nstore i32 %w{n}, ptr %b{n}\n"
    )
}

fn long_block(size: usize) -> String {
    format!("define void @f(ptr %p) {{\n{}ret void\n}}\n", each(size / 5, step))
}

fn many_blocks(size: usize) -> String {
    let triangle = |n| {
        let (step, next) = (step(n), n + 1);
        format!(
            "t{n}:\n%c{n} = icmp ult i32 %x, {next}\nbr i1 %c{n}, label %s{n}, label %t{next}\ns{n}:\n{step}br label %t{next}\n"
        )
    };
    format!("define void @f(ptr %p, i32 %x) {{\n{}t{}:\nret void\n}}\n", each(size / 2, triangle), size / 2)
}

fn wide_switch(size: usize) -> String {
    let cases = each(size, |n| format!("i32 {n}, label %c{n}\n"));
    let bodies = each(size, |n| format!("c{n}:\n{}br label %next\n", step(n)));
    format!(
        "define void @f(ptr %p, ptr %code) {{\nbr label %next\nnext:\n%op = load volatile i32, ptr %code
         switch i32 %op, label %done [\n{cases}]\n{bodies}done:\nret void\n}}\n"
    )
}

fn call_chain(size: usize) -> String {
    let function = |n| {
        let (step, next) = (step(n), n + 1);
        format!(
            "define internal i32 @f{n}(ptr %p, i32 %x) {{\n{step}%r = call i32 @f{next}(ptr %p, i32 %x)\nret i32 %r\n}}\n"
        )
    };
    format!(
        "define i32 @main() {{\n%p = alloca [300 x i32]\n%r = call i32 @f0(ptr %p, i32 7)\nret i32 %r\n}}
         {}define internal i32 @f{size}(ptr %p, i32 %x) {{\nret i32 %x\n}}\n",
        each(size, function)
    )
}

fn one_global(size: usize) -> String {
    let function =
        |n| format!("define i32 @f{n}() {{\n%v = load i32, ptr @g\nstore i32 {n}, ptr @g\nret i32 %v\n}}\n");
    format!("@g = internal global i32 0\n{}", each(size, function))
}
