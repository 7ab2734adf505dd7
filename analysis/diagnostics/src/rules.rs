//! Every rule, declared once. Its doc comment is what `aem explain` and `docs/rules.md` print.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    Note,
    Warning,
    Error,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What it takes to find a rule's findings, and what they do to the analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    /// Found by the engine.
    Play,
    /// The meaning is clear, and the world is analysed anyway.
    Slip,
    /// The meaning is not clear, so the verdicts are `unknown`. It cannot be silenced.
    Fault,
}

macro_rules! rules {
    ($($(#[doc = $doc:literal])+ $variant:ident = $code:literal, $level:ident, $category:ident;)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rule {
            $($(#[doc = $doc])+ $variant,)+
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn code(self) -> &'static str {
                match self { $(Self::$variant => $code,)+ }
            }

            /// The level that holds unless `aem.toml` says otherwise.
            pub fn level(self) -> Level {
                match self { $(Self::$variant => Level::$level,)+ }
            }

            pub fn category(self) -> Category {
                match self { $(Self::$variant => Category::$category,)+ }
            }

            fn doc_lines(self) -> &'static [&'static str] {
                match self { $(Self::$variant => &[$($doc),+],)+ }
            }
        }
    };
}

impl Rule {
    pub fn from_code(code: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.code() == code)
    }

    pub fn summary(self) -> &'static str {
        self.doc_lines()[0].trim()
    }

    pub fn how_to_accept(self) -> String {
        format!(
            "To accept the risk, set `{} = \"note\"` under `[rules]` in `aem.toml`.",
            self.code()
        )
    }

    /// Markdown, starting with the summary.
    pub fn explanation(self) -> String {
        let lines = self.doc_lines().iter().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }
}

rules! {
    /// No sequence of moves finishes the story.
    ///
    /// The finding names the part of the goal that fails and follows it back to a fact that nothing
    /// provides, or to two facts that exclude each other. Add the missing fact to `:init`, or an
    /// action that brings it about. Where there is no goal, it follows the first winning ending.
    UnreachableGoal = "unreachable-goal", Error, Play;

    /// One of the story's endings can never be reached.
    ///
    /// The finding follows its condition back to the cause, as `unreachable-goal` does. For a losing ending
    /// it is only a note.
    UnreachableEnding = "unreachable-ending", Error, Play;

    /// A losing ending holds only where the story is won too, so nobody ever loses by it.
    ///
    /// A win outranks a loss. Narrow the win so that it leaves out the losing case.
    HiddenEnding = "hidden-ending", Warning, Play;

    /// The claim of a `:test` is false.
    ///
    /// The finding has a witness, or says why there can be none.
    FailedTest = "failed-test", Error, Play;

    /// The claim of a `:test` was neither proved nor refuted within the budget.
    ///
    /// The exit status is 3, unless the rule is set to `note` or `allow`. Accepting `incomplete` does not
    /// accept this.
    UnsettledTest = "unsettled-test", Warning, Play;

    /// A `:test` passes only because no play puts it to the test.
    ///
    /// What it avoids holds at the start, or the later condition of a `before` is never reached, or for
    /// `needed`, no play wins.
    VacuousTest = "vacuous-test", Warning, Play;

    /// A plan headed `;;!ending: NAME` does not end there.
    WrongEnding = "wrong-ending", Error, Play;

    /// The player can make the story unwinnable, and the characters are not proved able to prevent it.
    ///
    /// The player gets there whatever the manager does (`forced`), or the manager can prevent it only
    /// by keeping the story from ever ending (`stalled`), or the world is too large to tell. The finding
    /// says what the move loses and what needed that, and the witness shows how to get there. Other moves
    /// that lose the same thing are named in it. Give the action a stronger precondition, add a way back, or
    /// declare the outcome an `:ending` in the story file. Where that file says `(:manager none)`, every
    /// dead-end is a softlock.
    Softlock = "softlock", Error, Play;

    /// An action can lead to a state from which the story cannot be won.
    ///
    /// For an action of the player's, the manager can prevent this, and the finding says how. For one
    /// of the manager's own it means "never do this here". Where no player is named, it says only
    /// that the dead-end is reachable. So it does where no way to win was found from before the last move,
    /// since an earlier one may then be at fault.
    DeadEnd = "dead-end", Warning, Play;

    /// A move cannot be undone, and closes off a winning ending, a plot point or a part of the map.
    ///
    /// That is often intended. It is where to look first when a later edit brings a dead-end. A move that is
    /// not shown to close anything off gets no finding, and one that closes off every win is a dead-end.
    Trap = "trap", Note, Play;

    /// An action can never run.
    ///
    /// The finding is on the precondition to blame. Where a domain has several problems, only an
    /// action that runs in none of them is reported.
    UnreachableAction = "unreachable-action", Warning, Play;

    /// The story could go on, but a character has no reason to take the step that it needs.
    ///
    /// It stands in place of `unreachable-goal`, `softlock`, `dead-end` or `failed-step` where only a motive is
    /// wanting. The finding names the step, and says whether a greater `:intention-depth` in the story
    /// file would do. If not, give the character an intention that the step serves. Where it stands for
    /// `unreachable-goal` or `softlock`, the exit status is 3.
    Unmotivated = "unmotivated", Warning, Play;

    /// An action is possible, but no character ever has a reason to take it.
    ///
    /// Or none has a reason for a step that must come first. Give one an intention that it serves, or
    /// leave out its `:agents` to make it an event.
    UnmotivatedAction = "unmotivated-action", Warning, Play;

    /// A character starts with an intention that nothing can bring about.
    ///
    /// It holds in no state, whatever anyone does and whatever their motives.
    UnachievableIntention = "unachievable-intention", Warning, Play;

    /// A plot point can never happen.
    ///
    /// Its `:when` holds in no state that the story reaches.
    UnreachablePlotPoint = "unreachable-plot-point", Warning, Play;

    /// A plot point can happen before one that it requires.
    ///
    /// `:after` says what the author expects, and only the world's rules can enforce it. The witness
    /// gets to the point while the required one has not happened.
    SequenceBreak = "sequence-break", Warning, Play;

    /// The story can be won without a plot point that is marked `:essential`.
    SkippablePlotPoint = "skippable-plot-point", Warning, Play;

    /// Plot points are each `:after` the other, so no story can keep to their order.
    CircularOrder = "circular-order", Warning, Slip;

    /// An intervention can never be used.
    ///
    /// Its `:when` never holds before its plot point has happened, or it re-enables a point that nothing
    /// denies temporarily.
    UnusableIntervention = "unusable-intervention", Warning, Play;

    /// An intervention can itself make the story unwinnable.
    ///
    /// It denies a point that every win needs, or causes one that is a dead-end. aem's managers never
    /// use it there, but a game's own manager might.
    InterventionSoftlock = "intervention-softlock", Warning, Play;

    /// A compound task has no method, so nothing that needs it can be done.
    TaskWithoutMethod = "task-without-method", Warning, Slip;

    /// A method can never apply, in any problem of its domain.
    ///
    /// Nothing leads to its task, or its precondition never holds, or one of its subtasks can never be done.
    UnusableMethod = "unusable-method", Warning, Play;

    /// A character's role can never be completed, whatever the others do.
    ///
    /// Every way of breaking it down comes to something impossible, or goes on for ever. A routine that
    /// repeats needs a method that ends it.
    ImpossibleRole = "impossible-role", Warning, Play;

    /// A `:role` is given to the player.
    ///
    /// A role says what a character does by itself, and the player's moves are for a person to choose.
    PlayerRole = "player-role", Warning, Slip;

    /// A personality has a trait that no method is tagged with, so it changes nothing.
    UnusedTrait = "unused-trait", Warning, Slip;

    /// A fluent is used, and nothing gives it a value.
    ///
    /// No move can calculate with it, not even for a cost, and neither a comparison with it nor the negation of
    /// one is true. One that is only ever increased, such as `total-cost`, is read as starting at 0,
    /// unless a condition depends on it and `:init` gives it a value for other objects.
    UndefinedFluent = "undefined-fluent", Warning, Play;

    /// A move would change one fluent in two ways at once, such as by `assign` and by `increase`.
    ///
    /// The result would depend on their order, so in PDDL there is no such move. Several increases and
    /// decreases add up. The witness ends with the move that cannot be made.
    ConflictingUpdates = "conflicting-updates", Warning, Play;

    /// The story is over before the first move.
    ///
    /// The goal, or a winning ending, holds in `:init`.
    GoalAlreadyTrue = "goal-already-true", Warning, Play;

    /// The analysis stopped before it had settled everything.
    ///
    /// What was reported is proved; what was not may still be there. The finding says what was tried, and
    /// what would help most: a plan file that wins, a cap on a fluent that keeps growing, or `--effort 10`,
    /// which gives ten times the work. The exit status is 3, unless the rule is set to `note` or `allow`.
    Incomplete = "incomplete", Warning, Play;

    /// A step of a plan cannot be taken.
    ///
    /// The finding names the precondition that does not hold, or says that no method of the problem's `:htn`
    /// leads to the step. Later steps are not replayed.
    FailedStep = "failed-step", Error, Play;

    /// A step of a plan leads into a dead-end.
    ///
    /// The story cannot be won after this step. Unless the world is `incomplete`, it could before.
    DeadEndStep = "dead-end-step", Warning, Play;

    /// A plan stops before the story ends, or goes on after it.
    UnfinishedPlan = "unfinished-plan", Note, Play;

    /// A witness that aem wrote as a plan file no longer shows its finding.
    ///
    /// The finding is mended, or the world has changed so that the steps no longer lead there. Either way
    /// the file can go. It is known by its `;;!witness:` line. Add or remove a step, or give it an `;;!ending:`, and
    /// it is a plan of your own, in which a step that fails is an error.
    OutdatedWitness = "outdated-witness", Note, Play;

    /// The world uses a construct that the analysis does not model.
    ///
    /// It is still parsed and its names are checked, but the verdicts are `unknown`: skipping the
    /// construct could give a wrong one. The exit status is 3, unless the rule is set to `note` or `allow`.
    Unsupported = "unsupported", Warning, Fault;

    /// The text is not well-formed.
    ///
    /// A missing or surplus bracket is reported where the grammar and the indentation place it, and
    /// the rest of the file is still checked.
    Syntax = "syntax", Error, Fault;

    /// A file is missing, empty, not text, or larger than aem reads.
    UnreadableFile = "unreadable-file", Error, Fault;

    /// `aem.toml` or `aem-baseline.json` has a mistake.
    InvalidConfig = "invalid-config", Error, Fault;

    /// A problem has no domain, or a story or plan has no problem.
    ///
    /// Files are paired by the names in them, nearest first. Where that is not enough, give the files
    /// on the command line or add a `[[world]]` to `aem.toml`.
    UnpairedFile = "unpaired-file", Error, Fault;

    /// A predicate, function or action is given the wrong number of arguments.
    WrongArity = "wrong-arity", Error, Fault;

    /// A variable is bound by no parameter and no quantifier.
    UnboundVariable = "unbound-variable", Error, Fault;

    /// A name refers to nothing, and its meaning cannot be inferred.
    UnknownName = "unknown-name", Error, Fault;

    /// Two parts of the world say things that cannot both be meant.
    ///
    /// For example: an object used as both a room and a key, a fact both true and false in `:init`,
    /// types that descend from each other, or a derived predicate that depends on its own negation.
    Conflict = "conflict", Error, Fault;

    /// aem has a bug, which stopped it from checking a world.
    InternalError = "internal-error", Error, Fault;

    /// A predicate is used and not declared.
    ///
    /// It is analysed as written. If it is close to a declared name it may be a misspelling, so
    /// `--fix` leaves it to you.
    UndeclaredPredicate = "undeclared-predicate", Warning, Slip;

    /// A function is used and not declared.
    UndeclaredFunction = "undeclared-function", Warning, Slip;

    /// A type is used and not declared.
    ///
    /// It is taken to be a kind of `object`.
    UndeclaredType = "undeclared-type", Warning, Slip;

    /// An object is used and not declared, or the domain uses an object of the problem.
    ///
    /// An undeclared object takes the type that its uses imply.
    UndeclaredObject = "undeclared-object", Warning, Slip;

    /// A feature is used and not listed in `:requirements`.
    ///
    /// Some planners refuse such a file.
    MissingRequirement = "missing-requirement", Warning, Slip;

    /// `:requirements` lists something that aem has not heard of.
    UnknownRequirement = "unknown-requirement", Warning, Slip;

    /// An argument cannot be of the type that its predicate declares.
    ///
    /// The atom is analysed as written: its truth does not depend on declared types.
    TypeMismatch = "type-mismatch", Warning, Slip;

    /// Something is declared or stated twice.
    Duplicate = "duplicate", Warning, Slip;

    /// A problem names another domain than the one that it is paired with, or none.
    DomainMismatch = "domain-mismatch", Warning, Slip;

    /// The meaning is clear, but other planners may refuse the way that it is written.
    ///
    /// For example: `?who -character`, no `:parameters`, `(not ...)` or `(and ...)` in `:init`, a
    /// constant in a declaration, two parent types, or sections out of order.
    Nonstandard = "nonstandard", Warning, Slip;

    /// A type gets its parent from the next line.
    ///
    /// Line breaks mean nothing in a typed list, so every name before `- food` is a kind of `food`,
    /// however it is laid out.
    SwallowedType = "swallowed-type", Warning, Slip;

    /// A predicate is declared and never used.
    UnusedPredicate = "unused-predicate", Warning, Slip;

    /// A parameter or quantified variable is never used.
    ///
    /// It multiplies the action's moves by the number of objects of its type. A parameter of type
    /// `player`, `npc` or `character` is not reported, since it says who acts.
    UnusedParameter = "unused-parameter", Warning, Slip;

    /// A type is declared and never used.
    UnusedType = "unused-type", Warning, Slip;

    /// An object is in no fact, and no action can bring it into play.
    UnusedObject = "unused-object", Warning, Slip;

    /// An `; aem: allow(rule)` comment silences nothing.
    UnusedSuppression = "unused-suppression", Warning, Slip;
}
