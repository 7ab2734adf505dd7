//! What a fatal move loses, and the chain from that to the win that needed it.

use aem_diagnostics::wording::{code, series};
use aem_diagnostics::{Label, Span};
use aem_engine::report::{Explanation, Loss, Need, Provider, Shortage, Stake, WayIn, Win};
use aem_semantics::{Formula, Term};
use itertools::Itertools;

use super::unreachable::{is_constraint, shown};
use super::{Findings, prose};

/// A longer chain is told by its first link and its milestones.
const MAX_LINKS_TOLD: usize = 2;
const MAX_MILESTONES: usize = 3;

/// Why a move is fatal.
#[derive(Default)]
pub(super) struct Chain {
    /// Each at its place in the source.
    pub(super) links: Vec<Label>,
    /// The same in a few lines.
    pub(super) summary: Vec<String>,
}

impl Chain {
    fn push(&mut self, span: Span, text: String) {
        self.summary.push(text.clone());
        self.links.push(Label { span, text });
    }
}

/// One need, or a run of them from one room to the next and the next.
struct Link<'l> {
    need: &'l Need,
    purpose: &'l Formula,
    is_a_run: bool,
}

/// From what is lost up to the link at `top`, counted from the win.
fn links_below(loss: &Loss, top: usize) -> Vec<Link<'_>> {
    let steps = loss.links().zip(&loss.needs).skip(top).collect_vec();
    let runs = steps.chunk_by(|(first, middle), (_, last)| {
        first.has_predicate_of(&middle.formula) && first.has_predicate_of(&last.formula)
    });
    runs.rev()
        .map(|run| Link { need: run[run.len() - 1].1, purpose: run[0].0, is_a_run: run.len() > 1 })
        .collect()
}

impl Findings<'_> {
    /// For a headline: "it loses `(has wren apple)` for good, and `feed-goat` needs it".
    pub(super) fn what_is_lost(&self, way_in: &WayIn) -> Option<String> {
        let Explanation { stake, shortage, circumstances, .. } = &way_in.explanation;
        if let Some(shortage) = shortage {
            return Some(self.what_runs_short(way_in, shortage));
        }
        let (Some(loss), Some(stake)) = (&way_in.loss, stake) else {
            return prose::change(circumstances);
        };
        Some(match (stake, self.place_left(way_in)) {
            (Stake::WayBack(lacking), Some(place)) => format!(
                "it leaves {} out of reach, and the way back to {place} needs it",
                shown(lacking)
            ),
            (_, Some(place)) => format!("it leaves no way back to {place}"),
            (Stake::Fact(thing), _) if thing != loss.lost() => {
                format!("it leaves {} out of reach for good", shown(thing))
            }
            _ => match loss.lost() {
                lost if is_constraint(lost) => format!("it breaks the constraint {}", shown(lost)),
                Formula::Not(made) => format!("it makes {} true for good", shown(made)),
                lost => format!("it loses {} for good, and {}", shown(lost), self.use_of(loss)),
            },
        })
    }

    /// By its name alone, if it is the player who has left it.
    fn place_left(&self, way_in: &WayIn) -> Option<String> {
        let place = way_in.explanation.place_left.as_ref()?;
        let lost = way_in.loss.as_ref()?.lost();
        let mut travellers = lost.terms().into_iter().map(Term::name).filter(|&it| it != place);
        let is_the_player = travellers.all(|it| self.world.cast.players.contains(it));
        Some(if is_the_player { code(place) } else { shown(lost) })
    }

    /// That walking needs a way is no news, so there it names what lies beyond.
    fn use_of(&self, loss: &Loss) -> String {
        let links = links_below(loss, 0);
        match (links.first(), links.iter().position(|it| self.is_telling(it))) {
            (None, _) => format!("{} needs it", self.win(loss.win).0),
            (Some(first), Some(0)) => format!("`{}` needs it", self.provider(first.need).0),
            (_, Some(telling)) => format!("with it {}", shown(links[telling].purpose)),
            (_, None) => format!("with it {}", shown(&loss.wanted)),
        }
    }

    /// Whether it is more than a walk or a definition.
    fn is_telling(&self, link: &Link<'_>) -> bool {
        let Provider::Action(schema) = link.need.provider else { return false };
        self.world.actions.get(schema).is_some_and(|it| it.as_walk().is_none())
    }

    fn what_runs_short(&self, way_in: &WayIn, shortage: &Shortage) -> String {
        let Shortage { before, after, is_too_high, .. } = shortage;
        let change = if before == after {
            format!("after it {after}")
        } else {
            format!("it takes `{}` from {} to {}", after.fluent, before.bounds, after.bounds)
        };
        let purpose = match (self.place_left(way_in), &way_in.loss) {
            (Some(place), _) => format!("for the way back to {place}"),
            (None, Some(loss)) => match (loss.links().nth_back(1), loss.needs.last()) {
                (Some(gain @ Formula::Atom(_)), _) => format!("for {}", shown(gain)),
                (_, Some(need)) => format!("for `{}`", self.provider(need).0),
                _ => format!("for {}", self.win(loss.win).0),
            },
            (None, None) => "to win from there".to_owned(),
        };
        format!("{change}, which is too {} {purpose}", if *is_too_high { "much" } else { "little" })
    }

    pub(super) fn chain(&self, way_in: &WayIn) -> Chain {
        let action = self.action(way_in.schema);
        let mut chain = Chain::default();
        if let Some(shortage) = &way_in.explanation.shortage {
            chain.push(action, self.numbers_of(shortage, way_in.chain()));
        }
        let Some(loss) = way_in.chain() else { return chain };
        if let Some(need) = &loss.way_back {
            let (name, span) = self.provider(need);
            let text = format!(
                "the way back by `{name}` needs {}, which is now out of reach",
                shown(&need.formula)
            );
            chain.push(span.unwrap_or(action), text);
        }

        let top = way_in.explanation.landmark.unwrap_or(0);
        let links = links_below(loss, top);
        for link in &links {
            let (name, span) = self.provider(link.need);
            let reach = if link.is_a_run { "on the way to" } else { "for" };
            let [needed, purpose] = [&link.need.formula, link.purpose].map(shown);
            chain
                .push(span.unwrap_or(action), format!("`{name}` needs {needed} {reach} {purpose}"));
        }
        if links.len() > MAX_LINKS_TOLD {
            chain.summary.truncate(chain.summary.len() - (links.len() - 1));
            chain.summary.push(self.milestones(&links[1..]));
        }

        let (win, span) = self.win(loss.win);
        let wanted = shown(loss.links().nth(top).unwrap_or(&loss.wanted));
        let text = match (self.all_wins(), way_in.explanation.landmark) {
            (None, _) => format!("{win} needs {wanted}"),
            (Some(all), Some(_)) => format!("{all} need {wanted}"),
            (Some(_), None) => format!("{win} needs {wanted}, and no other win is left either"),
        };
        chain.push(span, text);
        chain
    }

    /// "`(coins)` is 2 and `(price rope)` is 3, and nothing raises `(coins)`".
    fn numbers_of(&self, shortage: &Shortage, chain: Option<&Loss>) -> String {
        let compared = chain.iter().flat_map(|loss| &loss.readings);
        let others = compared.filter(|it| it.fluent != shortage.after.fluent).collect_vec();
        let counter =
            if others.is_empty() { "it".to_owned() } else { code(&shortage.after.fluent) };
        let mut values = series(others.into_iter().chain([&shortage.after]), "and");
        let (verb, opposite) =
            if shortage.is_too_high { ("lower", "raise") } else { ("raise", "lower") };
        // What is left may pay for the next step, though not for them all.
        if let Some(need) = shortage.demand.as_ref().and_then(|it| it.needs.last())
            && matches!(need.provider, Provider::Action(it) if shortage.drains.contains(&it))
            && counter == "it"
        {
            values += &format!(", `{}` {opposite}s it further", self.provider(need).0);
        }
        if shortage.refills.is_empty() {
            return format!("{values}, and nothing {verb}s {counter}");
        }
        let refills = shortage.refills.iter().map(|&it| code(&self.world.actions[it].name));
        let refills = prose::abridged(refills.unique().collect(), "and");
        format!("{values}, and from there {refills} cannot {verb} {counter} enough")
    }

    /// The last of the links' purposes, after the first few that tell something.
    fn milestones(&self, links: &[Link<'_>]) -> String {
        let (earlier, last) = links.split_at(links.len() - 1);
        let told =
            earlier.iter().filter(|it| self.is_telling(it)).take(MAX_MILESTONES - 1).chain(last);
        format!("that is the way to {}", told.map(|link| shown(link.purpose)).join(", then "))
    }

    fn win(&self, win: Win) -> (String, Span) {
        let (name, span) = match win {
            Win::GoalPart(part) => ("the goal".to_owned(), self.goal_parts().nth(part)),
            Win::Ending(index) => {
                (format!("the ending `{}`", self.world.endings[index].name), self.ending(index))
            }
        };
        (name, span.unwrap_or(self.goal()))
    }

    /// As the subject of a sentence, where there are several.
    fn all_wins(&self) -> Option<String> {
        let endings = self.world.endings.iter().filter(|ending| ending.reward.wins());
        let names = endings.map(|ending| code(&ending.name)).collect_vec();
        Some(match (self.world.goal.is_some(), &names[..]) {
            (_, []) | (false, [_]) => return None,
            (true, [only]) => format!("both the goal and the ending {only}"),
            (true, _) => "the goal and all the winning endings".to_owned(),
            (false, [first, second]) => format!("both winning endings, {first} and {second},"),
            (false, _) => format!("all {} winning endings", names.len()),
        })
    }

    /// In the order of the world's goal, to which the constraints are added.
    pub(super) fn goal_parts(&self) -> impl Iterator<Item = Span> {
        let written = self.problem.goal.iter().flat_map(|goal| &goal.ranges);
        let written = written.map(|&it| Span::new(self.problem.file, it));
        written.chain(self.lowered.linked.constraints.iter().copied())
    }

    pub(super) fn ending(&self, index: usize) -> Option<Span> {
        let story = self.lowered.story?;
        Some(Span::new(story.file, story.endings[index].1))
    }
}
