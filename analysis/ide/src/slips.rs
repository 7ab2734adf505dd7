//! What lowering and linking found in a world, less what only follows from a syntax error.

use aem_diagnostics::Diagnostic;
use salsa::Database;

use crate::db::{self, WorldKey};
use crate::source::SourceFile;

/// Those that the domain has by itself, which one of its worlds is enough to report.
#[salsa::tracked(returns(deref))]
pub(crate) fn domain_slips<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Vec<Diagnostic> {
    let domain = key.domain(db);
    if domain.template_mark(db).is_some() {
        return Vec::new();
    }
    without_echoes(db, key, db::domain(db, domain).notes.diagnostics.clone())
}

/// Those of the problem, of the story, and of all the files together.
#[salsa::tracked(returns(deref))]
pub(crate) fn world_slips<'db>(db: &'db dyn Database, key: WorldKey<'db>) -> Vec<Diagnostic> {
    let is_template = |file: SourceFile| file.template_mark(db).is_some();
    let problem = key.problem(db).zip(db::problem(db, key).map(|it| &it.notes));
    let story = key.story(db).zip(db::story(db, key).map(|it| &it.notes));
    let mut found = Vec::new();
    for (file, notes) in problem.into_iter().chain(story) {
        if !is_template(file) {
            found.extend_from_slice(&notes.diagnostics);
        }
    }
    if !key.files(db).any(|file| file.is_cut_short(db) || is_template(file)) {
        found.extend_from_slice(&db::linked(db, key).diagnostics);
    }
    without_echoes(db, key, found)
}

fn without_echoes<'db>(
    db: &'db dyn Database,
    key: WorldKey<'db>,
    mut found: Vec<Diagnostic>,
) -> Vec<Diagnostic> {
    if !key.is_damaged(db) {
        return found;
    }
    for file in key.files(db) {
        let id = file.id(db);
        if file.ends_early(db) {
            // What another file seems to lack may be in the part of this one that is missing.
            found.retain(|it| it.span.file == id);
        }
        found.retain(|it| it.span.file != id || !file.echoes_syntax_error(db, it));
    }
    for fix in found.iter_mut().flat_map(|diagnostic| &mut diagnostic.fixes) {
        fix.is_safe = false;
    }
    found
}
