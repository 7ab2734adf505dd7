//! The salsa queries, from text to ground task.
//!
//! Two results have no spans, and so stop an edit from spreading: a domain's signature, and the
//! lifted world. Each action is a tracked struct of its own, compared by its text alone.

use std::hash::Hash;
use std::sync::Arc;

use aem_diagnostics::FileId;
use aem_engine::{Task, TooLarge};
use aem_semantics::link::{self, Linked, Sources};
use aem_semantics::lower::{self, Declarations, Domain, PlanSource, Problem, Story};
use aem_semantics::{Document, DocumentKind, Header, Name, Signature, World};
use aem_syntax::{GreenNode, List, Parse, TextSize};
use line_index::LineIndex;
use salsa::Database;
use xxhash_rust::xxh3::Xxh3Default;

use crate::{index_lines, with_line_feeds};

#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct RootDatabase {
    storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Database for RootDatabase {}

impl RootDatabase {
    /// Calls `log` with the name of each query that runs.
    pub(crate) fn observed(log: impl Fn(&str) + Send + Sync + 'static) -> Self {
        let observe = move |event: salsa::Event| {
            if let salsa::EventKind::WillExecute { database_key } = event.kind {
                let described = format!("{database_key:?}");
                log(described.split('(').next().unwrap_or_default());
            }
        };
        Self { storage: salsa::Storage::new(Some(Box::new(observe))) }
    }
}

#[salsa::input]
pub(crate) struct SourceFile {
    #[returns(copy)]
    pub(crate) id: FileId,
    #[returns(copy)]
    pub(crate) has_plan_name: bool,
    #[returns(deref)]
    pub(crate) text: String,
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
    domain: SourceFile,
    #[returns(copy)]
    problem: Option<SourceFile>,
    #[returns(copy)]
    story: Option<SourceFile>,
}

#[salsa::tracked]
pub(crate) fn parse(db: &dyn Database, file: SourceFile) -> Parse {
    let parse = if file.has_plan_name(db) { aem_syntax::parse_plan } else { aem_syntax::parse };
    parse(&with_line_feeds(file.text(db)))
}

#[salsa::tracked]
pub(crate) fn lines(db: &dyn Database, file: SourceFile) -> LineIndex {
    index_lines(file.text(db))
}

pub(crate) fn documents(db: &dyn Database, file: SourceFile) -> Vec<Document> {
    Document::all(&parse(db, file).root())
}

pub(crate) fn document(
    db: &dyn Database,
    file: SourceFile,
    kind: DocumentKind,
) -> Option<Document> {
    documents(db, file).into_iter().find(|document| document.kind == kind)
}

#[salsa::tracked(returns(deref))]
pub(crate) fn headers(db: &dyn Database, file: SourceFile) -> Vec<Header> {
    Header::all(&parse(db, file).root(), file.has_plan_name(db))
}

#[salsa::tracked]
fn declarations(db: &dyn Database, file: SourceFile) -> Declarations {
    let document = document(db, file, DocumentKind::Domain);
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
    let lists = document(db, file, DocumentKind::Domain).into_iter().flat_map(|it| it.items());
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
        &document(db, file, DocumentKind::Problem)?,
        signature(db, key.domain(db)),
    ))
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn story<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Story> {
    let file = key.story(db)?;
    Some(lower::story(
        file.id(db),
        &document(db, file, DocumentKind::Story)?,
        signature(db, key.domain(db)),
    ))
}

#[salsa::tracked]
pub(crate) fn plan(db: &dyn Database, file: SourceFile) -> PlanSource {
    lower::plan(file.id(db), &parse(db, file).root())
}

#[salsa::tracked(no_eq)]
pub(crate) fn linked<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Linked {
    let Some(domain_document) = document(db, key.domain(db), DocumentKind::Domain) else {
        return Linked::default();
    };
    let mut files = [Some(key.domain(db)), key.problem(db), key.story(db)].into_iter().flatten();
    link::link(&Sources {
        domain: (domain(db, key.domain(db)), domain_document),
        problem: problem(db, key)
            .zip(key.problem(db).and_then(|file| document(db, file, DocumentKind::Problem))),
        story: story(db, key),
        is_damaged: files.any(|file| !parse(db, file).errors.is_empty()),
    })
}

#[salsa::tracked(returns(as_ref))]
pub(crate) fn lifted<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<Arc<World>> {
    linked(db, key).world.clone()
}

#[salsa::tracked(returns(copy))]
pub(crate) fn world_hash<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Option<u128> {
    let mut hasher = Xxh3Default::new();
    lifted(db, key)?.hash(&mut hasher);
    Some(hasher.digest128())
}

#[salsa::tracked(no_eq, returns(clone))]
pub(crate) fn ground<'db>(
    db: &'db dyn Database,
    key: WorldKey<'db>,
    effort_bits: u64,
) -> Option<Result<Arc<Task>, TooLarge>> {
    let poll = || db.unwind_if_revision_cancelled();
    Some(aem_engine::ground(lifted(db, key)?, f64::from_bits(effort_bits), &poll).map(Arc::new))
}
