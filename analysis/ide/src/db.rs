//! The salsa queries, from text to ground task.
//!
//! Three results stop an edit from spreading: a domain's signature and the lifted world, which have no
//! spans, and the part of that world that a search reads, which has no prose. Each action is a tracked
//! struct of its own, compared by its text alone.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use aem_engine::task::searched_part;
use aem_engine::{Task, TooLarge};
use aem_semantics::link::{self, Linked, Sources};
use aem_semantics::lower::{self, Declarations, Domain, PlanSource, Problem, Story};
use aem_semantics::{DocumentKind, Name, Signature, World};
use aem_syntax::{GreenNode, List, TextSize};
use salsa::{Database, EventKind};
use xxhash_rust::xxh3::Xxh3Default;

use crate::source::{FileList, SourceFile};

#[salsa::db]
#[derive(Clone)]
pub(crate) struct RootDatabase {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Database for RootDatabase {}

impl Default for RootDatabase {
    fn default() -> Self {
        Self::new(salsa::Storage::default())
    }
}

impl RootDatabase {
    fn new(storage: salsa::Storage<Self>) -> Self {
        let db = Self { storage };
        FileList::new(&db, BTreeMap::new());
        db
    }

    pub(crate) fn observed(log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let observe = move |event: salsa::Event| {
            let (key, prefix) = match event.kind {
                EventKind::WillExecute { database_key } => (database_key, ""),
                EventKind::DidValidateMemoizedValue { database_key } => (database_key, "kept "),
                _ => return,
            };
            let described = format!("{prefix}{key:?}");
            log(described.split('(').next().unwrap_or_default());
        };
        Self::new(salsa::Storage::new(Some(Box::new(observe))))
    }
}

#[salsa::tracked]
struct Item<'db> {
    #[returns(copy)]
    file: SourceFile,
    name: Option<Name>,
    #[tracked]
    green: GreenNode,
}

/// The files of a world, or a domain by itself.
#[salsa::interned]
pub(crate) struct WorldKey<'db> {
    #[returns(copy)]
    pub(crate) domain: SourceFile,
    #[returns(copy)]
    pub(crate) problem: Option<SourceFile>,
    #[returns(copy)]
    pub(crate) story: Option<SourceFile>,
}

impl<'db> WorldKey<'db> {
    pub(crate) fn files(self, db: &'db dyn Database) -> impl Iterator<Item = SourceFile> {
        [Some(self.domain(db)), self.problem(db), self.story(db)].into_iter().flatten()
    }

    /// Whether the parser had to repair one of the files.
    pub(crate) fn is_damaged(self, db: &'db dyn Database) -> bool {
        self.files(db).any(|file| !file.parse(db).errors.is_empty())
    }
}

#[salsa::tracked]
fn declarations(db: &dyn Database, file: SourceFile) -> Declarations {
    let document = file.document(db, DocumentKind::Domain);
    document.map(|it| lower::declarations(file.id(db), &it)).unwrap_or_default()
}

#[salsa::tracked]
fn signature(db: &dyn Database, file: SourceFile) -> Signature {
    declarations(db, file).signature.clone()
}

#[salsa::tracked]
fn check_item<'db>(db: &'db dyn Database, item: Item<'db>) -> lower::Item {
    let file = item.file(db);
    lower::item(file.id(db), &List::new(item.green(db).clone()), signature(db, file))
}

#[salsa::tracked]
pub(crate) fn domain(db: &dyn Database, file: SourceFile) -> Domain {
    let lists = file.document(db, DocumentKind::Domain).into_iter().flat_map(|it| it.items());
    let items = lists.map(|list| -> (TextSize, &lower::Item) {
        let name = list.items().nth(1).and_then(|it| it.as_name().map(|word| word.name()));
        (list.range().start(), check_item(db, Item::new(db, file, name, list.green())))
    });
    Domain::assemble(file.id(db), declarations(db, file), items)
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn problem<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Problem> {
    let file = key.problem(db)?;
    Some(lower::problem(
        file.id(db),
        &file.document(db, DocumentKind::Problem)?,
        signature(db, key.domain(db)),
    ))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn story<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Story> {
    let file = key.story(db)?;
    Some(lower::story(
        file.id(db),
        &file.document(db, DocumentKind::Story)?,
        signature(db, key.domain(db)),
    ))
}

#[salsa::tracked]
pub(crate) fn plan(db: &dyn Database, file: SourceFile) -> PlanSource {
    lower::plan(file.id(db), &file.parse(db).root())
}

#[salsa::tracked(no_eq)]
pub(crate) fn linked<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Linked {
    let Some(domain_document) = key.domain(db).document(db, DocumentKind::Domain) else {
        return Linked::default();
    };
    link::link(&Sources {
        domain: (domain(db, key.domain(db)), domain_document),
        problem: problem(db, key)
            .zip(key.problem(db).and_then(|file| file.document(db, DocumentKind::Problem))),
        story: story(db, key),
        is_damaged: key.is_damaged(db),
    })
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn lifted<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Arc<World>> {
    linked(db, key).world.clone()
}

/// The lifted world, less what no search reads.
#[salsa::tracked(returns(as_ref))]
fn searched<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Arc<World>> {
    let world = lifted(db, key)?;
    let drama = searched_part(&world.drama);
    if drama == world.drama {
        return Some(world.clone());
    }
    Some(Arc::new(World { drama, ..World::clone(world) }))
}

#[salsa::tracked(returns(copy))]
pub(crate) fn searched_hash<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<u128> {
    searched(db, key).map(hash)
}

#[salsa::tracked(returns(copy))]
pub(crate) fn drama_hash<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<u128> {
    lifted(db, key).map(|world| hash(&world.drama))
}

fn hash(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

#[salsa::tracked(no_eq, returns(clone))]
pub(crate) fn ground<'db>(
    db: &'db dyn Database,
    key: WorldKey<'db>,
    effort_bits: u64,
) -> Option<Result<Arc<Task>, TooLarge>> {
    let poll = || db.unwind_if_revision_cancelled();
    Some(aem_engine::ground(searched(db, key)?, f64::from_bits(effort_bits), &poll).map(Arc::new))
}
