//! Which functions a name that a user gives, as with `--function`, selects.
//!
//! The name is a symbol, with or without its `@` and quotes; `FILE:@symbol`, for the function of one module; or a demangled
//! name, with or without its parameters and generic arguments. It selects every function that it fits.

use irlog_llvm::{Module, quoted_name};

/// The symbols of the functions that `module` defines or declares, and that `requested` selects.
pub fn find_function_symbols(module: &Module, requested: &str) -> Vec<String> {
    let mut unnamed_count = 0..;
    let globals = module.globals().map(move |global| {
        let mut name = format!("{}:@", module.name());
        match global.name() {
            [] => name += &unnamed_count.next().unwrap_or(0).to_string(),
            symbol => quoted_name(symbol, &mut name),
        }
        (global, name)
    });
    globals
        .filter(move |(global, name)| {
            global.as_function().is_some()
                && (global.name() == requested.as_bytes() || is_named(name, requested))
        })
        .map(|(global, _)| String::from_utf8_lossy(global.name()).into())
        .collect()
}

/// Whether `requested` selects the function that prints as `name`. A file counts only if both of them have one.
pub(crate) fn is_named(name: &str, requested: &str) -> bool {
    let ((file, symbol), (requested_file, requested_symbol)) = (split_name(name), split_name(requested));
    file.zip(requested_file).is_none_or(|(file, requested_file)| file == requested_file)
        && (symbol == requested_symbol || is_demangled_name(symbol, requested_symbol))
}

/// Accepts the printed names that `functions` select, or all names if it is empty.
pub(crate) fn among(functions: &[String]) -> impl Fn(&str) -> bool {
    move |name| functions.is_empty() || functions.iter().any(|requested| is_named(name, requested))
}

/// A printed name without its file, its `@` and its quotes.
pub(crate) fn symbol_of(name: &str) -> &str {
    split_name(name).1
}

fn split_name(name: &str) -> (Option<&str>, &str) {
    let (file, symbol) = match name.strip_prefix('@') {
        Some(symbol) => (None, symbol),
        None => name.split_once(":@").map_or((None, name), |(file, symbol)| (Some(file), symbol)),
    };
    (file, symbol.trim_matches('"'))
}

fn is_demangled_name(symbol: &str, requested: &str) -> bool {
    let full = irlog_extract::demangle(symbol);
    let without_parameters = strip_parameters(&full);
    let without_generics = strip_generic_arguments(without_parameters);
    // The name of a C++ template starts with its return type.
    let without_return_type = without_generics.rsplit(' ').next().unwrap_or_default();
    let remove_spaces = |text: &str| text.replace(' ', "");
    full != symbol
        && [&full, without_parameters, &without_generics, without_return_type]
            .into_iter()
            .any(|candidate| remove_spaces(candidate) == remove_spaces(requested))
}

/// `name` up to its last parenthesised list, unless that is part of a path or of a generic argument.
fn strip_parameters(name: &str) -> &str {
    let Some(end) = name.rfind(')').filter(|&end| !name[end..].contains([':', '>'])) else { return name };
    let mut depth = 0;
    let start = name[..=end].rfind(|character| {
        depth += i32::from(character == ')') - i32::from(character == '(');
        depth == 0
    });
    &name[..start.unwrap_or(name.len())]
}

/// Both `Stack<int>::push` and Rust's `<Stack<u8>>::push::<u8>` give `Stack::push`. An operator keeps its angle brackets.
fn strip_generic_arguments(name: &str) -> String {
    let (path, operator) = name.split_at(name.rfind("::operator").unwrap_or(name.len()));
    let (mut stripped, mut depth) = (String::new(), 0);
    for character in path.strip_prefix('<').unwrap_or(path).replace("::<", "<").replace("->", "").chars() {
        match character {
            '<' => depth += 1,
            '>' => depth = (depth - 1).max(0),
            _ if depth == 0 => stripped.push(character),
            _ => {}
        }
    }
    stripped + operator
}

#[cfg(test)]
mod tests {
    use super::is_named;

    #[test]
    fn a_demangled_name_selects_with_or_without_its_details() {
        for (name, selecting, other) in [
            ("@_ZN2ns3getEil", ["ns::get(int, long)", "ns::get(int,long)", "ns::get"], "ns::get(int)"),
            ("@_ZNK5StackIiE3topEv", ["Stack<int>::top() const", "Stack<int>::top", "Stack::top"], "top"),
            ("@_Z5twiceIiET_S0_", ["int twice<int>(int)", "twice", "_Z5twiceIiET_S0_"], "int"),
            ("@_ZN3VecIiEltEi", ["Vec<int>::operator<(int)", "Vec::operator<", "@_ZN3VecIiEltEi"], "Vec"),
            ("@_RINvCs1_4pick3nthhE", ["pick::nth::<u8>", "pick::nth", "@pick::nth"], "pick::nth::<u16>"),
            (
                "@_RNvMCs1_4pickNtB2_5Stack4push",
                ["<pick::Stack>::push", "pick::Stack::push", "pick::Stack::push"],
                "push",
            ),
            ("a.c:@helper", ["helper", "@helper", "a.c:@helper"], "b.c:@helper"),
        ] {
            selecting.iter().for_each(|requested| assert!(is_named(name, requested), "{name} {requested}"));
            assert!(!is_named(name, other), "{name} {other}");
        }
    }
}
