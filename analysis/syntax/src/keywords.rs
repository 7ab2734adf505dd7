//! The words that give a file its structure.

/// The sections of a domain that come before its actions, in PDDL's order.
pub const DOMAIN_SECTIONS: &[&str] =
    &[":requirements", ":types", ":constants", ":predicates", ":functions", ":constraints"];

/// Lists of predicates, in the dialect with `:actors`.
pub const INTENTION_SECTIONS: &[&str] = &[":intendable", ":delegatable"];

/// The sections of a problem, in PDDL's order.
pub const PROBLEM_SECTIONS: &[&str] = &[
    ":domain",
    ":requirements",
    ":objects",
    ":htn",
    ":init",
    ":goal",
    ":constraints",
    ":metric",
    ":length",
];

pub const STORY_SECTIONS: &[&str] = &[
    ":problem",
    ":player",
    ":manager",
    ":player-actions",
    ":manager-actions",
    ":ending",
    ":test",
    ":intention-depth",
    ":plot-point",
    ":intervention",
    ":synthetic-interventions",
    ":player-goal",
    ":quality",
    ":example-story",
    ":synonyms",
    ":verbs",
    ":narration",
    ":description",
    ":refusal",
    ":wording",
    ":aim",
    ":role",
    ":tags",
    ":duration",
];

/// The sections of a domain that may repeat, each defining one thing.
pub const ITEM_SECTIONS: &[&str] =
    &[":action", ":derived", ":durative-action", ":axiom", ":task", ":method"];

/// The fields of an action, durative action or axiom.
pub const FIELDS: &[&str] = &[
    ":parameters",
    ":precondition",
    ":effect",
    ":agents",
    ":actors",
    ":consent",
    ":duration",
    ":condition",
    ":vars",
    ":context",
    ":implies",
];

/// The fields of an HDDL method. Some are synonyms, and two are also the names of sections.
pub const METHOD_FIELDS: &[&str] = &[
    ":parameters",
    ":task",
    ":precondition",
    ":ordered-subtasks",
    ":ordered-tasks",
    ":subtasks",
    ":tasks",
    ":ordering",
    ":order",
    ":constraints",
];

pub const COMPARISONS: &[&str] = &["=", "<", ">", "<=", ">="];
pub const ARITHMETIC: &[&str] = &["+", "-", "*", "/"];
pub const ASSIGNMENTS: &[&str] = &["assign", "increase", "decrease", "scale-up", "scale-down"];
pub const CONNECTIVES: &[&str] = &["and", "or", "not", "imply", "forall", "exists", "when"];

/// Operators whose last argument is a formula about a character's mind.
pub const MODALITIES: &[&str] = &["intends", "delegated", "believes"];

/// PDDL3's operators over whole trajectories.
pub const TRAJECTORY_OPERATORS: &[&str] = &[
    "always",
    "sometime",
    "within",
    "at-most-once",
    "sometime-after",
    "sometime-before",
    "always-within",
    "hold-during",
    "hold-after",
];

/// Whether `word` is in `set`, in any letter case.
pub fn contains(set: &[&str], word: &str) -> bool {
    set.iter().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

pub fn is_section(word: &str) -> bool {
    [DOMAIN_SECTIONS, INTENTION_SECTIONS, PROBLEM_SECTIONS, STORY_SECTIONS, ITEM_SECTIONS]
        .iter()
        .any(|set| contains(set, word))
}
