//! What can be written at the cursor.

use aem_diagnostics::{FileId, Rule};
use aem_engine::Outcome;
use aem_semantics::drama::Feature;
use aem_semantics::{DocumentKind, Parameter, REQUIREMENTS, SymbolKind, Types, lower};
use aem_syntax::{List, SyntaxKind, TextRange, TextSize, keywords};
use itertools::Itertools;

use super::place::Place;
use super::templates::{
    CONDITIONS, CONSTRAINTS, DOMAIN, EFFECTS, FIELDS, FILES, INTENDS, METHOD_FIELDS, PROBLEM,
    REPEATING, ROLE_FIELDS, STORY, Template,
};
use super::{Editor, signature_help};
use crate::findings::prose;
use crate::replay::{KnownDeadEnds, replay};
use crate::workspace::Pieces;
use crate::{Analysis, config};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// What it replaces.
    pub range: TextRange,
    pub text: String,
    /// The same with tab stops, in the snippet syntax that editors share.
    pub snippet: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Keyword,
    Symbol(SymbolKind),
}

struct Completer<'a> {
    editor: Editor<'a>,
    file: FileId,
    place: Place,
    found: Vec<Completion>,
}

impl Editor<'_> {
    pub fn completions(&self, file: FileId, offset: TextSize) -> Vec<Completion> {
        let mut completer =
            Completer { editor: *self, file, place: self.place(file, offset), found: Vec::new() };
        let mut documents = self.workspace.documents(file).into_iter();
        let around = documents.find(|it| it.define.range().contains(offset));
        match around.map(|it| it.kind).or(self.workspace.kind(file)) {
            _ if completer.place.comment.is_some() => completer.rules(offset),
            Some(DocumentKind::Plan) => drop(completer.moves()),
            Some(kind) => drop(completer.in_document(kind)),
            None => FILES
                .iter()
                .for_each(|(name, body)| completer.form(name, CompletionKind::Keyword, "", body)),
        }
        completer.found
    }
}

impl Completer<'_> {
    fn word(&mut self, label: &str, kind: CompletionKind, detail: impl ToString) {
        let (label, detail) = (label.to_owned(), detail.to_string());
        self.found.push(Completion {
            text: label.clone(),
            label,
            kind,
            detail,
            range: self.place.word,
            snippet: None,
        });
    }

    /// A list, or just its inside where the bracket has been typed.
    fn form(&mut self, label: &str, kind: CompletionKind, detail: &str, snippet: &str) {
        let is_opened = self.place.before.is_empty() && self.place.depth() > 0;
        let has_arguments = is_opened
            && self.place.list.items().any(|it| it.range().start() >= self.place.word.end());
        self.word(label, kind, detail);
        if let Some(last) = self.found.last_mut().filter(|_| !has_arguments) {
            last.snippet =
                Some(if is_opened { snippet.to_owned() } else { format!("({snippet})") });
            last.text = if is_opened { label.to_owned() } else { format!("({label})") };
        }
    }

    fn templates<'t>(&mut self, templates: impl IntoIterator<Item = &'t Template>) {
        templates.into_iter().for_each(|(name, rest)| {
            self.form(name, CompletionKind::Keyword, "", &format!("{name}{rest}"))
        });
    }

    fn rules(&mut self, offset: TextSize) {
        let Some(comment) = self.place.comment.clone() else { return };
        let typed = &comment.text()[..(offset - comment.text_range().start()).into()];
        if typed.contains("aem:") && typed.contains("allow(") && !typed.contains(')') {
            let word = typed.rsplit(['(', ',', ' ']).next().unwrap_or_default();
            self.place.word = TextRange::new(offset - TextSize::of(word), offset);
            let rules = Rule::ALL.iter().filter(|rule| config::can_be_silenced(**rule));
            rules.for_each(|rule| self.word(rule.code(), CompletionKind::Keyword, rule.summary()));
        }
    }

    /// Just the moves that are possible after the steps above.
    fn moves(&mut self) -> Option<()> {
        let Editor { workspace, analyses, .. } = self.editor;
        let analysis = workspace.search_result(self.editor.world(self.file)?, analyses)?;
        let (task, report) = Analysis::grounded(&analysis)?;
        let line = workspace.line_at(self.file, self.place.word.start());
        let step = Some(self.place.list.range())
            .filter(|it| self.place.depth() > 0 && line.contains_range(*it));
        let range = step.map_or(self.place.word, |step| step.cover(self.place.word));
        let plan = workspace.plan(self.file);
        let above = plan.steps.iter().filter(|step| step.range.start() < range.start()).count();
        let replay = replay(task, plan);
        let state =
            replay.states.get(above).filter(|state| task.outcome(state) == Outcome::Ongoing)?;
        let dead_ends = KnownDeadEnds::new(task, report);
        for (action, next) in task.moves(state) {
            let (named, is_fatal) =
                (task.name_move(action), dead_ends.describing(task, &next).is_some());
            let consequence = match task.outcome(&next) {
                Outcome::Win => "; wins",
                Outcome::Loss => "; loses",
                Outcome::Ongoing if is_fatal => "; a dead-end",
                Outcome::Ongoing => "",
            };
            self.place.word = range;
            self.word(
                &named.to_string(),
                CompletionKind::Symbol(SymbolKind::Action),
                prose::owner(&named) + consequence,
            );
        }
        Some(())
    }

    fn in_document(&mut self, kind: DocumentKind) -> Option<()> {
        let (depth, is_head) = (self.place.depth(), self.place.before.is_empty());
        if depth == 1 || (depth == 2 && is_head) {
            self.sections(kind);
            return None;
        }
        let section = self.place.section()?.head()?.name();
        if let ":domain" | ":problem" = section.as_str() {
            let wanted =
                if section == ":domain" { DocumentKind::Domain } else { DocumentKind::Problem };
            let workspace = self.editor.workspace;
            let headers = workspace.files().filter_map(|file| workspace.header(file, wanted));
            let names = headers.filter_map(|header| header.name.as_ref()).unique();
            names.for_each(|name| {
                self.word(name, CompletionKind::Symbol(SymbolKind::Domain), wanted.keyword())
            });
            return None;
        }
        let pieces = self.editor.pieces(self.file)?;
        let follows_dash = self.place.before.last().is_some_and(|it| it.is(SyntaxKind::Dash));
        let field = self.place.field();
        match section.as_str() {
            _ if (follows_dash && self.place.before.len() > 1)
                || (!is_head && self.place.list.is_headed("either")) =>
            {
                let names = pieces.domain.declarations.signature.hierarchy.names();
                names.for_each(|name| {
                    self.word(name, CompletionKind::Symbol(SymbolKind::Type), "type")
                });
            }
            ":requirements" => REQUIREMENTS
                .iter()
                .for_each(|(name, _)| self.word(name, CompletionKind::Keyword, "")),
            ":player" | ":synonyms" | ":description" => self.terms(pieces, &Types::any()),
            ":player-actions" | ":manager-actions" | ":verbs" | ":narration" | ":duration" => {
                let actions = pieces.domain.actions.iter();
                actions.for_each(|it| {
                    self.word(&it.action.name, CompletionKind::Symbol(SymbolKind::Action), "action")
                });
            }
            ":types" | ":constants" | ":objects" | ":predicates" | ":functions" | "domain"
            | "problem" | "story" => {}
            ":action" if depth == 2 => self.fields(FIELDS),
            ":method" if depth == 2 => self.fields(METHOD_FIELDS),
            ":htn" if depth == 2 => self.fields(&METHOD_FIELDS[..2]),
            ":task" if depth == 2 => self.fields(&METHOD_FIELDS[..1]),
            ":role" if depth == 2 && self.place.before.len() > 2 => self.fields(ROLE_FIELDS),
            ":role"
                if field.as_deref() == Some(":starts-in")
                    || depth == 2 && self.place.before.len() == 1 =>
            {
                self.terms(pieces, &Types::any())
            }
            ":tags" if depth == 2 && self.place.before.len() == 1 => {
                pieces.domain.methods.iter().for_each(|it| {
                    self.word(&it.method.name, CompletionKind::Symbol(SymbolKind::Method), "method")
                })
            }
            ":tags" | ":role" if !self.place.is_in_subtasks() => {
                let tags = pieces.story?.casting.casting.tags.values().flat_map(|it| it.keys());
                tags.unique().for_each(|it| self.word(it, CompletionKind::Keyword, "trait"));
            }
            ":quality" => Feature::ALL.iter().for_each(|it| {
                self.form(
                    it.name(),
                    CompletionKind::Keyword,
                    "",
                    &format!("{} ${{0:1}}", it.name()),
                )
            }),
            ":plot-point" | ":intervention" | ":player-goal" | ":example-story"
                if depth == 2 || field.as_deref() != Some(":when") =>
            {
                self.in_drama(pieces, &section, field.as_deref())
            }
            ":intendable" | ":delegatable" => {
                (pieces.domain.declarations.signature.predicates.keys()).for_each(|name| {
                    self.word(name, CompletionKind::Symbol(SymbolKind::Predicate), "predicate")
                })
            }
            ":constraints"
                if !self.is_binding_variables()
                    && self
                        .place
                        .lists()
                        .skip(usize::from(is_head))
                        .take_while(|it| !it.is_headed(":constraints"))
                        .all(|it| it.is_headed("and") || it.is_headed("forall")) =>
            {
                self.templates(CONSTRAINTS)
            }
            _ if self.place.list.is_headed("intends") && self.place.before.len() == 1 => {
                self.terms(pieces, &Types::any())
            }
            _ if matches!(field.as_deref(), Some(":parameters" | ":vars"))
                || self.is_binding_variables() => {}
            _ if matches!(field.as_deref(), Some(":agents" | ":actors")) => {
                self.terms(pieces, &Types::any())
            }
            _ => match self.editor.callee(self.file, &self.place) {
                Some((_, parameters)) => {
                    self.terms(pieces, &parameters.get(self.place.before.len() - 1)?.types)
                }
                None if self.place.is_in_subtasks() => {
                    let kinds = [SymbolKind::Task, SymbolKind::Action].into_iter();
                    for kind in kinds.take(if field.as_deref() == Some(":task") { 1 } else { 2 }) {
                        let declared = pieces.domain.declarations.signature.skeletons(kind);
                        declared.iter().for_each(|(name, it)| self.application(kind, name, &it[0]));
                    }
                }
                None if !is_head && self.place.list.is_headed("=") => {
                    self.terms(pieces, &Types::any())
                }
                None => self.formulas(
                    pieces,
                    section == ":init",
                    matches!(field.as_deref(), Some(":effect" | ":implies")),
                ),
            },
        }
        Some(())
    }

    fn sections(&mut self, kind: DocumentKind) {
        let templates = match kind {
            DocumentKind::Domain => DOMAIN,
            DocumentKind::Problem => PROBLEM,
            DocumentKind::Story | DocumentKind::Plan => STORY,
        };
        let define = self.place.lists().nth(self.place.depth() - 1);
        let others: Vec<List> =
            define.iter().flat_map(List::lists).filter(|it| *it != self.place.list).collect();
        let repeats = |name: &str| REPEATING.contains(&name);
        self.templates(
            templates
                .iter()
                .filter(|(name, _)| repeats(name) || !others.iter().any(|it| it.is_headed(name))),
        );
    }

    fn fields(&mut self, fields: &[Template]) {
        let written =
            self.place.list.items().filter(|it| it.range() != self.place.word).collect_vec();
        let is_missing =
            |name: &str| !written.iter().any(|it| it.as_word().is_some_and(|word| word.is(name)));
        for (name, rest) in fields.iter().filter(|(name, _)| is_missing(name)) {
            self.word(name, CompletionKind::Keyword, "");
            self.found
                .last_mut()
                .into_iter()
                .for_each(|last| last.snippet = Some(format!("{name}{rest}")));
        }
    }

    fn in_drama(&mut self, pieces: Pieces<'_>, section: &str, field: Option<&str>) {
        let fields = match section {
            ":plot-point" => lower::PLOT_POINT_FIELDS,
            ":intervention" => lower::INTERVENTION_FIELDS,
            ":player-goal" => lower::PLAYER_GOAL_FIELDS,
            _ => &[":weight"],
        };
        let points = pieces.story.map_or(&[][..], |story| &story.drama.drama.points);
        let is_value = self.place.depth() > 2
            || self.place.before.last().is_some_and(|it| it.is(SyntaxKind::Keyword));
        let labels = match field.filter(|_| is_value) {
            None if !is_value => {
                fields.iter().map(|it| (*it, CompletionKind::Keyword)).collect_vec()
            }
            Some(":location") => return self.terms(pieces, &Types::any()),
            Some(":subplot") => points
                .iter()
                .filter_map(|it| Some((it.subplot.as_deref()?, CompletionKind::Keyword)))
                .collect(),
            Some(":thoughts") => points
                .iter()
                .flat_map(|it| &it.thoughts)
                .map(|it| (it.as_str(), CompletionKind::Keyword))
                .collect(),
            Some(":when" | ":strength" | ":cost" | ":text" | ":weight" | ":essential") => {
                Vec::new()
            }
            _ => points
                .iter()
                .map(|it| (it.name.as_str(), CompletionKind::Symbol(SymbolKind::PlotPoint)))
                .collect(),
        };
        labels
            .into_iter()
            .unique_by(|it| it.0)
            .for_each(|(label, kind)| self.word(label, kind, ""));
    }

    fn is_binding_variables(&self) -> bool {
        let parent =
            self.place.list.parent().filter(|it| it.is_headed("forall") || it.is_headed("exists"));
        parent.is_some_and(|parent| parent.lists().next().as_ref() == Some(&self.place.list))
    }

    fn formulas(&mut self, pieces: Pieces<'_>, is_init: bool, in_effect: bool) {
        let is_condition = |it: List| {
            it.parent().is_some_and(|p| p.is_headed("when") && p.lists().next() == Some(it))
        };
        let is_effect = in_effect && !self.place.lists().any(is_condition);
        let is_derived =
            |name: &str| pieces.domain.axioms.iter().any(|it| it.axiom.predicate.name() == name);
        let signature = &pieces.domain.declarations.signature;
        let numeric = [keywords::COMPARISONS, keywords::ARITHMETIC, keywords::ASSIGNMENTS].concat();
        let owner = self
            .place
            .lists()
            .nth(usize::from(self.place.before.is_empty()))
            .and_then(|it| it.head());
        let kind = if owner.is_some_and(|it| keywords::contains(&numeric, it.text())) {
            SymbolKind::Function
        } else {
            SymbolKind::Predicate
        };
        for (name, overloads) in signature.skeletons(kind) {
            if !((is_init || is_effect) && is_derived(name)) {
                overloads.iter().for_each(|parameters| self.application(kind, name, parameters));
            }
        }
        if kind == SymbolKind::Function {
            return;
        }
        if pieces.domain.actions.iter().any(|it| it.action.agents.is_some()) {
            self.templates([&INTENDS]);
        }
        let operators = match (is_init, is_effect) {
            (true, _) => &["="],
            (_, true) => keywords::ASSIGNMENTS,
            _ => &["<", ">", "<=", ">="],
        };
        for operator in operators.iter().filter(|_| !signature.functions.is_empty()) {
            self.form(operator, CompletionKind::Keyword, "", &format!("{operator} ($1) $0"));
        }
        self.templates(if is_init {
            &[]
        } else if is_effect {
            EFFECTS
        } else {
            CONDITIONS
        });
    }

    fn application(&mut self, kind: SymbolKind, name: &str, parameters: &[Parameter]) {
        let escaped = |text: &str| text.replace('$', "\\$");
        let stops = (1..)
            .zip(parameters)
            .map(|(stop, it)| format!(" ${{{stop}:{}}}", escaped(&it.variable.name)));
        let snippet = escaped(name) + &stops.collect::<String>();
        self.form(
            name,
            CompletionKind::Symbol(kind),
            &signature_help::label(name, parameters).0,
            &snippet,
        );
    }

    fn terms(&mut self, pieces: Pieces<'_>, wanted: &Types) {
        let (hierarchy, offset) =
            (&pieces.domain.declarations.signature.hierarchy, self.place.word.start());
        let anchor = self.place.list.range().start().min(offset);
        let bindings = self.editor.notes(self.file).flat_map(|notes| &notes.bindings);
        for binding in bindings
            .filter(|it| it.scope.contains(anchor))
            .rev()
            .unique_by(|it| &it.name)
            .collect_vec()
            .into_iter()
            .rev()
        {
            if hierarchy.overlap(&binding.types, wanted) {
                self.word(
                    &binding.name,
                    CompletionKind::Symbol(SymbolKind::Variable(binding.range.start())),
                    &binding.types,
                );
            }
        }
        let own = pieces
            .problem
            .filter(|_| self.file != pieces.domain.file)
            .into_iter()
            .flat_map(|it| &it.objects);
        for object in
            pieces.domain.declarations.constants.iter().chain(own).unique_by(|it| &it.name)
        {
            if hierarchy.fits(&object.type_name, wanted) {
                self.word(
                    &object.name,
                    CompletionKind::Symbol(SymbolKind::Object),
                    &object.type_name,
                );
            }
        }
    }
}
