//! What the analysis proved, in the author's terms.

mod causes;
mod claims;
mod implications;
mod solution;

use aem_semantics::claims::End;
use aem_semantics::{Atom, Cast, Formula, Name, SchemaId, Side};
use serde::{Deserialize, Serialize};

pub use self::causes::{Cause, Circumstance, Explanation, Shortage, Stake};
pub use self::claims::{Answer, Fate, Vacuity, Verdict};
pub(crate) use self::solution::{Classifier, SolvedStates};
pub use self::solution::{Danger, Liveness, Solution};
use crate::task::Reading;
use crate::{Move, Stop};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub goal: Goal,
    pub dead_ends: DeadEnds,
    /// By action, one for each mistake that was proved to lead into a dead-end.
    pub ways_in: Vec<WayIn>,
    pub points_of_no_return: Vec<PointOfNoReturn>,
    /// Actions that can never run.
    pub unreachable_actions: Vec<(SchemaId, Reason)>,
    /// For each action that would update one fluent in two ways at once: that fluent, and a way to the move.
    pub clashes: Vec<(Atom, Vec<Move>)>,
    pub motives: Motives,
    /// In the order of the story file. Both are empty until they have been looked into.
    pub endings: Vec<Fate>,
    pub tests: Vec<Answer>,
    pub plot: PlotReport,
    pub network: NetworkReport,
    /// `None` where everything was settled.
    pub shortfall: Option<Shortfall>,
    pub solution: Solution,
    /// What the verdicts took of their budget.
    pub work: usize,
}

/// Methods and roles are given by their positions in their files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct NetworkReport {
    pub unusable: Vec<(usize, Hindrance)>,
    pub impossible_roles: Vec<usize>,
    /// The plans that were given, as far as their steps can be taken.
    pub plans: Vec<(Vec<Move>, Adherence)>,
    pub is_incomplete: bool,
}

/// How a plan stands to a problem's `:htn`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adherence {
    /// It is one way of doing the tasks.
    Complete,
    /// It is how one begins.
    Partial,
    /// No method leads to this step, after those before it.
    StraysAt(usize),
}

/// Why a method never applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hindrance {
    Uncalled,
    Precondition,
    Subtask(usize),
}

/// Plot points and interventions are given by their positions in the story file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlotReport {
    pub unreachable: Vec<(usize, Reason)>,
    /// A point, one that it requires, and a way to the first without the second.
    pub sequence_breaks: Vec<(usize, usize, Vec<Move>)>,
    /// An essential point, and a win without it.
    pub skippable: Vec<(usize, Vec<Move>)>,
    pub unusable: Vec<usize>,
    /// An intervention, and the moves after which it has made the story unwinnable.
    pub softlocks: Vec<(usize, Vec<Move>)>,
    /// Sorted. The second point never happens before the first.
    pub order: Vec<(usize, usize)>,
    pub open_questions: usize,
}

/// What goes wrong only because characters act on their intentions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Motives {
    pub goal: Option<MissingMotive>,
    /// Actions that are possible, and that never run.
    pub idle_actions: Vec<SchemaId>,
    /// The intentions of `:init` that nothing can bring about.
    pub unachievable: Vec<Atom>,
}

/// A story that would win, but for a step that a character has no motive for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MissingMotive {
    pub story: Vec<Move>,
    pub step: usize,
    pub character: Name,
    /// An intention depth at which every step has a motive.
    pub depth: Option<usize>,
    /// False where it is proved that no depth would do.
    pub may_be_depth: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    Reachable(Vec<Move>),
    Unreachable(Box<Reason>),
    #[default]
    Unknown,
}

impl Goal {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Reachable(_) => "reachable",
            Self::Unreachable(_) => "unreachable",
            Self::Unknown => "unknown",
        }
    }

    pub fn plan(&self) -> Option<&[Move]> {
        if let Self::Reachable(plan) = self { Some(plan) } else { None }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub enum DeadEnds {
    None,
    /// Some are reachable, and the story starts in the safe region.
    Avoidable,
    /// The player can reach one whatever the manager does.
    Forced,
    /// To prevent one, the manager may have to keep the story from ever ending.
    Stalled,
    /// Some are, but no player is named, no win is reachable, or the game is not settled.
    Reachable,
    #[default]
    Unknown,
}

impl DeadEnds {
    /// For the verdicts whose names do not say it all.
    pub fn meaning(self) -> Option<&'static str> {
        match self {
            Self::Avoidable => Some("the manager can keep the player out of them"),
            Self::Forced => Some("the player can reach one whatever the manager does"),
            Self::Stalled => {
                Some("to prevent one, the manager may have to keep the story from ending")
            }
            _ => None,
        }
    }

    /// What some ways in prove by themselves.
    pub(crate) fn shown_by(ways_in: &[WayIn]) -> Self {
        if ways_in.iter().any(|it| matches!(it.defence, Defence::None { .. })) {
            Self::Forced
        } else if ways_in.is_empty() {
            Self::Unknown
        } else {
            Self::Reachable
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Avoidable => "avoidable",
            Self::Forced => "forced",
            Self::Stalled => "stalled",
            Self::Reachable => "reachable",
            Self::Unknown => "unknown",
        }
    }
}

/// How an action leads from where the story can be won to where it cannot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WayIn {
    pub schema: SchemaId,
    /// From the start. The last move is the fatal one.
    pub witness: Vec<Move>,
    /// Any of these makes a dead-end. The witness ends in the first.
    pub cases: Vec<Vec<Clause>>,
    /// The whole dead-end formula: one of the cases, and no losing ending.
    pub formula: Formula,
    /// Whether the story is proved winnable before the last move. If not, it may have been lost earlier.
    pub is_blamed: bool,
    /// Whether the cases, with those of the action's other ways in, cover every dead-end that it leads into.
    pub is_covered: bool,
    /// How many of the action's ground instances can make it, and are counted for no other way in.
    pub instances: Option<usize>,
    pub defence: Defence,
    /// Where the witness could still be won, were intentions ignored.
    pub missing_motive: Option<MissingMotive>,
    pub loss: Option<Box<Loss>>,
    pub explanation: Explanation,
}

/// What a fatal move loses for good, and how a win needed it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub win: Win,
    /// What the win can no longer have.
    pub wanted: Formula,
    /// What that needs in turn, and so on, down to what is lost.
    pub needs: Vec<Need>,
    /// Where a comparison is lost: the values of its fluents after the move.
    pub readings: Vec<Reading>,
    /// What is missing, where there would be a way to get it back.
    pub way_back: Option<Need>,
}

impl Loss {
    /// It held before the move, and never can again.
    pub fn lost(&self) -> &Formula {
        self.needs.last().map_or(&self.wanted, |need| &need.formula)
    }

    /// From what the win wants to what is lost.
    pub fn links(&self) -> impl DoubleEndedIterator<Item = &Formula> {
        [&self.wanted].into_iter().chain(self.needs.iter().map(|need| &need.formula))
    }
}

/// Each by its position in its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Win {
    GoalPart(usize),
    Ending(usize),
}

impl WayIn {
    pub fn fatal(&self) -> &Move {
        &self.witness[self.witness.len() - 1]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Clause {
    /// Says of some mutually exclusive atoms that one holds, or that none does.
    Atoms { atoms: Vec<Atom>, one_holds: bool },
    /// Comparisons of one fluent with numbers.
    Number(Formula),
}

impl Clause {
    /// It holds where these all do.
    pub(crate) fn conjuncts(&self) -> Vec<Formula> {
        match self {
            Self::Atoms { atoms, one_holds } => {
                let atoms = atoms.iter().cloned().map(Formula::Atom);
                match (one_holds, atoms.len()) {
                    (true, 1) => atoms.collect(),
                    (true, _) => vec![Formula::Or(atoms.collect())],
                    (false, _) => atoms.map(|atom| atom.negated()).collect(),
                }
            }
            Self::Number(Formula::And(bounds)) => bounds.clone(),
            Self::Number(formula) => vec![formula.clone()],
        }
    }
}

/// What the manager can do about a way in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Defence {
    /// No player is named, or it may be only a motive that is wanting.
    Moot,
    /// The game was not settled, so it is not proved that anything can be done.
    Unproved,
    /// It can be prevented, though not by replies to the moves of the witness.
    Possible,
    /// The move is the manager's own.
    Abstain,
    /// These moves, made while the player makes those of the witness, foil it. The last is the one that does.
    Moves(Vec<Move>),
    /// The player gets there only through a move of the manager's, which it need not make.
    Withhold(Move),
    /// Only keeping the story from ending prevents it.
    Stall,
    /// Nothing: the player needs at most `turns`, and no fewer where `is_fewest`.
    None { turns: u32, is_fewest: bool },
}

impl Defence {
    /// What can be said without solving the game, given whose move is fatal.
    pub(crate) fn unsettled(cast: &Cast, side: Side) -> Self {
        match side {
            _ if !cast.has_player() => Self::Moot,
            Side::Player => Self::Unproved,
            Side::Manager => Self::Abstain,
        }
    }

    /// Whether the manager is proved able to keep the player out, and still let the story end.
    pub(crate) fn foils_the_player(&self) -> bool {
        matches!(self, Self::Possible | Self::Moves(_) | Self::Withhold(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PointOfNoReturn {
    pub schema: SchemaId,
    /// A literal that stays true once it holds.
    pub trap: Formula,
    pub witness: Vec<Move>,
    /// What can no longer be reached after it, though the story can perhaps still be won. Most have none.
    pub forfeits: Vec<Forfeit>,
}

/// Endings and plot points are given by their positions in the story file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Forfeit {
    Goal,
    Ending(usize),
    PlotPoint(usize),
    /// That the player is there.
    Place(Atom),
}

/// Why a conjunction, the goal or a precondition, never holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The positions of the parts to blame.
    pub parts: Vec<usize>,
    /// An example of the first of them failing, where that can be followed back.
    pub wanted: Option<Formula>,
    /// What that needs in turn, and so on.
    pub needs: Vec<Need>,
    pub root: Root,
    /// Where it ends in a comparison: the values that its fluents can have there.
    pub readings: Vec<Reading>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Need {
    pub provider: Provider,
    /// The position in the action's precondition, unless the need is an effect's or an axiom's.
    pub part: Option<usize>,
    pub formula: Formula,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provider {
    Action(SchemaId),
    /// By its place among the world's.
    Axiom(usize),
}

/// Where following the needs ends. It speaks of the last of them, or else of what is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Root {
    /// Nothing makes it true, and it does not start so.
    Unprovided,
    /// Everything that makes it true needs, in the end, something that needs it.
    Circular,
    /// It has variables, and holds for none of the objects that the action could be used on.
    Unfilled,
    /// These two literals are never true together.
    Exclusive(Formula, Formula),
    /// There is no object of this type.
    EmptyType(aem_semantics::Types),
    /// No method of the `:htn` leads to any of these actions, which are all that bring it about.
    Unserved(Vec<SchemaId>),
    /// It could hold if the story went on, but that always ends first. On one way to it, this is how.
    Preempted(End),
    /// Each part can hold, but in no state that the story reaches do they all.
    NeverTogether,
    /// It holds in no state that the story reaches, for no one reason.
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shortfall {
    pub stop: Stop,
    /// What was hunted for, if anything was.
    pub coverage: Option<Coverage>,
    /// Whether every way into a dead-end was found all the same.
    pub found_every_way_in: bool,
    /// The predicates that make the world large, with the bits of state that each takes.
    pub largest: Vec<(Name, u32)>,
    /// A fluent that the story depends on, and that play takes past the values that were grounded.
    pub outgrown: Option<Name>,
}

impl Shortfall {
    /// Before anything is known of the cause.
    pub(crate) const BARE: Self = Self {
        stop: Stop::Work,
        coverage: None,
        found_every_way_in: false,
        largest: Vec::new(),
        outgrown: None,
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// How many moves cannot be undone. Those that differ only in where they are made count as one.
    pub moves: usize,
    /// How many of those were made, and from how many states.
    pub tried: usize,
    pub points: usize,
}
