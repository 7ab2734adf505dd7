//! The requests that a session answers. As JSON they are the protocol of `docs/protocol.md`, which
//! the page speaks over HTTP, and a game engine over a pipe or through the runtime.

mod map;
mod views;

use aem_engine::ActionId;
use aem_language::{Meaning, SpeechAct};
use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use self::views::{
    Holder, MarkView, MoveView, PlaceView, SceneView, StateView, ThingView, WayView,
};
use crate::session::read_atom;
use crate::{Alteration, Answer, Line, Moment, Profile, Ratings, SavedGame, Session, Voice};

/// Only a saved game may make a request longer than `MAX_PLAIN_BYTES`.
pub const MAX_REQUEST_BYTES: u64 = 16 << 20;
const MAX_PLAIN_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
pub enum Request {
    Start {
        profile: Option<Profile>,
        seed: Option<u64>,
    },
    /// Makes a playtest of a game that was started with no profile.
    Record {
        profile: Profile,
    },
    Pause {
        is_paused: bool,
    },
    State {},
    Moves {},
    /// `None` is a pass.
    Act {
        r#move: Option<String>,
    },
    Reply {},
    Say {
        text: String,
    },
    Undo {},
    Set(Alteration),
    /// Whether the story would be unwinnable after a move.
    Foresee {
        r#move: String,
    },
    Save {},
    Restore {
        save: Value,
    },
    Next {},
    Log {},
    Map {},
    Insight {},
    Plan {},
    Rate {
        ratings: Ratings,
    },
}

/// A request, with which game it is for. A client that shares a session with others says so.
#[derive(Clone, Debug)]
struct Envelope {
    game: Option<String>,
    /// The turn that the client last saw. If the game has moved on, the request is refused.
    turn: Option<usize>,
    request: Request,
}

impl Envelope {
    fn from_json(bytes: &[u8]) -> anyhow::Result<Self> {
        ensure!(
            bytes.len() as u64 <= MAX_REQUEST_BYTES,
            "a request may have at most {MAX_REQUEST_BYTES} bytes"
        );
        let mut fields: Map<String, Value> =
            serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))?;
        ensure!(
            bytes.len() <= MAX_PLAIN_BYTES || fields.get("op").is_some_and(|it| it == "restore"),
            "a request other than `restore` may have at most {MAX_PLAIN_BYTES} bytes"
        );
        Ok(Self {
            game: serde_json::from_value(fields.remove("game").unwrap_or_default())?,
            turn: serde_json::from_value(fields.remove("turn").unwrap_or_default())?,
            request: serde_json::from_value(fields.into())?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Response {
    /// To any request that may change the game.
    Turn {
        events: Vec<Line>,
        /// What sort of thing was said, if anything was.
        act: Option<&'static str>,
        state: Box<StateView>,
    },
    State {
        state: Box<StateView>,
    },
    Moves {
        moves: Vec<MoveView>,
    },
    Log {
        events: Vec<Line>,
        state: Box<StateView>,
    },
    Map {
        places: Vec<PlaceView>,
    },
    Insight {
        exact: bool,
        moments: Vec<Moment>,
    },
    Plan {
        plan: String,
    },
    Foreseen {
        unwinnable: Answer,
    },
    Saved {
        save: SavedGame,
    },
    Rated {
        /// The name of the playtest's file.
        saved: Option<String>,
    },
    Refused {
        error: String,
    },
}

impl From<anyhow::Error> for Response {
    fn from(error: anyhow::Error) -> Self {
        Self::Refused { error: format!("{error:#}") }
    }
}

impl Response {
    pub fn to_json(&self) -> String {
        serde_json::to_string(self)
            .unwrap_or_else(|error| serde_json::json!({ "error": error.to_string() }).to_string())
    }
}

impl Session {
    /// For a request as JSON.
    pub fn respond(&mut self, request: &[u8]) -> Response {
        Envelope::from_json(request).and_then(|it| self.deliver(it)).unwrap_or_else(Response::from)
    }

    fn deliver(&mut self, Envelope { game, turn, request }: Envelope) -> anyhow::Result<Response> {
        if let Some(id) = game {
            self.turn_to(&id)?;
        }
        ensure!(
            turn.is_none_or(|it| it == self.turn()),
            "The game has moved on elsewhere, so that was not done."
        );
        self.handle(request)
    }

    pub fn handle(&mut self, request: Request) -> anyhow::Result<Response> {
        let mut already_told = self.log().len();
        let mut act = None;
        match request {
            Request::State {} => return Ok(Response::State { state: StateView::of(self) }),
            Request::Moves {} => return Ok(Response::Moves { moves: MoveView::all(self) }),
            Request::Map {} => {
                return Ok(Response::Map {
                    places: PlaceView::all(&self.narrator(), self.state()),
                });
            }
            Request::Plan {} => return Ok(Response::Plan { plan: self.plan() }),
            Request::Log {} => {
                return Ok(Response::Log {
                    events: self.log().to_vec(),
                    state: StateView::of(self),
                });
            }
            Request::Insight {} => {
                let (moments, exact) = self.moments();
                return Ok(Response::Insight { exact, moments });
            }
            Request::Rate { ratings } => {
                let path = self.rate(ratings)?;
                let saved =
                    path.and_then(|it| Some(it.file_name()?.to_string_lossy().into_owned()));
                return Ok(Response::Rated { saved });
            }
            Request::Save {} => return Ok(Response::Saved { save: self.save() }),
            Request::Foresee { r#move: step } => {
                let unwinnable = self.would_be_unwinnable(self.anyones_move_named(&step)?)?;
                return Ok(Response::Foreseen { unwinnable });
            }
            Request::Restore { save } => {
                self.restore(save)?;
                already_told = self.log().len();
            }
            Request::Set(alteration) => self.set(&alteration)?,
            Request::Start { profile, seed } => {
                self.restart(profile, seed);
                already_told = 0;
            }
            Request::Record { profile } => self.record(profile),
            Request::Pause { is_paused } => self.pause(is_paused),
            Request::Act { r#move: None } => self.act(None)?,
            Request::Act { r#move: Some(step) } => {
                self.act(Some(self.players_move_named(&step)?))?
            }
            Request::Reply {} => self.reply(),
            Request::Undo {} => self.undo()?,
            Request::Next {} => self.step()?,
            Request::Say { text } => act = Some(speech_act(&self.say(&text))),
        }
        let news = self.log().iter().skip(already_told);
        let events = news.filter(|line| line.voice != Voice::Typed).cloned().collect();
        Ok(Response::Turn { events, act, state: StateView::of(self) })
    }

    fn find_step(&self, step: &str, among: Vec<ActionId>) -> Option<ActionId> {
        let written = read_atom(step).ok()?.to_string();
        among.into_iter().find(|&it| self.setup.game.task.name_move(it).to_string() == written)
    }

    fn players_move_named(&self, step: &str) -> anyhow::Result<ActionId> {
        let found = self.find_step(step, self.moves());
        found.with_context(|| format!("`{step}` is not one of the player's moves now"))
    }

    fn anyones_move_named(&self, step: &str) -> anyhow::Result<ActionId> {
        let moves = self.setup.game.task.moves(self.state()).into_iter().map(|(it, _)| it);
        self.find_step(step, moves.collect()).with_context(|| format!("`{step}` is not a move now"))
    }
}

fn speech_act(meaning: &Meaning) -> &'static str {
    match meaning {
        Meaning::Remark(SpeechAct::Question, _) | Meaning::Why(_) => "question",
        Meaning::Remark(SpeechAct::Greeting, _) => "greeting",
        Meaning::Remark(SpeechAct::Opinion, _) => "opinion",
        _ => "command",
    }
}
