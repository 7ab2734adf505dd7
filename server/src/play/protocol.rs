//! The JSON protocol of `docs/playtesting.md`. The page speaks it over HTTP, and a game engine over a pipe.

use std::io::{self, BufRead, Read, Write};

use aem_language::{Act, Meaning};
use aem_play::{Profile, Ratings, Voice};
use aem_semantics::Name;
use anyhow::{Context, ensure};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Host, map};

pub(super) const MAX_REQUEST_BYTES: u64 = 64 << 10;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "lowercase", deny_unknown_fields)]
enum Request {
    Start {
        profile: Option<Profile>,
        seed: Option<u64>,
    },
    State {},
    Moves {},
    /// `null` is a pass.
    Act {
        r#move: Option<String>,
    },
    Reply {},
    Say {
        text: String,
    },
    Undo {},
    Next {},
    Log {},
    Map {},
    Insight {},
    Plan {},
    Rate {
        ratings: Ratings,
    },
}

pub(crate) fn serve(host: &mut Host<'_>) -> anyhow::Result<()> {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while input.by_ref().take(MAX_REQUEST_BYTES + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 > MAX_REQUEST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() {
            writeln!(io::stdout(), "{}", host.answer(&line))?;
        }
        line.clear();
    }
    Ok(())
}

impl Host<'_> {
    pub(super) fn answer(&mut self, request: &[u8]) -> Value {
        self.handle(request).unwrap_or_else(|error| json!({ "error": format!("{error:#}") }))
    }

    fn handle(&mut self, request: &[u8]) -> anyhow::Result<Value> {
        ensure!(
            request.len() as u64 <= MAX_REQUEST_BYTES,
            "a request may have at most {MAX_REQUEST_BYTES} bytes"
        );
        let (request, session) = (
            serde_json::from_slice(request.strip_prefix("\u{feff}".as_bytes()).unwrap_or(request))?,
            &mut self.session,
        );
        let (mut logged, mut act) = (session.log.len(), None);
        match request {
            Request::State {} => return Ok(json!({ "state": self.state() })),
            Request::Moves {} => return Ok(json!({ "moves": self.moves() })),
            Request::Log {} => {
                return Ok(json!({ "events": self.session.log, "state": self.state() }));
            }
            Request::Map {} => return Ok(self.map()),
            Request::Plan {} => return Ok(json!({ "plan": self.plan() })),
            Request::Insight {} => {
                return Ok(
                    json!({ "exact": self.insight.is_exact(), "moments": self.insight.moments(session) }),
                );
            }
            Request::Rate { ratings } => {
                return Ok(
                    json!({ "saved": session.rate(ratings)?.file_name().map(|it| it.to_string_lossy()) }),
                );
            }
            Request::Start { profile, seed } => {
                session.restart(profile, seed.unwrap_or(self.seed));
                logged = 0;
            }
            Request::Act { r#move: step } => {
                let is_named = |step: &str, action| {
                    session
                        .game
                        .task
                        .name_move(action)
                        .to_string()
                        .eq_ignore_ascii_case(step.trim())
                };
                let find =
                    |step: String| {
                        session.moves().into_iter().find(|&it| is_named(&step, it)).with_context(
                            || format!("`{step}` is not one of the player's moves now"),
                        )
                    };
                session.act(step.map(find).transpose()?)?;
            }
            Request::Reply {} => session.reply(),
            Request::Undo {} => session.undo()?,
            Request::Next {} => session.step()?,
            Request::Say { text } => {
                let (meaning, took_turn) = session.say(&text);
                (took_turn && self.pace.is_none()).then(|| session.reply());
                act = Some(match meaning {
                    Meaning::Remark(Act::Question, _) => "question",
                    Meaning::Remark(Act::Greeting, _) => "greeting",
                    Meaning::Remark(Act::Opinion, _) => "opinion",
                    _ => "command",
                });
            }
        }
        self.keep()?;
        let events = self
            .session
            .log
            .iter()
            .skip(logged)
            .filter(|it| it.voice != Voice::Typed)
            .collect_vec();
        Ok(json!({ "events": events, "act": act, "state": self.state() }))
    }

    fn moves(&self) -> Value {
        let (task, narrator) = (&self.session.game.task, &self.session.interpreter.narrator);
        self.session.moves().into_iter().map(|it| json!({ "move": task.name_move(it).to_string(), "text": narrator.command(it) })).collect()
    }

    fn state(&self) -> Value {
        let (session, narrator) = (&self.session, &self.session.interpreter.narrator);
        let (task, whereabouts) =
            (&session.game.task, narrator.geography.whereabouts(session.state()));
        let thing = |name: &Name, relation: &str, other: &Name| json!({ "name": name.as_str(), "label": narrator.label(name), "is_character": task.world.cast.characters.contains(name), relation: other.as_str() });
        let located = whereabouts.located.iter().map(|(name, place)| thing(name, "at", place));
        let [points, interventions] = session.to_rate().map(|all| {
            all.into_iter()
                .map(|(name, text)| json!({ "name": name, "text": text }))
                .collect::<Value>()
        });
        json!({
            "world": self.name,
            "manager": session.kind.name(),
            "outcome": session.outcome(),
            "facts": task.true_atoms(session.state()).iter().map(ToString::to_string).collect_vec(),
            "moves": self.moves(),
            "player": narrator.geography.hero.as_deref(),
            "here": whereabouts.here.as_deref(),
            "things": located.chain(whereabouts.held.iter().map(|(name, holder)| thing(name, "with", holder))).collect::<Value>(),
            "marks": whereabouts.marks.iter().map(|(mark, place)| json!({ "label": mark.trim_end_matches("-at").replace('-', " "), "at": place.as_str() })).collect::<Value>(),
            "ways": narrator.geography.ways(session.state()).map(|(from, to, is_open)| json!({ "from": from.as_str(), "to": to.as_str(), "is_open": is_open })).collect::<Value>(),
            "plot_points": points,
            "interventions": interventions,
            "next": session.next_step().map(|it| task.name_move(it).to_string()),
            "can_undo": session.can_undo(),
            "is_playtest": session.profile().is_some(),
            "is_real_time": self.pace.is_some(),
        })
    }

    fn map(&self) -> Value {
        let narrator = &self.session.interpreter.narrator;
        let places = narrator
            .geography
            .places
            .iter()
            .filter(|_| narrator.geography.places.len() <= map::MAX_PLACES)
            .collect_vec();
        let index = |place: &Name| places.binary_search(&place).ok();
        let ways = narrator
            .geography
            .ways(self.session.state())
            .filter_map(|(from, to, _)| index(from).zip(index(to)))
            .collect_vec();
        let placed = places.iter().zip(map::lay_out(places.len(), &ways));
        json!({ "places": placed.map(|(name, [x, y])| json!({ "name": name.as_str(), "label": narrator.label(name), "x": x, "y": y })).collect::<Value>() })
    }
}
