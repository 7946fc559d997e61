//! Bounds the size of the key relations from their rules alone.
//!
//! A key rule maps each row of its source to at most one tuple. If the source is a key relation too, the two maps compose.
//! So a key relation is contained in a union of images of baseline relations, one for each distinct composed map, and it is
//! enough to count those maps.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::heap::Word;
use crate::program::{Atom, Program, RelationId, Role, Term};

/// The most images of one baseline relation, over all key relations.
const MAX_PROJECTIONS: usize = 8;

/// The same for the single row of a call's constants or of a goal.
const MAX_SINGLE_ROW_PROJECTIONS: usize = 64;

/// A key rule without its tests. With no `source`, the head is constant.
pub(super) struct Projection {
    pub head: Atom,
    pub source: Option<Atom>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Origin {
    Relation(RelationId),
    /// The constants of the projection with this index.
    Constants(usize),
}

/// One column of an image, as a function of the origin's row.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Expression {
    Column(usize),
    Constant(Word),
    /// Identified by the number of its image and its term, so a cycle that computes keys exceeds the budget.
    Computed(usize, Term),
}

/// The key relations that do not fit the budget. `is_key_relation` tells them from the relations of the baseline.
pub(super) fn find_excess(
    program: &Program,
    projections: &[Projection],
    is_key_relation: impl Fn(RelationId) -> bool,
) -> Vec<RelationId> {
    let (mut pending, mut readers) = (VecDeque::new(), FxHashMap::<RelationId, Vec<&Projection>>::default());
    for (index, projection) in projections.iter().enumerate() {
        match &projection.source {
            None => pending.push_back((projection, Origin::Constants(index), Vec::new())),
            Some(source) if is_key_relation(source.relation) => {
                readers.entry(source.relation).or_default().push(projection)
            }
            Some(source) => {
                let row = (0..source.terms.len()).map(Expression::Column).collect();
                pending.push_back((projection, Origin::Relation(source.relation), row));
            }
        }
    }
    let (mut images, mut image_counts) = (FxHashSet::default(), FxHashMap::<Origin, usize>::default());
    let mut excess = Vec::new();
    // Breadth first, so that the calls nearest to the origin get its budget.
    while let Some((Projection { head, source }, origin, row)) = pending.pop_front() {
        let find_column = |term: Term| source.as_ref()?.terms.iter().position(|&other| other == term);
        let map_term = |&term: &Term| match term {
            Term::Constant(word) => Expression::Constant(word),
            _ => find_column(term).map_or(Expression::Computed(images.len(), term), |column| row[column]),
        };
        let image: Vec<Expression> = head.terms.iter().map(map_term).collect();
        if !images.insert((head.relation, origin, image.clone())) {
            continue;
        }
        let image_count = image_counts.entry(origin).or_default();
        *image_count += 1;
        let limit = match origin {
            Origin::Relation(relation) if program.relation(relation).role != Role::Question => {
                MAX_PROJECTIONS
            }
            _ => MAX_SINGLE_ROW_PROJECTIONS,
        };
        if *image_count > limit {
            excess.push(head.relation);
        } else {
            let readers = readers.get(&head.relation).into_iter().flatten();
            pending.extend(readers.map(|&reader| (reader, origin, image.clone())));
        }
    }
    excess
}
