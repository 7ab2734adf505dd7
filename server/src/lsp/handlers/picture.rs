//! A picture of a world, as `aem explore` would draw it.

use aem_engine::chart::MAX_FEATS;
use aem_evaluate::{Answer, Question};
use aem_ide::{Fingerprint, WorldFiles};
use aem_language::{Geography, Narrator};
use aem_semantics::wording::Wording;
use anyhow::{Context as _, bail, ensure};

use super::Context;
use crate::lsp::studies::Lookup;
use crate::render::{picture, plot, puzzles};

const NOT_ANALYSED: &str = "this world cannot be analysed: see its findings";

/// As SVG. `None` while it is being worked out.
pub(crate) fn svg(cx: &mut Context<'_>, world: WorldFiles) -> anyhow::Result<Option<String>> {
    let version = cx.editor.workspace.fingerprint(world).context(NOT_ANALYSED)?;
    if let Some((drawn, svg)) = &cx.studies.last_picture
        && *drawn == version
    {
        return Ok(Some(svg.clone()));
    }
    let Some(dot) = dot(cx, version)? else { return Ok(None) };
    let svg = picture::svg(&dot)?;
    cx.studies.last_picture = Some((version, svg.clone()));
    Ok(Some(svg))
}

fn dot(cx: &mut Context<'_>, version: Fingerprint) -> anyhow::Result<Option<String>> {
    let analysis = cx.editor.analyses.get(version).filter(|it| it.is_final());
    let Some(analysis) = analysis else { return Ok(None) };
    let (task, report) = analysis.grounded().context(NOT_ANALYSED)?;
    ensure!(task.source.formalism().wins_by_state(), "a problem with an `:htn` has no picture");
    if !task.world.drama.points.is_empty() {
        return plot::dot(&task.world.drama, report).map(Some);
    }

    ensure!(!cx.studies.has_failed(version), NOT_ANALYSED);
    let Some(study) = cx.studies.get(version) else { return Ok(None) };
    let game = study.game().clone();
    if let Some(states) = picture::dot(&game) {
        return Ok(Some(states));
    }

    let answer = match cx.studies.ask(version, Question::PuzzleChart) {
        Lookup::Known(answer) => answer,
        Lookup::Pending => return Ok(None),
        Lookup::Unanswerable => bail!(NOT_ANALYSED),
    };
    let Answer::PuzzleChart(Some(chart)) = &*answer else {
        bail!("this world has more than {MAX_FEATS} puzzles, too many to draw");
    };
    let narrator = Narrator::new(Geography::new(&game.task), Wording::default());
    Ok(Some(puzzles::dot(&task.source, chart, &narrator)))
}
