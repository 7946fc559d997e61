//! Seeded damage to text. The tests of the command line use it too.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)(\w+|.) *").unwrap());

const ODD: &str = "0 1 -1 64 0.5 1e999 0x 7u 9223372036854775807 -9223372036854775808 18446744073709551616 _ nil null \
    \"\" \" \\ é \u{feff} \0 \u{1b} \t \n \r ( ) [ ] { } , ; . ! $ = :- /* inline magic eqrel count float unsigned";

/// `IRLOG_SEEDS` asks for another number.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("IRLOG_SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// One to three changes. Most put a word for a word or a number for a number, so that some results get past the parser.
pub fn mutated(text: &str, seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut tokens = Vec::from_iter(TOKEN.find_iter(text).map(|token| token.as_str()));
    let class = |token: &str| token.chars().next().map(|it| (it.is_alphabetic(), it.is_ascii_digit()));
    for _ in 0..random.usize(1..=3) {
        let [at, other] = [(); 2].map(|()| random.usize(..tokens.len()));
        let alike = Vec::from_iter(tokens.iter().copied().filter(|token| class(token) == class(tokens[at])));
        let odd = random.choice(Vec::from_iter(ODD.split(' '))).unwrap();
        match random.u8(..8) {
            0 => tokens[at] = "",
            1 => tokens[at] = odd,
            2 => tokens.insert(at, odd),
            3 => drop(tokens.splice(at..at, Vec::from_iter(tokens[other..].iter().copied().take(9)))),
            _ => tokens[at] = random.choice(alike).unwrap(),
        }
    }
    tokens.concat()
}
