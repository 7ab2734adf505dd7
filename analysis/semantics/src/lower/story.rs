//! Story files: what PDDL cannot say.

use aem_diagnostics::{FileId, Rule};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange, keywords};

use super::{CastingSource, DramaSource, Lowerer, TestSource, WordingSource};
use crate::narrative::motives::MAX_DEPTH;
use crate::{Document, Ending, Name, Notes, Reward, Role, Side, Signature, SymbolKind};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Story {
    pub file: FileId,
    /// `(story NAME)`.
    pub title: TextRange,
    pub endings: Vec<(Ending, TextRange)>,
    pub tests: Vec<TestSource>,
    pub drama: DramaSource,
    pub casting: CastingSource,
    pub wording: WordingSource,
    /// False where the characters do not try to help the player.
    pub has_manager: bool,
    pub notes: Notes,
    pub(crate) intention_depth: Option<usize>,
    pub(crate) players: Vec<Name>,
    pub(crate) owners: Vec<(Name, Side, TextRange)>,
}

pub fn story(file: FileId, document: &Document, signature: &Signature) -> Story {
    let mut lowerer = Lowerer::new(file, signature);
    let mut players = Vec::new();
    let mut owners = Vec::new();
    let mut endings = Vec::new();
    let mut tests = Vec::new();
    let mut intention_depth = None;
    let mut has_manager = true;
    let mut wording = WordingSource::default();
    let sections = lowerer.sections(document, keywords::STORY_SECTIONS);
    let drama = lowerer.drama(&sections);
    let casting = lowerer.casting(&sections);
    for (keyword, section) in sections {
        match keyword.as_str() {
            ":problem" => {
                lowerer.names(&section, SymbolKind::Problem);
            }
            ":player" => {
                players
                    .extend(lowerer.names(&section, SymbolKind::Object).into_iter().map(|it| it.0));
            }
            ":manager" => has_manager = !lowerer.says_no_manager(&section),
            ":intention-depth" => intention_depth = lowerer.intention_depth(&section),
            ":synonyms" | ":description" | ":verbs" | ":narration" | ":refusal" | ":wording"
            | ":aim" => lowerer.wording(&keyword, &section, &mut wording),
            ":ending" => endings.extend(lowerer.ending(&section, &endings)),
            ":test" => tests.extend(lowerer.test(&section, &tests)),
            ":player-actions" | ":manager-actions" => {
                let side = if keyword == ":player-actions" { Side::Player } else { Side::Manager };
                let actions = lowerer.names(&section, SymbolKind::Action);
                owners.extend(actions.into_iter().map(|(name, range)| (name, side, range)));
            }
            _ => {}
        }
    }
    // No other planner reads this file, so it needs no requirements.
    lowerer.notes.features.clear();
    Story {
        file,
        title: document.title.range(),
        endings,
        tests,
        drama,
        casting,
        wording,
        has_manager,
        notes: lowerer.notes,
        intention_depth,
        players,
        owners,
    }
}

impl Lowerer<'_> {
    pub(super) fn names(&mut self, section: &List, kind: SymbolKind) -> Vec<(Name, TextRange)> {
        let mut names = Vec::new();
        for item in section.tail() {
            match item.as_name() {
                Some(word) => names.push((self.occurs(kind, Role::Read, word), word.range())),
                None => self.expected("a name", &item),
            }
        }
        names
    }

    fn says_no_manager(&mut self, section: &List) -> bool {
        let Some([written]) = self.arguments(section, "(:manager none)") else { return false };
        let is_none = written.as_word().is_some_and(|word| word.name() == "none");
        if !is_none {
            self.expected("`none`", &written);
        }
        is_none
    }

    fn intention_depth(&mut self, section: &List) -> Option<usize> {
        let [written] = self.arguments(section, "(:intention-depth NUMBER)")?;
        let depth =
            written.as_word().and_then(|it| it.name().parse().ok()).filter(|&it| it <= MAX_DEPTH);
        if depth.is_none() {
            self.expected(&format!("a whole number from 0 to {MAX_DEPTH}"), &written);
        }
        depth
    }

    fn ending(
        &mut self,
        section: &List,
        earlier: &[(Ending, TextRange)],
    ) -> Option<(Ending, TextRange)> {
        let items = section.tail();
        let (Some(word), Some(condition @ Sexp::List(_))) =
            (items.first().and_then(Sexp::as_name), items.get(1))
        else {
            self.malformed(section.focus(), "expected `(:ending NAME CONDITION :reward NUMBER)`");
            return None;
        };
        let name = self.occurs(SymbolKind::Ending, Role::Declaration, word);
        if earlier.iter().any(|(ending, _)| ending.name == name) {
            let message = format!("a second ending named `{name}`");
            self.report(self.diagnostic(Rule::Duplicate, word.range(), message));
        }
        self.next_slot = 0;
        let condition = self.formula(condition);
        let reward = match self.fields(&items[2..], &[":reward"]).get(":reward") {
            Some(written) => self.number(written)?,
            None => 0.0,
        };
        Some((Ending { name, condition, reward: Reward(reward) }, word.range()))
    }

    pub(super) fn number(&mut self, item: &Sexp) -> Option<f64> {
        let word =
            item.as_word().filter(|it| matches!(it.kind(), SyntaxKind::Number | SyntaxKind::Name));
        let number =
            word.and_then(|word| word.name().parse::<f64>().ok()).filter(|it| it.is_finite());
        if number.is_none() {
            self.expected("a number", item);
        }
        number
    }
}
