//! All that an author can ask of one version of a world: its values, and what would happen if.
//!
//! Making a [`Study`] and answering a [`Question`] may both take a while. Listing states, analysing a
//! variant and sampling stories stop when they are cancelled, and the rest is bounded.
//! The work is a share of the world's own budget, so raising that buys better answers here too.

use std::sync::{Arc, OnceLock};

use aem_engine::chart::{self, Chart};
use aem_engine::report::{DeadEnds, Goal};
use aem_engine::{ActionId, Budget, Cancel, Move, Report, Settings, State, Task};
use aem_game::plot::Intervention;
use aem_game::{
    Decision, Event, Game, HorizonMode, PlayerKind, Playthrough, Position, Reason, ReplyEvent,
    Scoring, Terms, random_stream,
};
use aem_managers::model::{Model, Predictor};
use aem_managers::{Kind, Options, registry};
use aem_semantics::{Atom, Side, World};

use crate::arena::{Match, Record};
use crate::{Appraisal, PlotStatistics, RoleStatistics, Source, Usages, Value, Valuer};

/// A larger world's values are sampled.
const MAX_STATES: usize = 200_000;
const SHARE_FOR_LISTING: f64 = 0.2;
const SHARE_FOR_A_VARIANT: f64 = 0.3;
/// In a world this small, what each fact of `:init` is worth can be worked out before anyone asks.
const FEW_STATES: usize = 5_000;
const FEW_FACTS: usize = 60;

const UNMANAGED_STORIES: usize = 2000;
const MANAGED_STORIES: usize = 40;
/// For each decision in those.
const QUICK_SIMULATIONS: usize = 200;
const STORIES_WITH_ROLES: usize = 500;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    ValueOfStart,
    Usages,
    /// A state, and the side to move.
    Position(State, Side),
    /// What if this were not in `:init`?
    WithoutFact(Atom),
    PlotFrequencies,
    /// After these first steps of a plan.
    BestIntervention(Vec<ActionId>),
    RoleStatistics,
    PuzzleChart,
}

#[derive(Debug)]
pub enum Answer {
    ValueOfStart(Value),
    Usages(Usages),
    Position(Appraisal),
    WithoutFact(WithoutFact),
    PlotFrequencies(PlotFrequencies),
    /// `None` where it is best to do nothing.
    BestIntervention(Option<BestIntervention>),
    RoleStatistics(RoleStatistics),
    /// `None` where there are too many puzzles.
    PuzzleChart(Option<Chart>),
}

#[derive(Debug)]
pub struct WithoutFact {
    pub goal: Goal,
    pub dead_ends: DeadEnds,
    /// Where the story can still be won.
    pub value: Option<Value>,
    /// That of the world as it is.
    pub with: Value,
}

#[derive(Debug)]
pub struct PlotFrequencies {
    pub unmanaged: PlotStatistics,
    pub managed: PlotStatistics,
    pub manager: &'static str,
}

#[derive(Debug)]
pub struct BestIntervention {
    pub intervention: Intervention,
    /// Of the story, with it and with none.
    pub quality: f64,
    pub otherwise: f64,
}

/// What a trained model makes of a position.
pub struct Opinion {
    pub value: f64,
    /// `None` is a pass.
    pub reply: Option<Move>,
    /// Whom the model was trained against.
    pub player: PlayerKind,
}

pub struct Study {
    pub valuer: Valuer,
    value_of_start: OnceLock<Value>,
    walkthroughs: Vec<Vec<Move>>,
    settings: Settings,
}

impl Study {
    /// Samples nothing, so that what needs no sample is known soon. `None` if cancelled.
    pub fn new(
        task: &Arc<Task>,
        report: &Report,
        walkthroughs: &[Vec<Move>],
        settings: Settings,
        cancel: &Cancel,
    ) -> Option<Self> {
        let valuer = valuer(task, report, walkthroughs, settings, cancel)?;
        let walkthroughs = walkthroughs.to_vec();
        Some(Self { valuer, value_of_start: OnceLock::new(), walkthroughs, settings })
    }

    /// `None` until it has been asked for, unless it is only looked up.
    pub fn known_value(&self) -> Option<Value> {
        if self.valuer.source() == Source::Computed {
            return Some(self.value());
        }
        self.value_of_start.get().copied()
    }

    fn value(&self) -> Value {
        *self.value_of_start.get_or_init(|| self.valuer.of_start())
    }

    pub fn game(&self) -> &Arc<Game> {
        &self.valuer.game
    }

    /// An `:htn` does not end in a state, so it is no game and has no values.
    pub fn has_values(&self) -> bool {
        self.game().task.source.formalism().wins_by_state()
    }

    pub fn has_manager_moves(&self) -> bool {
        self.game().task.actions_of(Side::Manager).next().is_some()
    }

    /// The questions that are worth answering before they are asked.
    pub fn likely_questions(&self) -> Vec<Question> {
        let init = &self.game().task.source.init;
        let is_small = self.game().solved_graph().is_some_and(|it| it.state_count() <= FEW_STATES);
        let mut questions = Vec::new();
        if self.has_values() {
            questions.push(Question::ValueOfStart);
        }
        if is_small {
            questions.push(Question::Usages);
        }
        if is_small && init.len() <= FEW_FACTS {
            questions.extend(init.iter().cloned().map(Question::WithoutFact));
        }
        questions
    }

    /// Whether the answer is only looked up.
    pub fn is_instant(&self, question: &Question) -> bool {
        matches!(question, Question::Position(..)) && self.valuer.source() == Source::Computed
    }

    /// `None` if cancelled, or where the question does not apply.
    pub fn answer(&self, question: &Question, cancel: &Cancel) -> Option<Answer> {
        Some(match question {
            Question::ValueOfStart => Answer::ValueOfStart(self.value()),
            Question::Usages => Answer::Usages(self.valuer.usages()),
            Question::Position(state, side) => {
                Answer::Position(self.valuer.appraise(&self.game().position(state.clone()), *side))
            }
            Question::WithoutFact(fact) => Answer::WithoutFact(self.without_fact(fact, cancel)?),
            Question::PlotFrequencies => Answer::PlotFrequencies(self.plot_frequencies(cancel)?),
            Question::BestIntervention(steps) => {
                Answer::BestIntervention(self.best_intervention(&self.replay(steps)?))
            }
            Question::RoleStatistics => {
                let stories = self.stories(
                    registry::FOR_ROLES,
                    PlayerKind::Spectator,
                    STORIES_WITH_ROLES,
                    cancel,
                )?;
                Answer::RoleStatistics(RoleStatistics::new(&stories))
            }
            Question::PuzzleChart => {
                let (task, plans) = (&self.game().task, &self.walkthroughs);
                Answer::PuzzleChart(chart::chart(task, plans, self.settings, cancel.clone()))
            }
        })
    }

    /// `None` where the game has ended.
    pub fn opinion(
        &self,
        model: &Arc<Model>,
        position: &Position,
        to_move: Side,
    ) -> Option<Opinion> {
        let game = self.game();
        if game.end_anywhere(position).is_some() {
            return None;
        }
        let predictor = Predictor::new(game, model.clone(), registry::USUAL_POSITIONS, true);
        Some(Opinion {
            value: predictor.value(position, to_move),
            reply: predictor.best_reply(position).map(|it| game.task.name_move(it.action())),
            player: model.about.player,
        })
    }

    fn without_fact(&self, fact: &Atom, cancel: &Cancel) -> Option<WithoutFact> {
        let mut world = World::clone(&self.game().task.source);
        world.init.retain(|other| other != fact);
        let effort = self.settings.effort;
        let task = Arc::new(aem_engine::ground(&Arc::new(world), effort, &|| {}).ok()?);
        let settings = Settings { effort: SHARE_FOR_A_VARIANT * effort, ..self.settings };
        let report = aem_engine::analyse(&task, settings, cancel.clone())?;
        let mut value = None;
        if report.goal.plan().is_some() {
            value = Some(valuer(&task, &report, &[], self.settings, cancel)?.of_start());
        }
        Some(WithoutFact {
            goal: report.goal,
            dead_ends: report.dead_ends,
            value,
            with: self.value(),
        })
    }

    fn plot_frequencies(&self, cancel: &Cancel) -> Option<PlotFrequencies> {
        let statistics = |manager: Kind, count: usize| {
            let stories = self.stories(manager, PlayerKind::Plot, count, cancel)?;
            PlotStatistics::new(self.game(), &stories)
        };
        Some(PlotFrequencies {
            unmanaged: statistics(registry::UNMANAGED, UNMANAGED_STORIES)?,
            managed: statistics(registry::FOR_PLOT, MANAGED_STORIES)?,
            manager: registry::FOR_PLOT.name,
        })
    }

    /// On this thread alone, so that the others stay free for the author's edits.
    fn stories(
        &self,
        manager: Kind,
        player: PlayerKind,
        count: usize,
        cancel: &Cancel,
    ) -> Option<Vec<Record>> {
        let options = Options { simulations: Some(QUICK_SIMULATIONS), ..Options::default() };
        let manager = manager.prepare(self.game(), &options).ok()?;
        let mut games = Match::new(self.game(), &manager, player, Scoring::LONG_HORIZON);
        let mut stories = Vec::new();
        for number in 0..count {
            if cancel.is_cancelled() {
                return None;
            }
            stories.push(games.play(0, number));
        }
        Some(stories)
    }

    /// `None` where the steps end the game.
    fn replay(&self, steps: &[ActionId]) -> Option<Playthrough> {
        let game = self.game();
        let mut playthrough = Playthrough::new(game, game.start(), HorizonMode::Receding);
        for &step in steps {
            playthrough.impose(game, game.any_choice(playthrough.position(), step)?);
        }
        playthrough.end().is_none().then_some(playthrough)
    }

    /// What a manager that began here would do first.
    fn best_intervention(&self, playthrough: &Playthrough) -> Option<BestIntervention> {
        let game = self.game();
        let mut manager = registry::FOR_PLOT.prepare(game, &Options::default()).ok()?.make();
        manager.observe(Event::Began(playthrough.position()));
        let reply = manager.reply(playthrough, &mut random_stream(0, 0));
        let Decision {
            event: ReplyEvent::Intervene(id),
            reason: Reason::BetterStory { quality, otherwise },
        } = *reply.decisions.first()?
        else {
            return None;
        };
        Some(BestIntervention { intervention: game.plot.as_ref()?[id].clone(), quality, otherwise })
    }
}

/// `None` if cancelled.
fn valuer(
    task: &Arc<Task>,
    report: &Report,
    walkthroughs: &[Vec<Move>],
    settings: Settings,
    cancel: &Cancel,
) -> Option<Valuer> {
    let mut game = Game::from_report(task.clone(), report, walkthroughs, Terms::default());
    // An `:htn` has no goal state, which would make every state a dead-end.
    if task.source.formalism().wins_by_state() {
        let mut budget = Budget::new(SHARE_FOR_LISTING * settings.effort, cancel.clone());
        game.list(Terms::default(), MAX_STATES, &mut budget);
    }
    (!cancel.is_cancelled()).then(|| Valuer::new(Arc::new(game)))
}
