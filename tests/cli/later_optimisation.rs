//! Programs behave the same when each file goes through the passes and `opt -O2` alone, and is then linked.

use crate::Shell;

const PASSES: &str =
    "replace-alloca,simplify-values,rewrite-out-arguments,infer-address-spaces,mark-noclobber";

/// Asserts that the program made of `modules` exits with status 0, both without the passes and with them.
#[track_caller]
fn check_exit_status(modules: &[&str]) {
    for first_stage in ["opt-22".to_owned(), format!("irlog opt --passes={PASSES}")] {
        let shell = Shell::with(&[]);
        for (index, module) in modules.iter().enumerate() {
            shell.write("module.ll", module);
            shell.output(&format!(
                "{first_stage} module.ll | opt-22 -O2 | llc-22 -relocation-model=pic -filetype=obj -o {index}.o"
            ));
        }
        shell.output("g++ *.o -o program");
        assert_eq!(shell.run("./program").code, Some(0), "after {first_stage}");
    }
}

#[test]
fn a_store_through_an_argument_stays_visible_to_the_caller() {
    check_exit_status(&["
        @counter = global i32 0
        define internal void @set_value(ptr %target, i32 %value) noinline nounwind willreturn memory(argmem: write) {
          store volatile i32 %value, ptr %target
          ret void
        }
        define i32 @main() {
          store i32 1, ptr @counter
          call void @set_value(ptr @counter, i32 0)
          %status = load i32, ptr @counter
          ret i32 %status
        }"]);
}

#[test]
fn a_strong_definition_replaces_a_weak_one() {
    let with_weak = "
        define weak void @get_status(ptr %out) {
          store i32 1, ptr %out
          ret void
        }
        define i32 @main() {
          %slot = alloca i32
          call void @get_status(ptr %slot)
          %status = load i32, ptr %slot
          ret i32 %status
        }";
    check_exit_status(&[with_weak, "define void @get_status(ptr %out) { store i32 0, ptr %out\n ret void }"]);
}

#[test]
fn two_copies_of_a_comdat_link() {
    let [first, second] = ["@halve_once", "@main"].map(|caller| {
        format!(
            "$halve = comdat any
            @address{suffix} = global ptr @halve
            define linkonce_odr void @halve(i32 %n, ptr %out) noinline comdat {{
              %half = lshr i32 %n, 1
              store i32 %half, ptr %out
              ret void
            }}
            define i32 {caller}(i32 %argument_count) {{
              %slot = alloca i32
              call void @halve(i32 %argument_count, ptr %slot)
              %half = load i32, ptr %slot
              ret i32 %half
            }}",
            suffix = &caller[1..]
        )
    });
    check_exit_status(&[&first, &second]);
}
