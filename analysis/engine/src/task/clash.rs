//! Moves that update one fluent in more than one way.

use aem_semantics::{Atom, ObjectId, SchemaId};
use smallvec::SmallVec;

use super::Condition;

/// A move's updates of one fluent, where they are not all of one kind.
#[derive(Clone, Debug)]
pub(crate) struct CompetingUpdates {
    pub(crate) schema: SchemaId,
    pub(crate) arguments: SmallVec<[ObjectId; 4]>,
    pub(crate) fluent: Atom,
    /// For each update, a number for its kind, and when it is made.
    pub(crate) rivals: Vec<(usize, Condition)>,
}

/// Where a move could be made, but that two such rivals would both fire.
#[derive(Clone, Debug)]
pub(crate) struct Clash {
    pub(crate) schema: SchemaId,
    pub(crate) arguments: SmallVec<[ObjectId; 4]>,
    pub(crate) fluent: Atom,
    pub(crate) when: Condition,
}
