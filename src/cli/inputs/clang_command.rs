//! Turns a project's command for gcc or clang into arguments with which clang writes bitcode, and nothing else.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const LAUNCHERS: [&str; 5] = ["ccache", "sccache", "distcc", "icecc", "buildcache"];

/// Each takes the next argument as well.
const DROPPED_PAIRS: [&str; 9] =
    ["-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-include-pch", "-dumpdir"];

/// Options that choose or add an output, instrument the code, or turn warnings into errors.
static DROPPED_OPTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = "^(-[cSE]|-o.+|--output=.*|-M.*|-Wp,-M.*|--?save-(temps|stats).*|-g.*|-Werror.*|-pedantic-errors|-pg|\
        --?coverage|-f(lto|sanitize|profile|cs-profile|test-coverage|coverage|time-trace|stack-usage|plugin|embed-bitcode|\
        save-optimization-record|optimization-record|module-output|proc-stat-report|(file|debug)-prefix-map|\
        debug-compilation-dir|diagnostics-color|color-diagnostics).*)$";
    Regex::new(pattern).expect("the pattern is valid")
});

/// `command` starts with the compiler. The caller adds the output options.
pub fn rewrite_command(command: &[String]) -> Vec<String> {
    let get_file_name =
        |word: &String| Path::new(word).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut words =
        command.iter().skip_while(|word| LAUNCHERS.contains(&get_file_name(word).as_str())).peekable();
    let compiler = words.next().map(get_file_name).unwrap_or_default();
    let mut arguments = Vec::from_iter(find_target(&compiler).map(|target| format!("--target={target}")));
    arguments.extend(compiler.contains("++").then(|| "--driver-mode=g++".into()));
    while let Some(word) = words.next() {
        match word.as_str() {
            // CMake passes a precompiled header this way, beside an `-include` of its text.
            "-Xclang" if words.next_if(|next| *next == "-include-pch").is_some() => _ = words.nth(1),
            "-Xclang" | "-Xpreprocessor" | "-Xassembler" | "-Xlinker" | "-mllvm" => {
                arguments.extend([word].into_iter().chain(words.next()).cloned())
            }
            option if DROPPED_PAIRS.contains(&option) => _ = words.next(),
            option if DROPPED_OPTION.is_match(option) => {}
            _ => arguments.push(word.clone()),
        }
    }
    // Clang rejects by default some code that gcc only warns about.
    let added = ["-Wno-everything", "-Qunused-arguments", "-fno-crash-diagnostics", "-g", "-c", "-emit-llvm"];
    arguments.extend(added.map(String::from));
    arguments
}

/// The prefix of a cross compiler, such as `aarch64-linux-gnu-gcc-12`.
fn find_target(compiler: &str) -> Option<&str> {
    let end = ["-gcc", "-g++", "-clang", "-cc", "-c++"].iter().find_map(|driver| compiler.find(driver))?;
    Some(&compiler[..end]).filter(|prefix| prefix.contains('-'))
}

/// The options that clang's `messages` reject as unknown or unsupported.
pub fn find_rejected_options(messages: &str) -> Vec<String> {
    static REJECTION: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = "error: (?:unknown argument:?|unsupported option) '(-[^']+)'|\
                       error: unsupported argument '([^']+)' to option '(-[^']+)'";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let get_option = |found: regex::Captures<'_>| match found.get(1) {
        Some(option) => option.as_str().to_owned(),
        None => format!("{}{}", &found[3], &found[2]),
    };
    REJECTION.captures_iter(messages).map(get_option).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(command: &str, expected: &str) {
        let arguments = rewrite_command(&shlex::split(command).unwrap()).join(" ");
        assert_eq!(arguments.split(" -Wno-everything").next(), Some(expected));
    }

    #[test]
    fn options_that_write_other_files_are_dropped() {
        check(
            "cc -DX -MD -MT a.o -MF a.d -Wp,-MMD,b.d -O2 -gsplit-dwarf --coverage -save-temps=obj -o a.o -c a.c",
            "-DX -O2 a.c",
        );
        check(
            "clang -Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h a.c",
            "-Xclang -include -Xclang p.h a.c",
        );
    }

    #[test]
    fn the_name_of_the_compiler_gives_the_language_and_the_target() {
        check(
            "ccache /usr/bin/aarch64-linux-gnu-g++-12 a.c",
            "--target=aarch64-linux-gnu --driver-mode=g++ a.c",
        );
        check("musl-gcc a.c", "a.c");
    }
}
