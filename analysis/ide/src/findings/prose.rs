//! Formulas and moves as parts of sentences.

use aem_diagnostics::wording::{code, series};
use aem_engine::report::Circumstance;
use aem_engine::{Motive, Move};
use aem_semantics::narrative::{Constraint, Memory};
use aem_semantics::{Atom, Side, Term};
use itertools::Itertools;

/// Longer lists are cut short.
const MAX_LISTED: usize = 4;
/// A headline names no more of a move's effects.
const MAX_NEWS: usize = 2;
/// Nobody reads a formula whose words take more characters.
const MAX_SENTENCE: usize = 240;

/// "the player, tam" or "the manager, as the cook".
pub(crate) fn owner(it: &Move) -> String {
    match (it.side, &it.actor) {
        (Side::Player, Some(actor)) => format!("the player, {actor}"),
        (Side::Manager, Some(actor)) => format!("the manager, as {actor}"),
        (side, None) => format!("the {}", side.name()),
    }
}

/// "**Why**: `cook` wants `(at cook yard)`, for `(has cook egg)`, which they intend."
pub(crate) fn motive(Motive { character, chain }: &Motive) -> String {
    match &chain[..] {
        [intention] => format!("**Why**: `{character}` intends {intention}."),
        _ => format!("**Why**: `{character}` wants {}, which they intend.", chain.join(", for ")),
    }
}

/// Who makes a move of the manager's.
pub(crate) fn actor(it: &Move) -> &str {
    it.actor.as_deref().unwrap_or("the manager")
}

/// "Play is stuck when `(flooded)` holds, and `(opened chest)` does not."
pub(super) fn dead_end(circumstances: &[Circumstance]) -> Option<String> {
    let Literals { holding, failing, mut memories } = Literals::of(circumstances.iter());
    let mut parts = Vec::new();
    if !holding.is_empty() {
        let verb = if holding.len() == 1 { "holds" } else { "hold" };
        parts.push(format!("{} {verb}", series(&holding, "and")));
    }
    match &failing[..] {
        [] => {}
        [folded] if folded.contains('|') => parts.push(format!("no {folded} holds")),
        [one] if holding.is_empty() => parts.push(format!("{one} does not hold")),
        [one] => parts.push(format!("{one} does not")),
        [first, second] => parts.push(format!("neither {first} nor {second} holds")),
        _ => parts.push(format!("none of {} holds", series(&failing, "and"))),
    }
    parts.append(&mut memories);
    let sentence = format!("Play is stuck when {}.", parts.join(", and "));
    if sentence.len() > MAX_SENTENCE {
        return Some("The facts that make it a dead-end are in `--format json`.".to_owned());
    }
    (!parts.is_empty()).then_some(sentence)
}

/// What the fatal move does towards a dead-end: "it makes `(caught fox)` true".
pub(super) fn change(circumstances: &[Circumstance]) -> Option<String> {
    let news = circumstances.iter().filter(|it| it.is_new).take(MAX_NEWS);
    let Literals { holding, failing, memories } = Literals::of(news);
    match (&holding[..], &failing[..]) {
        ([], []) => memories.first().map(|it| format!("after it {it}")),
        ([], _) => Some(format!("it makes {} false", series(failing, "and"))),
        _ => Some(format!("it makes {} true", series(holding, "and"))),
    }
}

/// Circumstances, sorted by how they are told.
struct Literals {
    holding: Vec<String>,
    failing: Vec<String>,
    /// Each is a whole clause.
    memories: Vec<String>,
}

impl Literals {
    fn of<'c>(circumstances: impl Iterator<Item = &'c Circumstance>) -> Self {
        let mut holding = Vec::new();
        let mut denied = Vec::new();
        let mut memories = Vec::new();
        for Circumstance { formula, .. } in circumstances {
            match formula.as_literal() {
                Some((atom, holds)) if let Some((memory, constraint)) = atom.as_memory() => {
                    memories.push(remembered(memory, &constraint, holds));
                }
                Some((atom, false)) => denied.push(atom),
                _ => holding.push(code(formula)),
            }
        }
        let mut failing = Vec::new();
        let mut rest = &denied[..];
        while !rest.is_empty() {
            let is_a_run = |&length: &usize| varying_place(&rest[..length]).is_some();
            let run;
            (run, rest) = rest.split_at((2..=rest.len()).take_while(is_a_run).last().unwrap_or(1));
            failing.extend(folded(run));
        }
        Self { holding, failing, memories }
    }
}

/// What a constraint remembers of the story so far, or that it does not.
fn remembered(memory: Memory, constraint: &Constraint, holds: bool) -> String {
    let not = if holds { "" } else { " not" };
    let last = &constraint.conditions[constraint.conditions.len() - 1];
    match memory {
        Memory::Broken => format!("`{constraint}` has{not} been broken"),
        Memory::Met => format!("`{constraint}` has{not} been met"),
        Memory::Pending => format!("`{constraint}` is{not} waiting for `{last}`"),
        Memory::Begun => format!("`{last}` has{not} held"),
        Memory::Over => format!("`{last}` has{not} held and then stopped"),
    }
}

/// The one argument in which some atoms differ, if that is all.
fn varying_place(atoms: &[&Atom]) -> Option<usize> {
    if !atoms.iter().map(|atom| (&atom.predicate, atom.arguments.len())).all_equal() {
        return None;
    }
    let varies = |&place: &usize| !atoms.iter().map(|atom| &atom.arguments[place]).all_equal();
    (0..atoms[0].arguments.len()).filter(varies).exactly_one().ok()
}

/// Atoms that differ in one place as one: `(at hero hall|porch|attic)`.
pub(super) fn folded(atoms: &[&Atom]) -> Vec<String> {
    let Some(place) = varying_place(atoms) else { return atoms.iter().map(code).collect() };
    let shown = if atoms.len() > MAX_LISTED { MAX_LISTED - 2 } else { atoms.len() };
    let mut choices = atoms[..shown].iter().map(|atom| atom.arguments[place].name()).join("|");
    if shown < atoms.len() {
        choices += &format!("|...{} more", atoms.len() - shown);
    }
    let mut all = atoms[0].clone();
    all.arguments[place] = Term::Object(choices.into());
    vec![code(all)]
}

pub(super) fn abridged(mut items: Vec<String>, conjunction: &str) -> String {
    if items.len() > MAX_LISTED {
        let more = items.split_off(MAX_LISTED - 1).len();
        items.push(format!("{more} more"));
    }
    series(items, conjunction)
}
