//! Matches the header of a fact file with the columns of its relation.

use crate::program::Column;

/// For each of `columns`, the index of its cell: by name if `header` is a permutation of their names, and otherwise in order.
/// Fails with a warning if it has to be in order although `header` has one of the names at another index.
pub(super) fn match_header(header: &[&str], columns: &[Column]) -> Result<Vec<usize>, String> {
    let names: Vec<&str> =
        header.iter().map(|cell| cell.trim().trim_matches('"')).take(columns.len()).collect();
    let find_cell = |(index, column): (usize, &Column)| {
        // Names may repeat, so a column's own index comes first. Case counts only if that finds the name.
        let candidates = || std::iter::once(index).chain(0..names.len()).filter(|&cell| cell < names.len());
        let exact = candidates().find(|&cell| names[cell] == column.name);
        exact.or_else(|| candidates().find(|&cell| names[cell].to_lowercase() == column.name.to_lowercase()))
    };
    let found: Vec<Option<usize>> = columns.iter().enumerate().map(find_cell).collect();
    if (0..columns.len()).all(|cell| found.contains(&Some(cell))) {
        return Ok(found.into_iter().flatten().collect());
    }
    match found
        .iter()
        .enumerate()
        .find_map(|(index, cell)| Some((index, cell.filter(|&cell| cell != index)?)))
    {
        None => Ok((0..columns.len()).collect()),
        Some((index, cell)) => Err(format!(
            "the header has `{}` as column {}, and the declaration as column {}; columns are read in order, because they \
             are matched by name only if the header has every declared name",
            columns[index].name,
            cell + 1,
            index + 1
        )),
    }
}
