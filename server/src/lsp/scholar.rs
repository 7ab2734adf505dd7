//! The thread that works out values and mediation plans, for the worlds that the author has open.
//!
//! A hover reads what is known. Where that is not enough, it leaves a question here and says that
//! more is coming.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use aem_engine::{Budget, Cancel, Report, Settings, SolvedGraph, Task};
use aem_ide::editor::Subject;
use aem_ide::{Analysis, Fingerprint, WorldFiles};
use aem_managers::advice::{Adviser, Appraisal, Source, Usages};
use aem_managers::drama::Survey;
use aem_managers::{Game, Rules};
use aem_semantics::{Atom, Side, World};
use itertools::Itertools;

use super::models::{Stamp, Trained};
use super::state::{Shared, State};
use super::{cast, plot};
use aem_managers::cast::Reviews;

/// A larger world's values are sampled.
const MAX_STATES: usize = 200_000;
/// In a world this small, what each fact of `:init` is worth is worked out before anyone asks.
const EAGER: (usize, usize) = (5_000, 60);
const MAX_QUESTIONS: usize = 200;
const MAX_ANSWERS: usize = 2_000;

pub(super) enum Answer {
    Position(Box<Appraisal>),
    /// The verdicts and the value of the world without a fact.
    Without(Box<Report>, Option<(f64, Source)>),
    Reviews(Reviews),
    /// With no manager, and with `drama`.
    Surveys(Box<[Survey; 2]>),
    /// The best intervention, in words.
    Intervention(String),
    Failed,
}

pub(super) struct Study {
    pub(super) adviser: Arc<Adviser>,
    pub(super) value: f64,
    pub(super) usages: Usages,
    pub(super) trained: Option<(Stamp, Arc<Trained>)>,
    answers: HashMap<Subject, Arc<Answer>>,
}

/// With no subject, the study itself.
type Question = (Fingerprint, Option<Subject>);

#[derive(Default)]
pub(super) struct Studies {
    /// `None` where a bug stopped it.
    done: HashMap<Fingerprint, Option<Study>>,
    questions: VecDeque<Question>,
    current: Option<(Fingerprint, Cancel)>,
    /// The open worlds as they are now.
    wanted: Vec<(WorldFiles, Fingerprint)>,
    /// For each world, its last two different versions with their values.
    history: HashMap<WorldFiles, Vec<(Fingerprint, f64)>>,
    /// Grows whenever there is more to show.
    pub(super) version: usize,
}

impl Studies {
    pub(super) fn get(&self, fingerprint: Fingerprint) -> Option<&Study> {
        self.done.get(&fingerprint)?.as_ref()
    }

    /// Only where there is a game, and so a value: not for an `:htn`.
    pub(super) fn of_game(&self, fingerprint: Fingerprint) -> Option<&Study> {
        self.get(fingerprint).filter(|it| it.adviser.game.task.source.formalism().wins_by_state())
    }

    pub(super) fn get_mut(&mut self, fingerprint: Fingerprint) -> Option<&mut Study> {
        self.done.get_mut(&fingerprint)?.as_mut()
    }

    /// The answer if there is one yet. If not, it is the next to be worked out.
    pub(super) fn ask(
        &mut self,
        fingerprint: Fingerprint,
        subject: &Subject,
    ) -> Option<Arc<Answer>> {
        let study = self.get(fingerprint)?;
        if let (Subject::Position(state, side), Source::Exact) = (subject, study.adviser.source()) {
            return Some(Arc::new(appraise(&study.adviser, state, *side)));
        }
        // One set of stories answers for every plot point.
        let subject =
            if let Subject::PlotPoint(_) = subject { &Subject::PlotPoint(0) } else { subject };
        let known = study.answers.get(subject).cloned();
        let question = (fingerprint, Some(subject.clone()));
        if known.is_none() {
            self.questions.retain(|other| *other != question);
            self.questions.push_front(question);
            self.questions.truncate(MAX_QUESTIONS);
        }
        known
    }

    /// Done whenever a value becomes visible: the next edit may come before anything else runs.
    fn record_values(&mut self) {
        for &(world, fingerprint) in &self.wanted {
            if let Some(Some(study)) = self.done.get(&fingerprint) {
                let history = self.history.entry(world).or_default();
                history.retain(|(known, _)| *known != fingerprint);
                history.drain(..history.len().saturating_sub(1));
                history.push((fingerprint, study.value));
            }
        }
    }

    /// The value before the last edit that changed the world's meaning.
    pub(super) fn previous_value(&self, world: WorldFiles, now: Fingerprint) -> Option<f64> {
        self.history
            .get(&world)?
            .iter()
            .rfind(|(fingerprint, _)| *fingerprint != now)
            .map(|it| it.1)
    }
}

impl State {
    /// Keeps the studies of the open worlds, and asks for those that are missing.
    pub(super) fn plan_studies(&self) {
        let open = self.open.keys().filter_map(|path| self.workspace.file_id(path));
        let worlds = open.flat_map(|file| self.editor().layout.worlds_of(file).take(5)).unique();
        let wanted: Vec<_> =
            worlds.filter_map(|world| Some((world, self.workspace.fingerprint(world)?))).collect();
        let is_wanted = |fingerprint: &Fingerprint| wanted.iter().any(|it| it.1 == *fingerprint);
        let studies = &mut *self.studies.borrow_mut();
        studies.done.retain(|fingerprint, _| is_wanted(fingerprint));
        studies.questions.retain(|(fingerprint, _)| is_wanted(fingerprint));
        studies
            .current
            .iter()
            .filter(|(it, _)| !is_wanted(it))
            .for_each(|(_, cancel)| cancel.cancel());
        for &(_, fingerprint) in &wanted {
            let is_ready = self
                .analyses
                .get(fingerprint)
                .is_some_and(|it| it.is_final() && it.grounded().is_some());
            let is_asked = studies.questions.contains(&(fingerprint, None))
                || studies.current.as_ref().is_some_and(|it| it.0 == fingerprint);
            if is_ready && !is_asked && !studies.done.contains_key(&fingerprint) {
                studies.questions.push_front((fingerprint, None));
            }
        }
        studies.wanted = wanted;
        studies.record_values();
    }
}

pub(super) fn run(shared: &Shared) {
    loop {
        let mut state = shared.state.lock();
        let Some((fingerprint, subject)) = state.studies.get_mut().questions.pop_front() else {
            shared.wake_scholar.wait(&mut state);
            continue;
        };
        let (analysis, cancel) = (state.analyses.get(fingerprint), Cancel::default());
        let studies = state.studies.get_mut();
        studies.current = Some((fingerprint, cancel.clone()));
        let adviser = studies.get(fingerprint).map(|study| study.adviser.clone());
        // A hover may have asked again while this was being worked out.
        let is_known = subject
            .as_ref()
            .zip(studies.get(fingerprint))
            .is_some_and(|(subject, study)| study.answers.contains_key(subject));
        let adviser = adviser.filter(|_| !is_known);
        drop(state);

        let study = subject.is_none().then(|| {
            catch_unwind(AssertUnwindSafe(|| study(analysis.as_deref()?, &cancel))).ok().flatten()
        });
        let answer = subject.zip(adviser).map(|(subject, adviser)| {
            let answer = catch_unwind(AssertUnwindSafe(|| answer(&adviser, &subject, &cancel)));
            (subject, Arc::new(answer.ok().flatten().unwrap_or(Answer::Failed)))
        });
        shared.announce(|state| {
            let studies = state.studies.get_mut();
            studies.current = None;
            if cancel.is_cancelled() {
                return;
            }
            studies.version += usize::from(!matches!(answer, Some((Subject::InitFact(_), _))));
            if let Some(study) = study {
                let facts = study.iter().flat_map(|study| facts_to_weigh(&study.adviser.game));
                studies
                    .questions
                    .extend(facts.map(|fact| (fingerprint, Some(Subject::InitFact(fact.clone())))));
                studies.done.insert(fingerprint, study);
                studies.record_values();
            } else if let Some(study) = studies.get_mut(fingerprint) {
                if study.answers.len() > MAX_ANSWERS {
                    study.answers.clear();
                }
                study.answers.extend(answer);
            }
        });
    }
}

fn facts_to_weigh(game: &Game) -> &[Atom] {
    let init = &game.task.source.init;
    if game.solved_graph().is_some_and(|it| it.state_count() <= EAGER.0) && init.len() <= EAGER.1 {
        init
    } else {
        &[]
    }
}

fn game(task: &Arc<Task>, report: &Report, cancel: &Cancel) -> Game {
    match SolvedGraph::new(task, MAX_STATES, &mut Budget::new(0.2, cancel.clone())) {
        // An `:htn` has no goal state, which would make every state a dead-end.
        Ok(graph) if task.source.formalism().wins_by_state() => {
            Game::charted(task.clone(), Rules::default(), graph)
        }
        _ => Game::described(task.clone(), Rules::default(), report),
    }
}

fn study(analysis: &Analysis, cancel: &Cancel) -> Option<Study> {
    let Analysis::Grounded { task, report, .. } = analysis else { return None };
    let game = game(task, report, cancel);
    let adviser = Arc::new((!cancel.is_cancelled()).then(|| Adviser::new(game))?);
    Some(Study {
        value: adviser.value(&adviser.game.start(), Side::Player),
        usages: adviser.usages(),
        adviser,
        trained: None,
        answers: HashMap::new(),
    })
}

fn appraise(adviser: &Adviser, state: &aem_engine::State, to_move: Side) -> Answer {
    Answer::Position(adviser.appraise(&adviser.game.position(state.clone()), to_move).into())
}

fn answer(adviser: &Adviser, subject: &Subject, cancel: &Cancel) -> Option<Answer> {
    let fact = match subject {
        Subject::Position(state, side) => return Some(appraise(adviser, state, *side)),
        Subject::InitFact(fact) => fact,
        Subject::Action(_) => return None,
        Subject::PlotPoint(_) => {
            return Some(Answer::Surveys(plot::surveys(&adviser.game, cancel)?.into()));
        }
        Subject::Role(_) => return cast::reviews(&adviser.game, cancel).map(Answer::Reviews),
        Subject::Story(moves) => {
            return plot::best_intervention(&adviser.game, moves).map(Answer::Intervention);
        }
    };
    let mut world = World::clone(&adviser.game.task.source);
    world.init.retain(|other| other != fact);
    let task = Arc::new(aem_engine::ground(&Arc::new(world), 1.0, &|| {}).ok()?);
    let settings = Settings { effort: 0.3, ..Settings::default() };
    let report = aem_engine::analyse(&task, settings, cancel.clone())?;
    let value = report.goal.plan().map(|_| {
        let adviser = Adviser::new(game(&task, &report, cancel));
        (adviser.value(&adviser.game.start(), Side::Player), adviser.source())
    });
    Some(Answer::Without(report.into(), value))
}
