//! Play in a terminal, or from a pipe.

use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use aem_language::{Aside, Meaning};
use aem_play::{Event, Outcome, Profile, Rating, Ratings, Voice};
use aem_project::shown;
use rustyline::history::DefaultHistory;
use rustyline::{
    CompletionType, Config, Editor, ExternalPrinter, Helper, Highlighter, Hinter, Validator,
};

use super::Host;
use crate::render::printable;

/// The commands that Tab offers.
#[derive(Helper, Highlighter, Hinter, Validator)]
struct Suggestions(Vec<String>);

impl rustyline::completion::Completer for Suggestions {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        end: usize,
        _: &rustyline::Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        Ok((
            0,
            self.0
                .iter()
                .filter(|it| it.to_lowercase().starts_with(&line[..end].to_lowercase()))
                .cloned()
                .collect(),
        ))
    }
}

/// Reads on a thread of its own, so that a manager in real time can act while a line is being typed.
struct Keyboard {
    prompts: Sender<(String, Vec<String>)>,
    /// `None` at the end of the input.
    lines: Receiver<Option<String>>,
    /// Writes above the line that is being typed. A pipe has none.
    printer: Option<Box<dyn ExternalPrinter>>,
    is_terminal: bool,
}

impl Keyboard {
    fn new(is_real_time: bool) -> anyhow::Result<Self> {
        let ((prompts, asked), (answers, lines)) =
            (mpsc::channel::<(String, Vec<String>)>(), mpsc::channel());
        let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        let config =
            Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut editor = is_terminal
            .then(|| Editor::<Suggestions, DefaultHistory>::with_config(config))
            .transpose()?;
        let printer = editor
            .as_mut()
            .filter(|_| is_real_time)
            .and_then(|it| it.create_external_printer().ok());
        std::thread::spawn(move || {
            let mut piped = io::BufReader::new(io::stdin())
                .split(b'\n')
                .map_while(Result::ok)
                .map(|it| String::from_utf8_lossy(&it).into_owned());
            asked.into_iter().try_for_each(|(prompt, suggestions)| {
                answers.send(editor.as_mut().map_or_else(
                    || piped.next(),
                    |editor| {
                        editor.set_helper(Some(Suggestions(suggestions)));
                        editor.readline(&prompt).ok()
                    },
                ))
            })
        });
        Ok(Self { prompts, lines, printer: printer.map(|it| Box::new(it) as _), is_terminal })
    }

    /// `None` if the answer is left out.
    fn ask<T: serde::de::DeserializeOwned>(&self, question: &str) -> Option<T> {
        loop {
            self.prompts.send((format!("{} ", printable(question, false)), Vec::new())).ok()?;
            if let Ok(answer) =
                serde_json::from_str(&self.lines.recv().ok()?.filter(|it| !it.trim().is_empty())?)
            {
                return Some(answer);
            }
        }
    }

    fn rating(&self, of: &str) -> Option<Rating> {
        Some(Rating {
            rating: self.ask(&format!("How did you like {of}? (1 to 5)"))?,
            confidence: self
                .ask("How sure are you? (1 to 5, or Enter for 3)")
                .or(3.try_into().ok())?,
        })
    }
}

fn paragraph(events: &[Event]) -> String {
    events
        .iter()
        .filter(|it| it.voice != Voice::Typed)
        .map(|it| printable(&it.text, false) + "\n")
        .collect()
}

pub(crate) fn play(host: &mut Host<'_>) -> anyhow::Result<()> {
    let mut keyboard = Keyboard::new(host.pace.is_some())?;
    if keyboard.is_terminal && host.session.script.is_empty() {
        let experience =
            keyboard.ask("How much do you play such games? (1 to 5, or Enter to keep no playtest)");
        let profile = experience.map(|experience| Profile {
            experience,
            times_played: keyboard.ask("How often have you played this one?").unwrap_or(0),
        });
        host.session.restart(profile, host.seed);
    }
    let (mut told, mut due) = (0, Instant::now() + host.pace.unwrap_or_default());
    loop {
        host.keep()?;
        write!(
            io::stdout(),
            "{}",
            paragraph(&host.session.log[std::mem::replace(&mut told, host.session.log.len())..])
        )?;
        if keyboard.is_terminal && matches!(host.session.outcome(), Outcome::Won | Outcome::Lost) {
            break;
        }
        let Some(line) = next_line(host, &mut keyboard, &mut due, &mut told)? else { break };
        if line.trim().is_empty() {
            continue;
        }
        let (could_undo, session) = (host.session.can_undo(), &mut host.session);
        match session.say(&line) {
            (Meaning::Aside(Aside::Quit), _) => break,
            (Meaning::Aside(Aside::Undo), _) if could_undo => {
                told = session.log.len();
                writeln!(
                    io::stdout(),
                    "Undone. {}",
                    printable(&session.interpreter.narrator.look(session.state()), false)
                )?;
            }
            (_, true) if host.pace.is_none() => session.reply(),
            _ => {}
        }
    }
    if host.session.profile().is_some() && host.session.can_undo() {
        ask_for_ratings(host, &keyboard)?;
    }
    Ok(())
}

fn next_line(
    host: &mut Host<'_>,
    keyboard: &mut Keyboard,
    due: &mut Instant,
    told: &mut usize,
) -> anyhow::Result<Option<String>> {
    let commands = host
        .session
        .moves()
        .into_iter()
        .map(|it| printable(&host.session.interpreter.narrator.command(it), false));
    let asides =
        ["look", "inventory", "moves", "wait", "undo", "next", "help", "quit"].map(String::from);
    keyboard.prompts.send(("> ".to_owned(), commands.chain(asides).collect()))?;
    let receive = |patience: Option<Duration>| match keyboard
        .lines
        .recv_timeout(patience.unwrap_or(Duration::MAX))
    {
        Err(RecvTimeoutError::Timeout) => None,
        line => Some(line.ok().flatten()),
    };
    host.wait(due, receive, |host| {
        let news = paragraph(&host.session.log[std::mem::replace(told, host.session.log.len())..]);
        match &mut keyboard.printer {
            _ if news.is_empty() => {}
            Some(printer) => drop(printer.print(news)),
            None => drop(write!(io::stdout(), "{news}")),
        }
    })
}

fn ask_for_ratings(host: &mut Host<'_>, keyboard: &Keyboard) -> anyhow::Result<()> {
    writeln!(io::stdout(), "\nA few questions. Enter skips one.")?;
    let overall = keyboard.rating("the story as a whole");
    let rate = |all: Vec<(String, String)>| {
        all.into_iter()
            .filter_map(|(name, text)| Some((name, keyboard.rating(&format!("\"{text}\""))?)))
            .collect()
    };
    let [plot_points, interventions] = host.session.to_rate().map(rate);
    let path = host.session.rate(Ratings { overall, plot_points, interventions })?;
    Ok(writeln!(io::stdout(), "Thank you. The playtest is {}.", shown(&path))?)
}
