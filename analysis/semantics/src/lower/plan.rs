//! Plan files: one `(step a b)` a line, perhaps with a time before it and a duration after. FF and the HTN
//! planners number their steps, and leave out the brackets.

use aem_diagnostics::{FileId, wording};
use aem_syntax::{List, Sexp, SyntaxKind, TextRange};

use super::Lowerer;
use crate::numbers::{self, Number};
use crate::{
    Document, Name, Notes, Occurrence, Role, Signature, Symbol, SymbolKind, document, edits,
};

const HEADERS: [(&str, SymbolKind); 3] = [
    ("domain", SymbolKind::Domain),
    ("problem", SymbolKind::Problem),
    ("ending", SymbolKind::Ending),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanSource {
    pub file: FileId,
    /// In the order of their times, and else as they are written.
    pub steps: Vec<PlanStep>,
    /// From `;;!ending:`, which makes it a test.
    pub ending: Option<(Name, TextRange)>,
    pub notes: Notes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlanStep {
    pub range: TextRange,
    pub action: (Name, TextRange),
    pub arguments: Vec<(Name, TextRange)>,
}

pub fn plan(file: FileId, root: &List) -> PlanSource {
    let signature = Signature::default();
    let mut lowerer = Lowerer::new(file, &signature);
    for (key, kind) in HEADERS {
        if let Some((name, range)) = document::directive(root, key) {
            let occurrence = Occurrence { symbol: Symbol { kind, name }, role: Role::Read, range };
            lowerer.notes.occurrences.push(occurrence);
        }
    }
    lowerer.check_ending_header(root);
    let items = match Document::all(root).pop() {
        Some(document) => {
            if let Some(problem) = document.belongs_to() {
                lowerer.occurs(SymbolKind::Problem, Role::Read, &problem);
            }
            document.section(":steps").map(|steps| steps.tail()).unwrap_or_default()
        }
        None => root.items().collect(),
    };
    let mut time = Number::ZERO;
    let mut steps = Vec::new();
    for line in items.chunk_by(|_, next| edits::separator_before(next) == " ") {
        lowerer.line(line, &mut time, &mut steps);
    }
    steps.sort_by(|left, right| left.0.cmp(&right.0));
    PlanSource {
        file,
        steps: steps.into_iter().map(|(_, step)| step).collect(),
        ending: document::directive(root, "ending"),
        notes: lowerer.notes,
    }
}

impl Lowerer<'_> {
    /// A slip in that header would leave a plan that tests nothing.
    fn check_ending_header(&mut self, root: &List) {
        let tokens = root.0.children_with_tokens().filter_map(|element| element.into_token());
        for comment in tokens.filter(|token| token.kind() == SyntaxKind::Comment) {
            let text = comment.text().trim_start_matches([';', ' ']).to_lowercase();
            let key = text.strip_prefix('!').and_then(|it| it.trim().split([':', ' ']).next());
            if key.is_some_and(|key| key == "ending" || wording::nearest(key, ["ending"]).is_some())
                && !document::directive(root, "ending")
                    .is_some_and(|(_, value)| comment.text_range().contains_range(value))
            {
                self.malformed(comment.text_range(), "expected one header `;;!ending: NAME`");
            }
        }
    }

    /// A step with no time of its own has that of the one before.
    fn line(&mut self, line: &[Sexp], time: &mut Number, steps: &mut Vec<(Number, PlanStep)>) {
        let is = |item: &Sexp, text: &str| item.as_word().is_some_and(|word| word.is(text));
        let mut rest = line;
        let mut is_numbered = false;
        while let [item, after @ ..] = rest {
            match item {
                Sexp::List(list) if list.is_headed("non-executed") => {
                    for it in list.lists() {
                        self.bracketed_step(&it);
                    }
                }
                Sexp::List(list) => {
                    steps.extend(self.bracketed_step(list).map(|it| (time.clone(), it)));
                }
                Sexp::Word(word) if word.kind() == SyntaxKind::Number => {
                    is_numbered = true;
                    if after.first().is_some_and(|it| is(it, ":")) {
                        *time = numbers::parse(&word.name()).unwrap_or(time.clone());
                    }
                }
                _ if is(item, ":") || item.is(SyntaxKind::Duration) => {}
                _ if is_numbered => {
                    let words = rest.split(|it| it.is(SyntaxKind::Duration)).next().unwrap_or(rest);
                    let range = item.range().cover(words[words.len() - 1].range());
                    return steps.extend(self.step(words, range).map(|it| (time.clone(), it)));
                }
                _ if is(item, "step") || self.notes.has_fault() => {}
                _ => self.expected("a step in brackets, such as `(move hero hall)`", item),
            }
            rest = after;
        }
    }

    fn bracketed_step(&mut self, list: &List) -> Option<PlanStep> {
        self.step(&list.items().collect::<Vec<_>>(), list.range())
    }

    /// The value of an `expression` parameter, as the object that stands for it is named.
    fn literal_argument(&mut self, list: &List) -> String {
        let words = list.items().enumerate().map(|(place, item)| match item {
            Sexp::List(inner) => self.literal_argument(&inner),
            Sexp::Word(word) if word.is("not") => word.name().to_string(),
            Sexp::Word(word) => self
                .occurs(
                    if place == 0 { SymbolKind::Predicate } else { SymbolKind::Object },
                    Role::Read,
                    &word,
                )
                .to_string(),
        });
        format!("({})", words.collect::<Vec<_>>().join(" "))
    }

    fn step(&mut self, items: &[Sexp], range: TextRange) -> Option<PlanStep> {
        let mut words = Vec::new();
        for item in items {
            if let Sexp::List(literal) = item
                && !words.is_empty()
            {
                words.push((self.literal_argument(literal).into(), literal.range()));
                continue;
            }
            let Some(word) = item.as_name() else {
                self.expected("a name", item);
                return None;
            };
            let kind = if words.is_empty() { SymbolKind::Action } else { SymbolKind::Object };
            words.push((self.occurs(kind, Role::Read, word), word.range()));
        }
        if words.is_empty() {
            self.malformed(range, "the step is empty");
            return None;
        }
        Some(PlanStep { range, action: words.remove(0), arguments: words })
    }
}
