//! Play in a terminal, or from a pipe.

use std::collections::BTreeMap;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use aem_language::{Aside, Meaning};
use aem_play::{Profile, Rateable, Rateables, Rating, Ratings, Session, Voice};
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
        let typed = line[..end].to_lowercase();
        let fitting = self.0.iter().filter(|it| it.to_lowercase().starts_with(&typed));
        Ok((0, fitting.cloned().collect()))
    }
}

struct Prompt {
    text: String,
    suggestions: Vec<String>,
}

/// Reads on a thread of its own, so that a manager in real time can act while a line is being typed.
struct Keyboard {
    prompts: Sender<Prompt>,
    /// `None` at the end of the input.
    lines: Receiver<Option<String>>,
    /// Writes above the line that is being typed. A pipe has none.
    printer: Option<Box<dyn ExternalPrinter>>,
    is_terminal: bool,
}

impl Keyboard {
    fn new(is_real_time: bool) -> anyhow::Result<Self> {
        let (prompts, asked) = mpsc::channel();
        let (answers, lines) = mpsc::channel();
        let is_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
        let mut keyboard = Self { prompts, lines, printer: None, is_terminal };
        if !is_terminal {
            std::thread::spawn(move || read_pipe(&asked, &answers));
            return Ok(keyboard);
        }
        let config =
            Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
        let mut editor = Editor::with_config(config)?;
        if is_real_time && let Ok(printer) = editor.create_external_printer() {
            keyboard.printer = Some(Box::new(printer));
        }
        std::thread::spawn(move || read_terminal(editor, &asked, &answers));
        Ok(keyboard)
    }

    /// `None` if the answer is left out.
    fn line(&self, question: &str) -> Option<String> {
        let text = format!("{} ", printable(question, false));
        self.prompts.send(Prompt { text, suggestions: Vec::new() }).ok()?;
        self.lines.recv().ok()?.filter(|line| !line.trim().is_empty())
    }

    fn ask<T: serde::de::DeserializeOwned>(&self, question: &str) -> Option<T> {
        loop {
            if let Ok(answer) = serde_json::from_str(&self.line(question)?) {
                return Some(answer);
            }
        }
    }

    fn profile(&self) -> Option<Profile> {
        Some(Profile {
            experience: self
                .ask("How much do you play such games? (1 to 5, or Enter to keep no playtest)")?,
            times_played: self.ask("How often have you played this one?").unwrap_or(0),
        })
    }

    fn ratings(&self, all: Vec<Rateable>) -> BTreeMap<String, Rating> {
        let mut ratings = BTreeMap::new();
        for Rateable { name, text } in all {
            if let Some(rating) = self.rating(&format!("\"{text}\"")) {
                ratings.insert(name, rating);
            }
        }
        ratings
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

fn read_pipe(asked: &Receiver<Prompt>, answers: &Sender<Option<String>>) {
    let mut lines = io::BufReader::new(io::stdin()).split(b'\n').map_while(Result::ok);
    for _ in asked {
        let line = lines.next().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if answers.send(line).is_err() {
            return;
        }
    }
}

fn read_terminal(
    mut editor: Editor<Suggestions, DefaultHistory>,
    asked: &Receiver<Prompt>,
    answers: &Sender<Option<String>>,
) {
    for Prompt { text, suggestions } in asked {
        editor.set_helper(Some(Suggestions(suggestions)));
        if answers.send(editor.readline(&text).ok()).is_err() {
            return;
        }
    }
}

/// The lines after those that have been `told`, which then counts them too.
fn news(session: &Session, told: &mut usize) -> String {
    let mut news = String::new();
    for line in &session.log()[*told..] {
        if line.voice != Voice::Typed {
            news += &(printable(&line.text, false) + "\n");
        }
    }
    *told = session.log().len();
    news
}

pub(crate) fn play(host: &mut Host) -> anyhow::Result<()> {
    let mut keyboard = Keyboard::new(host.pace.is_some())?;
    if keyboard.is_terminal && host.session.setup.script.is_empty() {
        begin(&mut host.session, &keyboard)?;
    }
    let mut told = 0;
    let mut due = Instant::now() + host.pace.unwrap_or_default();
    loop {
        host.save()?;
        write!(io::stdout(), "{}", news(&host.session, &mut told))?;
        if keyboard.is_terminal && host.session.is_over() {
            break;
        }
        let Some(line) = next_line(host, &mut keyboard, &mut due, &mut told)? else { break };
        if line.trim().is_empty() {
            continue;
        }
        let session = &mut host.session;
        let could_undo = session.can_undo();
        match session.say(&line) {
            Meaning::Aside(Aside::Quit) => break,
            Meaning::Aside(Aside::Undo) if could_undo => {
                told = session.log().len();
                let look = session.narrator().look(session.state());
                writeln!(io::stdout(), "Undone. {}", printable(&look, false))?;
            }
            _ => {}
        }
    }
    if host.session.is_playtest() && host.session.can_undo() {
        ask_for_ratings(&mut host.session, &keyboard)?;
    }
    Ok(())
}

fn begin(session: &mut Session, keyboard: &Keyboard) -> anyhow::Result<()> {
    if let Some(id) = session.unfinished().map(str::to_owned)
        && keyboard
            .line("Go on with the last game? (y, or Enter for a new one)")
            .is_some_and(|it| it.trim().starts_with(['y', 'Y']))
    {
        match session.turn_to(&id) {
            Ok(()) => return Ok(()),
            Err(why) => writeln!(io::stdout(), "{}", printable(&format!("{why:#}"), false))?,
        }
    }
    session.restart(keyboard.profile(), None);
    Ok(())
}

fn next_line(
    host: &mut Host,
    keyboard: &mut Keyboard,
    due: &mut Instant,
    told: &mut usize,
) -> anyhow::Result<Option<String>> {
    let commands = host.session.narrator().commands(&host.session.moves());
    let mut suggestions: Vec<String> = commands.iter().map(|it| printable(it, false)).collect();
    suggestions.extend(
        ["look", "inventory", "moves", "wait", "undo", "next", "help", "quit"].map(String::from),
    );
    keyboard.prompts.send(Prompt { text: "> ".to_owned(), suggestions })?;
    let Keyboard { lines, printer, .. } = keyboard;
    let receive =
        |patience: Option<Duration>| match lines.recv_timeout(patience.unwrap_or(Duration::MAX)) {
            Err(RecvTimeoutError::Timeout) => None,
            line => Some(line.ok().flatten()),
        };
    host.wait(due, receive, |session| {
        let news = news(session, told);
        match printer {
            _ if news.is_empty() => {}
            Some(printer) => drop(printer.print(news)),
            None => drop(write!(io::stdout(), "{news}")),
        }
    })
}

fn ask_for_ratings(session: &mut Session, keyboard: &Keyboard) -> anyhow::Result<()> {
    writeln!(io::stdout(), "\nA few questions. Enter skips one.")?;
    let Rateables { plot_points, interventions } = session.rateables();
    let path = session.rate(Ratings {
        overall: keyboard.rating("the story as a whole"),
        plot_points: keyboard.ratings(plot_points),
        interventions: keyboard.ratings(interventions),
    })?;
    Ok(writeln!(io::stdout(), "Thank you. The playtest is {}.", shown(&path.unwrap_or_default()))?)
}
