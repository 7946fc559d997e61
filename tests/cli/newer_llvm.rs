//! The IR of the Rust that builds irlog, whose LLVM is one release ahead.

use crate::{COUNTER, Shell};

const CRATE: &str = r#"
    std::arch::global_asm!("nop", "nop");
    #[unsafe(no_mangle)]
    pub fn read_twice(p: &&u8) -> u8 { **p }
    #[unsafe(no_mangle)]
    pub fn scale(x: f32, y: f64, is_limit: bool) -> f64 {
        f64::from(x * 0.1) + y * 0.1 + if is_limit { f64::INFINITY } else { std::f64::consts::PI }
    }
    #[unsafe(no_mangle)]
    pub fn signalling() -> f32 { f32::from_bits(0x7f80_0001) }
"#;

fn compile_crate(flags: &str) -> Shell {
    let shell = Shell::with(&[("probe.rs", CRATE)]);
    shell.output(&format!("rustc --edition 2024 --crate-type lib --emit=llvm-ir,llvm-bc {flags} probe.rs"));
    shell
}

#[test]
fn text_and_bitcode_of_both_profiles_give_the_same_tuples() {
    for flags in ["-g", "-O"] {
        let shell = compile_crate(flags);
        let [text, bitcode] =
            ["ll", "bc"].map(|extension| shell.output(&format!("irlog query clobber probe.{extension}")));
        assert!(text.contains("@read_twice:"), "{text}");
        assert_eq!(text, bitcode, "{flags}");
        assert_eq!(shell.output("irlog scan probe.bc"), "");
    }
}

#[test]
fn opt_writes_the_same_constants_and_names_its_version() {
    let written = compile_crate("-O").run("irlog opt -S probe.bc | opt-22 -S");
    assert_eq!(written.err, "note: the output is IR for LLVM 22, which later releases read too\n");
    for expected in [
        "fmul float %x, 0x3FB99999A0000000",
        "fmul double %y, 1.000000e-01",
        "double 0x7FF0000000000000, double 0x400921FB54442D18",
        "ret float 0x7FF0000020000000",
        "target_mem0: none, target_mem1: none",
        "module asm \"nop\"\nmodule asm \"nop\"\n",
    ] {
        assert!(written.out.contains(expected), "{expected}\n{}", written.out);
    }
}

#[test]
fn the_standard_library_is_read_from_its_archives() {
    let command = "irlog query defined \"$(rustc --print target-libdir)\"/liballoc-*.rlib --function alloc::raw_vec::handle_error";
    assert_eq!(Shell::with(&[]).output(command).lines().count(), 1);
}

#[test]
fn syntax_without_a_translation_is_quoted() {
    let text = |compiler: &str| format!("define void @f() noipa {{ ret void }}\n!0 = !{{!\"{compiler}\"}}");
    for (compiler, is_newer) in
        [("rustc version 1.100.1", true), ("clang version 23.1.0", true), ("clang version 22.1.0", false)]
    {
        let message = Shell::with(&[("m.ll", &text(compiler))]).error("irlog query clobber m.ll");
        assert!(message.starts_with("error: m.ll:1:18") && message.contains("@f() noipa"), "{message}");
        assert_eq!(message.contains("cannot translate this to LLVM 22"), is_newer, "{message}");
    }
}

#[test]
fn bitcode_needs_the_library_of_its_release() {
    let shell = compile_crate("-O");
    let message = shell.error("IRLOG_NEXT_LIBLLVM=/missing.so irlog query clobber probe.bc");
    assert!(message.starts_with("error: probe.bc is bitcode from LLVM 23: reading it needs"), "{message}");
    assert!(shell.error("head -c 900 probe.bc >cut.bc; irlog query clobber cut.bc").contains("cut.bc"));

    shell.write("m.ll", COUNTER);
    shell.output("irlog opt m.ll -o m.bc");
    // The producer's name has six bits a character, from bit 134. This makes `LLVM22` into `LLVM32`.
    let (mut bitcode, bit) = (std::fs::read(shell.0.path().join("m.bc")).unwrap(), 134 + 6 * 4);
    bitcode[bit / 8] ^= 1 << (bit % 8);
    shell.write("new.bc", bitcode);
    for command in ["query clobber", "query clobber --function count", "opt -S"] {
        assert!(
            shell.error(&format!("irlog {command} new.bc")).starts_with("error: new.bc is from LLVM 32, ")
        );
    }
}
