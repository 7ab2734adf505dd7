//! What can be written at the cursor.

use aem_diagnostics::{FileId, Rule};
use aem_engine::Outcome;
use aem_semantics::drama::Feature;
use aem_semantics::{DocumentKind, Parameter, REQUIREMENTS, SymbolKind, Types, World, lower};
use aem_syntax::{List, SyntaxKind, TextRange, TextSize, keywords};
use itertools::Itertools;

use super::place::Place;
use super::templates::{
    CLAIMS, CONDITIONS, CONSTRAINTS, DOMAIN, EFFECTS, ENDING, FIELDS, FILES, INTENDS,
    METHOD_FIELDS, PROBLEM, REPEATING, ROLE_FIELDS, STORY, TEST_FIELDS, Template,
};
use super::{Editor, signature_help};
use crate::replay::{KnownDeadEnds, replay};
use crate::workspace::Lowered;
use crate::{Analysis, config};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// What comes of a move, where that is the end of the story or of all hope.
    pub consequence: Option<Consequence>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    Win,
    Loss,
    DeadEnd,
}

impl Consequence {
    pub fn name(self) -> &'static str {
        match self {
            Self::Win => "wins",
            Self::Loss => "loses",
            Self::DeadEnd => "dead-end",
        }
    }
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
            _ if completer.place.comment.is_some() => completer.in_comment(offset),
            Some(DocumentKind::Plan) => completer.moves(),
            Some(kind) => completer.in_document(kind),
            None => {
                for (name, body) in FILES {
                    completer.form(name, CompletionKind::Keyword, "", body);
                }
            }
        }
        completer.found
    }
}

impl Completer<'_> {
    fn word(
        &mut self,
        label: &str,
        kind: CompletionKind,
        detail: impl ToString,
    ) -> &mut Completion {
        self.found.push_mut(Completion {
            label: label.to_owned(),
            kind,
            detail: detail.to_string(),
            consequence: None,
            range: self.place.word,
            text: label.to_owned(),
            snippet: None,
        })
    }

    fn words(
        &mut self,
        labels: impl IntoIterator<Item = impl AsRef<str>>,
        kind: CompletionKind,
        detail: &str,
    ) {
        for label in labels {
            self.word(label.as_ref(), kind, detail);
        }
    }

    /// A list, or just its inside where the bracket has been typed.
    fn form(&mut self, label: &str, kind: CompletionKind, detail: &str, snippet: &str) {
        let is_opened = self.place.before.is_empty() && self.place.depth() > 0;
        let has_arguments = is_opened
            && self.place.list.items().any(|it| it.range().start() >= self.place.word.end());
        let completion = self.word(label, kind, detail);
        if !is_opened {
            completion.text = format!("({label})");
            completion.snippet = Some(format!("({snippet})"));
        } else if !has_arguments {
            completion.snippet = Some(snippet.to_owned());
        }
    }

    fn templates<'t>(&mut self, templates: impl IntoIterator<Item = &'t Template>) {
        for (name, rest) in templates {
            self.form(name, CompletionKind::Keyword, "", &format!("{name}{rest}"));
        }
    }

    fn in_comment(&mut self, offset: TextSize) {
        let Some(comment) = self.place.comment.clone() else { return };
        let typed = &comment.text()[..(offset - comment.text_range().start()).into()];
        if let Some(name) = typed.strip_prefix(";;!ending:")
            && let Some(lowered) = self.editor.lowered(self.file)
        {
            self.place.word = TextRange::new(offset - TextSize::of(name.trim_start()), offset);
            return self.ends(lowered);
        }
        if typed.contains("aem:") && typed.contains("allow(") && !typed.contains(')') {
            let word = typed.rsplit(['(', ',', ' ']).next().unwrap_or_default();
            self.place.word = TextRange::new(offset - TextSize::of(word), offset);
            for rule in Rule::ALL.iter().filter(|rule| config::can_be_silenced(**rule)) {
                self.word(rule.code(), CompletionKind::Keyword, rule.summary());
            }
        }
    }

    /// Just the moves that are possible after the steps above, with those that lose last.
    fn moves(&mut self) {
        let workspace = self.editor.workspace;
        let analysis = self.editor.search_result(self.file);
        let Some((task, report)) = analysis.as_deref().and_then(Analysis::grounded) else { return };
        let line = workspace.line_at(self.file, self.place.word.start());
        let mut range = self.place.word;
        if self.place.depth() > 0 && line.contains_range(self.place.list.range()) {
            range = range.cover(self.place.list.range());
        }
        let plan = workspace.plan(self.file);
        let above = plan.steps.iter().filter(|step| step.range.start() < range.start()).count();
        let replay = replay(task, plan);
        let Some(state) = replay.states.get(above) else { return };
        if task.outcome(state) != Outcome::Ongoing {
            return;
        }
        let dead_ends = KnownDeadEnds::new(task, report);
        for (action, next) in task.moves(state) {
            let named = task.name_move(action);
            let is_fatal = dead_ends.describing(task, &next).is_some();
            let consequence = match task.outcome(&next) {
                Outcome::Win => Some(Consequence::Win),
                Outcome::Loss => Some(Consequence::Loss),
                Outcome::Ongoing => is_fatal.then_some(Consequence::DeadEnd),
            };
            self.place.word = range;
            let kind = CompletionKind::Symbol(SymbolKind::Action);
            // A longer detail would cut the move short in the editor's list.
            self.word(&named.to_string(), kind, named.side.name()).consequence = consequence;
        }
        self.found.sort_by_key(|it| match it.consequence {
            Some(Consequence::Win) => 0,
            None => 1,
            Some(Consequence::Loss | Consequence::DeadEnd) => 2,
        });
    }

    fn in_document(&mut self, kind: DocumentKind) {
        let depth = self.place.depth();
        if depth == 1 || (depth == 2 && self.place.before.is_empty()) {
            return self.sections(kind);
        }
        let Some(section) = self.place.section().and_then(|it| it.head()) else { return };
        match section.name().as_str() {
            ":domain" => self.document_names(DocumentKind::Domain),
            ":problem" => self.document_names(DocumentKind::Problem),
            section => {
                if let Some(lowered) = self.editor.lowered(self.file) {
                    self.in_section(lowered, section);
                }
            }
        }
    }

    fn document_names(&mut self, kind: DocumentKind) {
        let workspace = self.editor.workspace;
        let headers = workspace.files().filter_map(|file| workspace.header(file, kind));
        let names = headers.filter_map(|header| header.name.as_ref()).unique();
        self.words(names, CompletionKind::Symbol(SymbolKind::Domain), kind.keyword());
    }

    fn in_section(&mut self, lowered: Lowered<'_>, section: &str) {
        let depth = self.place.depth();
        let is_head = self.place.before.is_empty();
        let follows_dash = self.place.before.last().is_some_and(|it| it.is(SyntaxKind::Dash));
        let field = self.place.field();
        match section {
            _ if (follows_dash && self.place.before.len() > 1)
                || (!is_head && self.place.list.is_headed("either")) =>
            {
                let names = lowered.domain.declarations.signature.hierarchy.names();
                self.words(names, CompletionKind::Symbol(SymbolKind::Type), "type");
            }
            ":requirements" => {
                self.words(REQUIREMENTS.iter().map(|(name, _)| name), CompletionKind::Keyword, "");
            }
            ":player" | ":synonyms" | ":description" => self.terms(lowered, &Types::any()),
            ":refusal" if self.place.before.len() > 1 => {
                let names = lowered.domain.declarations.signature.predicates.keys();
                self.words(names, CompletionKind::Symbol(SymbolKind::Predicate), "predicate");
            }
            ":player-actions" | ":manager-actions" | ":verbs" | ":narration" | ":refusal"
            | ":duration" => {
                let names = lowered.domain.actions.iter().map(|it| &it.action.name);
                self.words(names, CompletionKind::Symbol(SymbolKind::Action), "action");
            }
            ":types" | ":constants" | ":objects" | ":predicates" | ":functions" | "domain"
            | "problem" | "story" | ":aim" => {}
            ":action" if depth == 2 => self.fields(FIELDS),
            ":method" if depth == 2 => self.fields(METHOD_FIELDS),
            ":htn" if depth == 2 => self.fields(&METHOD_FIELDS[..2]),
            ":task" if depth == 2 => self.fields(&METHOD_FIELDS[..1]),
            ":role" if depth == 2 && self.place.before.len() > 2 => self.fields(ROLE_FIELDS),
            ":role"
                if field.as_deref() == Some(":starts-in")
                    || depth == 2 && self.place.before.len() == 1 =>
            {
                self.terms(lowered, &Types::any())
            }
            ":tags" if depth == 2 && self.place.before.len() == 1 => {
                let names = lowered.domain.methods.iter().map(|it| &it.method.name);
                self.words(names, CompletionKind::Symbol(SymbolKind::Method), "method");
            }
            ":tags" | ":role" if !self.place.is_in_subtasks() => {
                let tags = lowered.story.iter().flat_map(|it| it.casting.casting.tags.values());
                self.words(
                    tags.flat_map(|it| it.keys()).unique(),
                    CompletionKind::Keyword,
                    "trait",
                );
            }
            ":test" if depth == 2 && self.place.before.len() == 1 => {}
            ":test" if field.is_none() && depth == 2 && self.place.before.len() > 2 => {
                self.fields(TEST_FIELDS)
            }
            ":test" if field.is_none() && (depth == 2 || (depth == 3 && is_head)) => {
                self.templates(CLAIMS)
            }
            ":test" if !is_head && self.place.list.is_headed("ending") => self.ends(lowered),
            ":quality" => {
                for name in Feature::ALL.map(Feature::name) {
                    self.form(name, CompletionKind::Keyword, "", &format!("{name} ${{0:1}}"));
                }
            }
            ":plot-point" | ":intervention" | ":player-goal" | ":example-story"
                if depth == 2 || field.as_deref() != Some(":when") =>
            {
                self.in_drama(lowered, section, field.as_deref())
            }
            ":intendable" | ":delegatable" => {
                let names = lowered.domain.declarations.signature.predicates.keys();
                self.words(names, CompletionKind::Symbol(SymbolKind::Predicate), "predicate");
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
                self.terms(lowered, &Types::any())
            }
            _ if matches!(field.as_deref(), Some(":parameters" | ":vars"))
                || self.is_binding_variables() => {}
            _ if matches!(field.as_deref(), Some(":agents" | ":actors")) => {
                self.terms(lowered, &Types::any())
            }
            _ => match self.editor.callee(self.file, &self.place) {
                Some((_, parameters)) => {
                    if let Some(parameter) = parameters.get(self.place.before.len() - 1) {
                        self.terms(lowered, &parameter.types);
                    }
                }
                None if self.place.is_in_subtasks() => {
                    let kinds = [SymbolKind::Task, SymbolKind::Action].into_iter();
                    for kind in kinds.take(if field.as_deref() == Some(":task") { 1 } else { 2 }) {
                        let declared = lowered.domain.declarations.signature.skeletons(kind);
                        for (name, overloads) in declared {
                            self.application(kind, name, &overloads[0]);
                        }
                    }
                }
                None if !is_head && self.place.list.is_headed("=") => {
                    self.terms(lowered, &Types::any())
                }
                None => self.formulas(
                    lowered,
                    section == ":init",
                    matches!(field.as_deref(), Some(":effect" | ":implies")),
                ),
            },
        }
    }

    fn ends(&mut self, lowered: Lowered<'_>) {
        let endings = lowered.story.iter().flat_map(|story| &story.endings);
        let goal = lowered.problem.and_then(|it| it.goal.as_ref()).map(|_| World::GOAL);
        let names = endings.map(|(ending, _)| ending.name.as_str()).chain(goal);
        self.words(names, CompletionKind::Symbol(SymbolKind::Ending), "ending");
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
            self.word(name, CompletionKind::Keyword, "").snippet = Some(format!("{name}{rest}"));
        }
    }

    fn in_drama(&mut self, lowered: Lowered<'_>, section: &str, field: Option<&str>) {
        let fields = match section {
            ":plot-point" => lower::PLOT_POINT_FIELDS,
            ":intervention" => lower::INTERVENTION_FIELDS,
            ":player-goal" => lower::PLAYER_GOAL_FIELDS,
            _ => &[":weight"],
        };
        let points = lowered.story.map_or(&[][..], |story| &story.drama.drama.points);
        let is_value = self.place.depth() > 2
            || self.place.before.last().is_some_and(|it| it.is(SyntaxKind::Keyword));
        if !is_value {
            return self.words(fields, CompletionKind::Keyword, "");
        }
        match field {
            Some(":location") => self.terms(lowered, &Types::any()),
            Some(":subplot") => {
                let subplots = points.iter().filter_map(|it| it.subplot.as_ref());
                self.words(subplots.unique(), CompletionKind::Keyword, "");
            }
            Some(":thoughts") => {
                let thoughts = points.iter().flat_map(|it| &it.thoughts);
                self.words(thoughts.unique(), CompletionKind::Keyword, "");
            }
            Some(":when" | ":strength" | ":cost" | ":text" | ":weight" | ":essential") => {}
            _ => {
                let names = points.iter().map(|it| &it.name);
                self.words(names.unique(), CompletionKind::Symbol(SymbolKind::PlotPoint), "");
            }
        }
    }

    fn is_binding_variables(&self) -> bool {
        let parent =
            self.place.list.parent().filter(|it| it.is_headed("forall") || it.is_headed("exists"));
        parent.is_some_and(|parent| parent.lists().next().as_ref() == Some(&self.place.list))
    }

    fn formulas(&mut self, lowered: Lowered<'_>, is_init: bool, in_effect: bool) {
        let is_condition = |it: List| {
            it.parent().is_some_and(|p| p.is_headed("when") && p.lists().next() == Some(it))
        };
        let is_effect = in_effect && !self.place.lists().any(is_condition);
        let is_derived =
            |name: &str| lowered.domain.axioms.iter().any(|it| it.axiom.predicate.name() == name);
        let signature = &lowered.domain.declarations.signature;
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
                for parameters in overloads {
                    self.application(kind, name, parameters);
                }
            }
        }
        if kind == SymbolKind::Function {
            return;
        }
        if lowered.domain.actions.iter().any(|it| it.action.agents.is_some()) {
            self.templates([&INTENDS]);
        }
        if self.place.section().is_some_and(|it| it.is_headed(":test")) {
            self.templates([&ENDING]);
        }
        let operators = match (is_init, is_effect) {
            (true, _) => &["="],
            (_, true) => keywords::ASSIGNMENTS,
            _ => &["<", ">", "<=", ">="],
        };
        if !signature.functions.is_empty() {
            for operator in operators {
                self.form(operator, CompletionKind::Keyword, "", &format!("{operator} ($1) $0"));
            }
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

    fn terms(&mut self, lowered: Lowered<'_>, wanted: &Types) {
        let hierarchy = &lowered.domain.declarations.signature.hierarchy;
        let offset = self.place.word.start();
        let anchor = self.place.list.range().start().min(offset);
        let bindings = self.editor.notes(self.file).flat_map(|notes| &notes.bindings);
        // Of two with one name, the inner hides the outer.
        let in_scope = bindings.filter(|it| it.scope.contains(anchor));
        let visible = in_scope.rev().unique_by(|it| &it.name).collect_vec();
        for binding in visible.into_iter().rev() {
            if hierarchy.overlap(&binding.types, wanted) {
                self.word(
                    &binding.name,
                    CompletionKind::Symbol(SymbolKind::Variable(binding.range.start())),
                    &binding.types,
                );
            }
        }
        let own = match lowered.problem {
            Some(problem) if self.file != lowered.domain.file => &problem.objects[..],
            _ => &[],
        };
        for object in
            lowered.domain.declarations.constants.iter().chain(own).unique_by(|it| &it.name)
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
