//! Formulas and moves as parts of sentences.

use aem_diagnostics::wording::{code, series};
use aem_engine::report::Clause;
use aem_engine::{Motive, Move};
use aem_semantics::narrative::{Constraint, Memory};
use aem_semantics::{Atom, Side, Term};
use itertools::Itertools;

/// Longer lists are cut short.
const MAX_LISTED: usize = 8;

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

pub(crate) fn case(clauses: &[Clause]) -> String {
    series(clauses.iter().map(clause), "and")
}

fn clause(clause: &Clause) -> String {
    let (atoms, one_holds) = match clause {
        Clause::Atoms { atoms, one_holds } => (atoms, one_holds),
        Clause::Number(formula) => return format!("`{formula}` holds"),
    };
    if let [atom] = &atoms[..]
        && let Some((memory, constraint)) = atom.as_memory()
    {
        return remembered(memory, &constraint, *one_holds);
    }
    let runs = atoms.iter().chunk_by(|atom| atom.predicate.name());
    let runs = runs.into_iter().flat_map(|(_, run)| folded(&run.collect_vec())).collect_vec();
    match (&runs[..], one_holds) {
        ([one], true) => format!("{one} holds"),
        ([one], false) => format!("{one} does not hold"),
        ([first, second], false) => format!("neither {first} nor {second} holds"),
        (_, true) => format!("{} holds", abridged(runs, "or")),
        (_, false) => format!("none of {} holds", abridged(runs, "and")),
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

/// Atoms that differ in one place as one: `(at hero hall|porch|attic)`.
pub(super) fn folded(atoms: &[&Atom]) -> Vec<String> {
    let first = atoms[0];
    let varies =
        |at: &usize| atoms.iter().any(|it| it.arguments.get(*at) != first.arguments.get(*at));
    let is_uniform = atoms.iter().map(|atom| atom.arguments.len()).all_equal();
    let place = match (0..first.arguments.len()).filter(varies).exactly_one() {
        Ok(place) if is_uniform => place,
        _ => return atoms.iter().map(code).collect(),
    };
    let shown = if atoms.len() > MAX_LISTED { MAX_LISTED - 1 } else { atoms.len() };
    let mut choices = atoms[..shown].iter().map(|atom| atom.arguments[place].name()).join("|");
    if shown < atoms.len() {
        choices += &format!("|...{} more", atoms.len() - shown);
    }
    let mut all = first.clone();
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
