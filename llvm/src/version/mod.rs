//! All that depends on which release of LLVM wrote an input.
//!
//! LLVM reads the IR of its own and earlier releases. Rust is one release ahead, so the IR of [`NEXT_MAJOR`] is translated:
//! that release's own library prints its bitcode as text, and [`syntax`] rewrites the text. When irlog moves to that
//! release, raise [`MAJOR`], and empty the cases in [`syntax`].

mod float_literal;
mod next_library;
mod syntax;

use std::borrow::Cow;

use crate::{ReadError, Source};

/// The release of LLVM that irlog is linked with, and whose IR it writes.
pub const MAJOR: u32 = 22;

/// The newest release whose IR irlog reads.
pub const NEXT_MAJOR: u32 = MAJOR + 1;

/// Of the LLVM library that was loaded, such as `22.1.8`.
pub fn version() -> String {
    let [mut major, mut minor, mut patch] = [0; 3];
    // SAFETY: it only writes the three numbers.
    unsafe { llvm_sys::core::LLVMGetVersion(&mut major, &mut minor, &mut patch) };
    format!("{major}.{minor}.{patch}")
}

/// The release that wrote `source`, if that is bitcode from a release after [`MAJOR`].
pub(crate) fn find_newer_bitcode_release(source: &Source) -> Option<u32> {
    parse_release(source.bitcode_producer()?.as_bytes(), "LLVM").filter(|&release| release > MAJOR)
}

/// `input`, which is the contents of `source` and ends in 0, in a form that the linked LLVM reads. It is borrowed if
/// nothing had to change.
pub(crate) fn translate<'i>(source: &Source, input: &'i [u8]) -> Result<Cow<'i, [u8]>, ReadError> {
    let name = source.name();
    match find_newer_bitcode_release(source) {
        None if source.is_bitcode() => Ok(Cow::Borrowed(input)),
        None => Ok(syntax::translate(input)),
        // Even where the linked LLVM can read newer bitcode, the same bits may mean something else.
        Some(NEXT_MAJOR) => {
            let mut text = next_library::print_bitcode(source.bytes())
                .map_err(|reason| ReadError(format!("{name} is bitcode from LLVM {NEXT_MAJOR}: {reason}")))?;
            text.push(0);
            Ok(Cow::Owned(match syntax::translate(&text) {
                Cow::Owned(translated) => translated,
                Cow::Borrowed(_) => text,
            }))
        }
        Some(release) => Err(ReadError(format!(
            "{name} is from LLVM {release}, and irlog reads IR up to LLVM {NEXT_MAJOR}. Make it with an older compiler."
        ))),
    }
}

/// Whether the compiler that wrote `source` may have a newer LLVM. rustc records its own version, and not that of its LLVM.
pub(crate) fn may_be_newer(source: &Source) -> bool {
    if source.is_bitcode() {
        return find_newer_bitcode_release(source).is_some();
    }
    parse_release(source.bytes(), "clang version ").is_some_and(|release| release > MAJOR)
        || memchr::memmem::rfind(source.bytes(), b"!{!\"rustc version ").is_some()
}

/// Adds to LLVM's `message` about `source`, if the cause may be syntax that has no translation.
pub(crate) fn explain_error(source: &Source, message: String) -> ReadError {
    let name = source.name();
    ReadError(match may_be_newer(source) {
        true => format!(
            "{message}\n{name} may be from LLVM {NEXT_MAJOR} or later, and irlog cannot translate this to LLVM {MAJOR}"
        ),
        false => message,
    })
}

/// The number after the last `label` in `text`.
fn parse_release(text: &[u8], label: &str) -> Option<u32> {
    let rest = &text[memchr::memmem::rfind(text, label.as_bytes())? + label.len()..];
    str::from_utf8(rest.split(|byte| !byte.is_ascii_digit()).next()?).ok()?.parse().ok()
}
