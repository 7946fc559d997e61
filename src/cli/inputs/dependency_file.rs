//! Reads the Makefile rule in which clang or rustc lists the files that it read.

use std::path::{Path, PathBuf};

/// The prerequisites of the first rule in `text`, with relative ones taken from `directory`.
pub fn parse_dependencies(text: &str, directory: &Path) -> Vec<PathBuf> {
    let text = text.replace("\\\n", " ");
    let prerequisites = text.lines().next().and_then(|rule| rule.split_once(": ")).unwrap_or_default().1;
    // No path has a NUL, so it can stand for an escaped space.
    let unescaped = prerequisites.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    unescaped.split_ascii_whitespace().map(|word| directory.join(word.replace('\0', " "))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_continuation_lines_are_resolved() {
        let text = "out: a\\ b.c \\\n  /usr/it's.h c\\#$$.h\nother: d.h\n";
        let expected = ["/src/a b.c", "/usr/it's.h", "/src/c#$.h"].map(PathBuf::from);
        assert_eq!(parse_dependencies(text, Path::new("/src")), expected);
    }
}
