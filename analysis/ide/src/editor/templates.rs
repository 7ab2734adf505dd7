//! The snippets that completion offers.

/// A keyword, and the snippet that follows it.
pub(super) type Template = (&'static str, &'static str);

pub(super) const FILES: &[Template] = &[
    (
        "domain",
        "define (domain ${1:name})\n  (:requirements :strips :typing)\n  (:types $2)\n  (:predicates\n    $0)",
    ),
    (
        "problem",
        "define (problem ${1:name})\n  (:domain $2)\n  (:objects $3)\n  (:init\n    $4)\n  (:goal (and $0))",
    ),
    ("story", "define (story ${1:name})\n  (:problem $2)\n  (:player $0)"),
];
pub(super) const DOMAIN: &[Template] = &[
    (":action", " ${1:name}\n  :parameters ($2)\n  :precondition (and $3)\n  :effect (and $0)"),
    (":task", " ${1:name} :parameters ($0)"),
    (":method", " ${1:name}\n  :parameters ($2)\n  :task ($3)\n  :ordered-subtasks (and $0)"),
    (":derived", " (${1:predicate}) $0"),
    (":axiom", "\n  :vars ($1)\n  :context (and $2)\n  :implies $0"),
    (":constraints", " (and $0)"),
    (":requirements", " $0"),
    (":types", " $0"),
    (":constants", " $0"),
    (":predicates", " $0"),
    (":functions", " $0"),
];
pub(super) const PROBLEM: &[Template] = &[
    (":domain", " $0"),
    (":objects", " $0"),
    (":htn", " :ordered-subtasks (and $0)"),
    (":init", " $0"),
    (":goal", " (and $0)"),
    (":constraints", " (and $0)"),
    (":metric", " minimize ($0)"),
];
pub(super) const STORY: &[Template] = &[
    (":ending", " ${1:name} ($2) :reward ${0:-1}"),
    (":test", " ${1:name} ($0)"),
    (":problem", " $0"),
    (":player", " $0"),
    (":manager", " none"),
    (":player-actions", " $0"),
    (":manager-actions", " $0"),
    (":intention-depth", " ${0:4}"),
    (":plot-point", " ${1:name} :when ($0)"),
    (":intervention", " ${1:name} :hint $2 :text \"$0\""),
    (":synthetic-interventions", ""),
    (":player-goal", " ${1:name} :from ($2) :until ($0)"),
    (":quality", " ($0)"),
    (":example-story", " ($0)"),
    (":role", " ${1:who} ($0)"),
    (":tags", " ${1:method} $0"),
    (":duration", " ${1:action} ${2:1} ${0:2}"),
    (":synonyms", " $1 \"$0\""),
    (":verbs", " $1 \"$0\""),
    (":narration", " $1 \"$0\""),
    (":description", " $1 \"$0\""),
    (":refusal", " $1 \"$0\""),
    (":wording", " ($1) \"$2\" \"$0\""),
    (":aim", " \"$0\""),
];
pub(super) const REPEATING: &[&str] = &[
    ":action",
    ":task",
    ":method",
    ":role",
    ":tags",
    ":duration",
    ":derived",
    ":axiom",
    ":ending",
    ":test",
    ":plot-point",
    ":intervention",
    ":player-goal",
    ":example-story",
    ":synonyms",
    ":verbs",
    ":narration",
    ":description",
    ":refusal",
    ":wording",
];
pub(super) const FIELDS: &[Template] = &[
    (":parameters", " ($0)"),
    (":precondition", " (and $0)"),
    (":effect", " (and $0)"),
    (":agents", " ($0)"),
];
pub(super) const METHOD_FIELDS: &[Template] = &[
    (":parameters", " ($0)"),
    (":ordered-subtasks", " (and $0)"),
    (":task", " ($0)"),
    (":precondition", " (and $0)"),
];
pub(super) const ROLE_FIELDS: &[Template] =
    &[(":personality", " ($0)"), (":reacts", " ($0)"), (":starts-in", " ($0)")];
pub(super) const CONDITIONS: &[Template] = &[
    ("and", " $0"),
    ("or", " $0"),
    ("not", " ($0)"),
    ("imply", " ($1) ($0)"),
    ("exists", " (?${1:x} - ${2:object}) ($0)"),
    ("forall", " (?${1:x} - ${2:object}) ($0)"),
    ("=", " $1 $0"),
];
pub(super) const EFFECTS: &[Template] = &[
    ("and", " $0"),
    ("not", " ($0)"),
    ("when", " ($1) ($0)"),
    ("forall", " (?${1:x} - ${2:object}) ($0)"),
];

pub(super) const INTENDS: Template = ("intends", " ${1:who} ($0)");
pub(super) const CONSTRAINTS: &[Template] = &[
    ("always", " ($0)"),
    ("sometime", " ($0)"),
    ("at-most-once", " ($0)"),
    ("sometime-before", " ($1) ($0)"),
    ("sometime-after", " ($1) ($0)"),
    ("and", " $0"),
    ("forall", " (?${1:x} - ${2:object}) ($0)"),
];
pub(super) const CLAIMS: &[Template] = &[
    ("possible", " ($0)"),
    ("never", " ($0)"),
    ("before", " ($1) ($0)"),
    ("needed", " ($0)"),
    ("recoverable", " ($0)"),
];
pub(super) const TEST_FIELDS: &[Template] = &[(":avoiding", " ($0)")];
pub(super) const ENDING: Template = ("ending", " $0");
