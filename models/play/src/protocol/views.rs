//! A session as a client sees it: names and texts, and no ids.

use aem_language::{Narrator, Way, Whereabouts};
use aem_semantics::Name;
use itertools::Itertools;
use serde::Serialize;

use super::map;
use crate::{Outcome, Rateables, Ratings, Session};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StateView {
    pub world: String,
    pub game: String,
    pub turn: usize,
    pub version: usize,
    pub aim: String,
    pub manager: &'static str,
    pub outcome: Outcome,
    /// False where the game has left the states that play is known to bring about.
    pub proofs_hold: bool,
    pub facts: Vec<String>,
    pub moves: Vec<MoveView>,
    #[serde(flatten)]
    pub scene: SceneView,
    #[serde(flatten)]
    pub rateables: Rateables,
    /// The next step of the plan that is being replayed.
    pub next: Option<String>,
    pub can_undo: bool,
    pub is_playtest: bool,
    pub is_real_time: bool,
    pub is_paused: bool,
    /// As the narrator tells it.
    pub inventory: String,
    /// What the last answer offered to do.
    pub offers: Vec<String>,
    pub ratings: Option<Ratings>,
    /// A playtest that could be taken up again.
    pub unfinished: Option<String>,
}

/// Who and what is where.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SceneView {
    pub player: Option<String>,
    pub here: Option<String>,
    pub things: Vec<ThingView>,
    pub marks: Vec<MarkView>,
    pub ways: Vec<WayView>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MoveView {
    pub r#move: String,
    /// What a player could type for it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ThingView {
    pub name: String,
    pub label: String,
    pub is_character: bool,
    #[serde(flatten)]
    pub holder: Holder,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Holder {
    At(String),
    With(String),
    In(String),
}

/// Something that holds of a place.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MarkView {
    pub label: String,
    pub at: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WayView {
    pub from: String,
    pub to: String,
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlaceView {
    pub name: String,
    pub label: String,
    pub x: f64,
    pub y: f64,
}

impl SceneView {
    pub(crate) fn of(narrator: &Narrator, state: &[u64]) -> Self {
        let geography = &narrator.geography;
        let Whereabouts { here, located, held, contained, marks, .. } =
            geography.whereabouts(state);
        let thing = |name: &Name, holder| ThingView {
            name: name.to_string(),
            label: narrator.label(name),
            is_character: narrator.is_character(name),
            holder,
        };
        let located =
            located.iter().map(|(name, place)| thing(name, Holder::At(place.to_string())));
        let held = held.iter().map(|(name, who)| thing(name, Holder::With(who.to_string())));
        let contained = contained.iter().map(|(name, it)| thing(name, Holder::In(it.to_string())));
        let mark = |(predicate, place): &(Name, Name)| MarkView {
            label: predicate.trim_end_matches("-at").replace('-', " "),
            at: place.to_string(),
        };
        let way = |Way { from, to, is_open }| WayView {
            from: from.to_string(),
            to: to.to_string(),
            is_open,
        };
        Self {
            player: geography.hero.as_ref().map(Name::to_string),
            here: here.as_ref().map(Name::to_string),
            things: located.chain(held).chain(contained).collect(),
            marks: marks.iter().map(mark).collect(),
            ways: geography.ways(state).map(way).collect(),
        }
    }
}

impl StateView {
    pub(super) fn of(session: &Session) -> Box<Self> {
        let task = &session.setup.game.task;
        Box::new(Self {
            world: session.setup.world_name.clone(),
            game: session.id().to_owned(),
            turn: session.turn(),
            version: session.version(),
            aim: session.aim().to_owned(),
            manager: session.setup.manager.name,
            outcome: session.outcome(),
            proofs_hold: session.playthrough().position().is_within_proofs(),
            facts: task.true_facts_with(session.state(), session.playthrough().overflow()),
            moves: MoveView::all(session),
            scene: SceneView::of(&session.narrator(), session.state()),
            rateables: session.rateables(),
            next: session.next_step().map(|step| task.name_move(step).to_string()),
            can_undo: session.can_undo(),
            is_playtest: session.is_playtest(),
            is_real_time: session.setup.is_real_time,
            is_paused: session.is_paused(),
            inventory: session.narrator().inventory(session.state()),
            offers: session.offers(),
            ratings: session.ratings().cloned(),
            unfinished: session.unfinished().map(str::to_owned),
        })
    }
}

impl MoveView {
    pub(super) fn all(session: &Session) -> Vec<Self> {
        let moves = session.moves();
        let view = |(&action, text)| Self {
            r#move: session.setup.game.task.name_move(action).to_string(),
            text,
        };
        moves.iter().zip(session.narrator().commands(&moves)).map(view).collect()
    }
}

impl PlaceView {
    pub(crate) fn all(narrator: &Narrator, state: &[u64]) -> Vec<Self> {
        let places = narrator.geography.places.iter().collect_vec();
        if places.len() > map::MAX_PLACES {
            return Vec::new();
        }
        let index = |place: &Name| places.binary_search(&place).ok();
        let ways = narrator.geography.ways(state);
        let ways = ways.filter_map(|way| index(way.from).zip(index(way.to))).collect_vec();
        let placed = places.iter().zip(map::lay_out(places.len(), &ways));
        placed
            .map(|(name, [x, y])| Self {
                name: name.to_string(),
                label: narrator.label(name),
                x,
                y,
            })
            .collect()
    }
}
