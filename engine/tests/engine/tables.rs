//! A table against a plain set, with searches between all kinds of insertion.

use std::collections::HashSet;

use irlog_engine::{Table, Word};

/// The value ranges select each representation of a large table: a bitmap, runs of bits, and the hash set alone.
#[test]
fn a_row_is_found_as_soon_as_it_is_inserted() {
    let mut random = fastrand::Rng::with_seed(0);
    for (arity, value_count) in [(1, 20_000), (2, 200), (2, 1 << 20), (2, 1 << 40), (3, 50)] {
        for methods in [0..1, 1..2, 2..3, 0..3] {
            let (mut table, mut expected) = (Table::new(arity), HashSet::new());
            while expected.len() < 10_000 {
                let row: Vec<Word> = (0..arity).map(|_| random.u64(..value_count)).collect();
                let is_new = expected.insert(row.clone());
                assert_eq!(
                    table.contains(&row),
                    !is_new,
                    "{row:?} before insertion, in {} rows",
                    table.len()
                );
                match random.u8(methods.clone()) {
                    0 if is_new => table.push_distinct(&row),
                    1 => table.insert_all(&row.repeat(2), 2),
                    _ => table.insert(&row),
                }
                assert!(table.contains(&row), "{row:?} after insertion, in {} rows", table.len());
                assert_eq!(table.len(), expected.len());
            }
            assert!(expected.iter().all(|row| table.contains(row)));
            table.clear();
            assert!(!expected.iter().any(|row| table.contains(row)));
        }
    }
}
