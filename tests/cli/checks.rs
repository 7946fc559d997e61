//! The bundled checks, on programs that are compiled from source, with their bugs and with `-DFIXED`.

use crate::{ROOT, Shell};

const HOST: &[&str] = &["", "-D_FORTIFY_SOURCE=2"];
const GPU: &[&str] = &[
    "-x hip --offload-arch=gfx90a --offload-device-only --no-gpu-bundle-output -nogpuinc -nogpulib -fgpu-rdc",
    "-x cuda --cuda-gpu-arch=sm_80 --cuda-device-only -nocudainc -nocudalib --cuda-feature=+ptx80 -fgpu-rdc",
];

/// Each line that is marked `BUG: CHECK` has that finding, and there is no other. With `BUG at -O0`, only there.
fn check(source: &str, helpers: &str, targets: &[&str]) {
    let shell = Shell::with(&[]);
    shell.output(&format!("cp '{ROOT}'/tests/checks/* ."));
    let text = shell.read(source);
    for (target, level) in targets.iter().flat_map(|target| [(target, "-O0"), (target, "-O1")]) {
        let compile =
            |file: &str, flags: &str| format!("clang-22 {target} {level} -g -w -c -emit-llvm {flags} {file}");
        shell.output(&compile(helpers, "-o helpers.bc"));
        let scan = |flags: &str| {
            let found = shell.output(&format!(
                "{} && irlog scan test.bc helpers.bc",
                compile(source, &format!("{flags} -o test.bc"))
            ));
            let finding = |line: &str| {
                let mut place = line.split(':');
                Some(format!(
                    "{}:{} {}",
                    place.next()?,
                    place.next()?,
                    line.strip_suffix(']')?.rsplit_once(" [")?.1
                ))
            };
            (Vec::from_iter(found.lines().filter(|line| !line.starts_with(' ')).filter_map(finding)), found)
        };
        let marked = |(number, line): (usize, &str)| {
            let check =
                line.split_once("// BUG: ").or_else(|| line.split_once(&format!("// BUG at {level}: ")))?.1;
            Some(format!("{source}:{} {check}", number + 1))
        };
        let (found, shown) = scan("");
        assert_eq!(
            found,
            Vec::from_iter(text.lines().enumerate().filter_map(marked)),
            "{target} {level}\n{shown}"
        );
        assert_eq!(scan("-DFIXED").1, "", "{target} {level} -DFIXED");
    }
}

#[test]
#[ignore = "needs clang-22"]
fn an_allocation_is_used_before_its_null_check() {
    check("unchecked_allocation.c", "helpers.c", HOST);
}

#[test]
#[ignore = "needs clang-22"]
fn memory_is_used_or_freed_after_it_is_freed() {
    check("use_after_free.c", "helpers.c", HOST);
    check("use_after_delete.cpp", "helpers.c", &[""]);
}

#[test]
#[ignore = "needs clang-22"]
fn a_store_is_never_read() {
    check("unread_store.c", "helpers.c", HOST);
}

#[test]
#[ignore = "needs clang-22"]
fn untrusted_input_reaches_a_command_or_a_format() {
    check("untrusted_input.c", "helpers.c", HOST);
}

#[test]
#[ignore = "needs clang-22"]
fn a_barrier_is_under_divergent_control_flow() {
    check("divergent_barrier.hip", "gpu_helpers.hip", GPU);
}

#[test]
#[ignore = "needs clang-22"]
fn a_gpu_access_stays_flat() {
    check("flat_access.hip", "gpu_helpers.hip", GPU);
}
