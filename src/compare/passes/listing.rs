//! The functions of a module as text in which names do not count.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use rustc_hash::{FxHashMap, FxHashSet};
use similar::{Algorithm, ChangeTag};

use crate::Module;

const NAME: &str = r#"(?:"[^"]*"|[-\w$.]+)"#;

macro_rules! pattern {
    ($name:ident = $($text:tt)*) => {
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!($($text)*)).expect("it is valid"));
    };
}

pattern!(FUNCTION = r"(?ms)^define [^@\n]*@({NAME})\(.*?^\}}$");
pattern!(GROUP = r"(?m)^attributes (#\d+) = \{{ (.*) \}}$");
pattern!(TYPE = r"(?m)^(%{NAME}) = type ");
pattern!(LABEL = r"(?m)^({NAME}):.*$");
// What is numbered through the whole module, and debug info.
pattern!(NUMBERED = r"(?m)^ +#dbg_.*\n|,? !(?:dbg|DIAssignID) !\d+| !\d+|#\d+");
pattern!(LOCAL = r"%{NAME}");

#[derive(Default)]
pub(super) struct Listing {
    /// As LLVM prints them, without debug info and the numbers of metadata.
    lines: Vec<String>,
    /// The same with `%_` for each local.
    nameless: Vec<String>,
    /// For each local in turn, how many others had been seen before its first mention.
    shape: Vec<usize>,
}

/// By the name of each function, as it is printed without its `@` and its quotes. One that a pass has made from one of
/// the `originals` is listed with that.
pub(super) fn functions(
    module: &Module,
    originals: Option<&BTreeMap<String, Listing>>,
) -> BTreeMap<String, Listing> {
    let text = String::from_utf8_lossy(&module.text()).into_owned();
    let groups: FxHashMap<&str, &str> = GROUP.captures_iter(&text).map(|it| it.extract().1.into()).collect();
    let types: FxHashSet<&str> = TYPE.captures_iter(&text).map(|it| it.extract::<1>().1[0]).collect();
    let mut found: Vec<(&str, &str)> = FUNCTION
        .captures_iter(&text)
        .map(|it| it.extract())
        .map(|(all, [name])| (name.trim_matches('"'), all))
        .collect();
    found.sort_unstable();
    let mut all: BTreeMap<String, Listing> = BTreeMap::new();
    for (name, body) in found {
        let listing = all.entry(originals.map_or(name, |known| origin(name, known)).into()).or_default();
        let body =
            NUMBERED.replace_all(body, |it: &Captures<'_>| groups.get(&it[0]).copied().unwrap_or_default());
        let mut seen: FxHashMap<String, usize> = FxHashMap::default();
        for line in LABEL.replace_all(&body, "%$1:").lines().filter(|line| !line.is_empty()) {
            let hide = |local: &Captures<'_>| {
                if types.contains(&local[0]) {
                    return local[0].to_owned();
                }
                let count = seen.len();
                listing.shape.push(*seen.entry(local[0].into()).or_insert(count));
                "%_".into()
            };
            listing.nameless.push(LOCAL.replace_all(line, hide).into_owned());
            listing.lines.push(line.into());
        }
    }
    all
}

/// The longest of the `known` names that `name` is, or extends after a dot.
pub(super) fn origin<'n>(name: &'n str, known: &BTreeMap<String, Listing>) -> &'n str {
    let mut stems = std::iter::successors(Some(name), |stem| Some(stem.rsplit_once('.')?.0));
    stems.find(|stem| known.contains_key(*stem)).unwrap_or(name)
}

impl Listing {
    pub fn is_like(&self, other: &Self) -> bool {
        (&self.nameless, &self.shape) == (&other.nameless, &other.shape)
    }

    pub fn matches<'l>(&'l self, pattern: &'l Regex) -> impl Iterator<Item = &'l str> {
        self.nameless.iter().flat_map(|line| pattern.find_iter(line)).map(|it| it.as_str())
    }

    /// The lines that only this has after `-`, and those that only `other` has after `+`, among two of its own.
    pub fn difference(&self, other: &Self) -> Vec<String> {
        // They may differ only in which value goes where.
        let [old, new] =
            [self, other].map(|it| if self.nameless == other.nameless { &it.lines } else { &it.nameless });
        let mut lines = Vec::new();
        for hunk in similar::group_diff_ops(similar::capture_diff_slices(Algorithm::Patience, old, new), 2) {
            lines.extend((!lines.is_empty()).then(|| "...".to_owned()));
            lines.extend(hunk.iter().flat_map(|it| it.iter_changes(&self.lines, &other.lines)).map(
                |change| match (change.tag(), change.new_index()) {
                    (ChangeTag::Equal, Some(at)) => format!(" {}", other.lines[at]),
                    (ChangeTag::Insert, _) => format!("+{}", change.value()),
                    _ => format!("-{}", change.value()),
                },
            ));
        }
        lines
    }
}
