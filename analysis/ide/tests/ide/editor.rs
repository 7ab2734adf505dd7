use aem_diagnostics::Span;
use aem_syntax::{TextRange, TextSize};
use itertools::Itertools;

use crate::fixture::{KITCHEN, at_cursor, kitchen};

const EXTRAS: &str = "== s.story\n(define (story s) (:problem escape) (:player tam) (:manager-actions douse) (:ending e (out cook)))
== a.plan\n;;!problem: escape\n(take tam)\n(douse cook)";

fn hover(text: &str) -> String {
    at_cursor(text, |editor, file, offset| editor.hover(file, offset).expect("a hover").1)
}

fn completions(text: &str) -> String {
    at_cursor(text, |editor, file, offset| {
        editor.completions(file, offset).into_iter().map(|it| it.label).join(" ")
    })
}

/// How many edits each file gets.
fn rename(from: &str, to: &str, name: &str) -> Result<String, String> {
    at_cursor(&(kitchen(&[(from, to)]) + EXTRAS), |editor, file, offset| {
        let files = editor
            .rename(file, offset, name)?
            .into_iter()
            .map(|edit| editor.workspace.path(edit.span.file));
        Ok(files
            .dedup_with_count()
            .map(|(count, path)| format!("{}:{count}", path.display()))
            .join(" "))
    })
}

#[test]
fn a_predicate_shows_its_comment_as_text_and_how_it_changes() {
    let text = kitchen(&[
        ("(fire) (out", "\n; not this\n(fire) ; *hot* <img> [a](b)\n(out"),
        ("(not (fire))", "(not (fi$0re))"),
    ]);
    assert_eq!(
        hover(&text),
        "```pddl\n(fire)\n```\n\n\\*hot\\* \\<img\\> \\[a\\]\\(b\\)\n\n**A trap**: once false, it stays false. Deleted by `douse`."
    );
    assert!(
        hover(&kitchen(&[("(lying) (holds", "(ca$0lm) (lying) (holds")])).contains("**Static**")
    );
}

#[test]
fn an_action_shows_its_owner_and_its_fatal_instances() {
    let text = kitchen(&[(
        "  (:action burn",
        "  ; Throws it\n  ; aem: allow(trap)\n  ; away\n  (:action bu$0rn",
    )]);
    let expected = "```pddl\n(burn ?p - player)\n```\n\nThrows it\naway\n\n\
        In `escape`: a move of the player's (by tam). 1 ground instance, of which **1 can lead into a dead-end**.";
    assert_eq!(hover(&text), expected);
}

#[test]
fn the_goal_shows_the_verdict_and_a_plan() {
    let text = hover(&kitchen(&[("(:goal", "(:go$0al")]));
    assert!(
        text.starts_with("**can be finished in 2 moves, dead-ends avoidable**")
            && text.contains("(take tam)\n(leave tam)"),
        "{text}"
    );
}

#[test]
fn a_step_shows_what_changed_and_the_state() {
    let text = hover(&format!("{KITCHEN}== a.plan\n(take tam)\n(bu$0rn tam)"));
    assert!(
        text.contains("This is a **dead-end**.\n\n```diff\n- (holds tam)\n```")
            && text.ends_with("```pddl\n(fire)\n```"),
        "{text}"
    );
    assert!(
        hover(&format!("{KITCHEN}== a.plan\n(bu$0rn tam)"))
            .ends_with("`(holds tam)` does not hold.")
    );
}

#[test]
fn completion_goes_by_context_and_type() {
    for (from, to, expected) in [
        (
            ":precondition (fire)",
            ":precondition ($0)",
            "fire holds lying out and or not imply exists forall =",
        ),
        ("(not (fire))", "(and (fi$0", "fire holds lying out and not when forall"),
        (
            "(not (fire))",
            "(when (and $0) (fire))",
            "fire holds lying out and or not imply exists forall =",
        ),
        ("(not (fire))", "(forall (?q - player) (out ?$0))", "?q"),
        ("(not (fire))", "(forall (?q $0) (fire))", ""),
        (":effect (out ?p))", ":effect (out $0", "?p"),
        ("(?n - npc)", "(?n - $0)", "npc player object"),
        (":precondition (fire)", ":$0", ":precondition :agents"),
        (
            "(:action douse",
            "($0) (:action douse",
            ":action :task :method :derived :axiom :constraints :constants :functions",
        ),
        ("(:init (lying)", "(:init (holds $0) (lying)", "tam"),
        ("(:init (lying)", "(:init $0 (lying)", "fire holds lying out"),
        ("(:domain kitchen)", "(:domain $0)", "kitchen"),
        ("(:action douse", "; a com$0ment\n(:action douse", ""),
    ] {
        assert_eq!(completions(&kitchen(&[(from, to)])), expected, "{to}");
    }
    assert_eq!(completions("\n== new.pddl\n$0"), "domain problem story");
    assert!(
        completions(&kitchen(&[("(:action douse", "; aem: allow($0\n(:action douse")]))
            .contains("softlock")
    );
}

#[test]
fn a_predicate_completes_to_a_snippet_with_or_without_its_brackets() {
    let snippet = |to: &str| {
        at_cursor(&kitchen(&[("(:init (lying)", to)]), |editor, file, offset| {
            editor.completions(file, offset).swap_remove(1).snippet
        })
    };
    assert_eq!(snippet("(:init (ho$0)").as_deref(), Some("holds ${1:?p}"));
    assert_eq!(snippet("(:init ho$0").as_deref(), Some("(holds ${1:?p})"));
    assert_eq!(snippet("(:init (ho$0 tam)"), None);
}

#[test]
fn a_plan_completes_to_the_moves_that_are_possible_there() {
    let at = |plan: &str| completions(&format!("{KITCHEN}== a.plan\n{plan}"));
    assert_eq!(at("$0\n(douse cook)"), "(take tam) (douse cook)");
    assert_eq!(at("(take tam)\n(douse cook)\n(le$0"), "(leave tam)");
    assert_eq!(at("(burn tam)\n$0"), "");
    assert_eq!(at("(take tam)\n$0"), "(leave tam) (douse cook) (burn tam)");
}

#[test]
fn signature_help_marks_the_parameter() {
    let text = kitchen(&[
        ("(lying) (holds", "(near ?a ?b - npc) (lying) (holds"),
        ("(:init", "(:init (near cook $0)"),
    ]);
    let help =
        at_cursor(&text, |editor, file, offset| editor.signature_help(file, offset)).unwrap();
    assert_eq!(&help.label[help.parameters[help.active].clone()], "?b - npc");
}

#[test]
fn a_definition_is_in_the_file_that_declares_it() {
    let found = at_cursor(
        &format!("{KITCHEN}== s.story\n(define (story s) (:problem escape) (:player T$0AM))"),
        |editor, file, offset| {
            let [Span { file, range }] = editor.definitions(file, offset)[..] else {
                panic!("not one definition")
            };
            (editor.workspace.path(file).to_owned(), editor.workspace.text(file)[range].to_owned())
        },
    );
    assert_eq!(found, ("/problem.pddl".into(), "tam".to_owned()));
}

#[test]
fn rename_reaches_problems_stories_and_plans() {
    assert_eq!(
        rename("(out tam)", "(out t$0am)", "kit").as_deref(),
        Ok("/problem.pddl:2 /s.story:1 /a.plan:1")
    );
    assert_eq!(
        rename("douse", "dou$0se", "quench").as_deref(),
        Ok("/domain.pddl:1 /s.story:1 /a.plan:1")
    );
    assert_eq!(
        rename("(out tam)", "(o$0ut tam)", "free").as_deref(),
        Ok("/domain.pddl:2 /problem.pddl:1 /s.story:1")
    );
    assert_eq!(
        rename("escape", "esc$0ape", "flee").as_deref(),
        Ok("/problem.pddl:1 /s.story:1 /a.plan:1")
    );
    assert_eq!(
        rename(":effect (out ?p)", ":effect (out ?$0p)", "who").as_deref(),
        Ok("/domain.pddl:3")
    );
}

#[test]
fn rename_of_a_parameter_reaches_its_narration_and_no_other() {
    let story = "== s.story\n(define (story s) (:problem escape)
        (:narration leave \"Out goes ?P, as ?p must.\") (:narration take \"?p takes it.\"))";
    let text = kitchen(&[(":effect (out ?p)", ":effect (out ?$0p)")]) + story;
    let renamed = at_cursor(&text, |editor, file, offset| {
        let edits = editor.rename(file, offset, "who").unwrap();
        let in_story = edits.iter().filter(|edit| edit.span.file != file);
        in_story.map(|it| editor.workspace.text(it.span.file)[it.span.range].to_owned()).join(" ")
    });
    assert_eq!(renamed, "?P ?p");
}

#[test]
fn rename_refuses_what_would_change_the_meaning() {
    for name in ["FIRE", "and", "player", "two words", "a)", "9", ""] {
        assert!(rename("(out tam)", "(o$0ut tam)", name).is_err(), "{name}");
    }
    assert!(rename("cook - npc", "cook - n$0pc", "extra").is_err());
    assert!(rename("cook - npc", "co$0ok - npc", "hero").is_ok());
    assert!(
        rename(":effect (out ?p)", ":effect (forall (?q) (when (holds ?$0q) (out ?p)))", "?p")
            .is_err()
    );
}

#[test]
fn hints_give_each_owner_even_when_the_world_cannot_be_ground() {
    for text in [
        kitchen(&[("(define", "$0(define")]),
        kitchen(&[("(define", "$0(define"), ("(out tam)", "(out)")]),
    ] {
        let hints = at_cursor(&text, |editor, file, _| {
            editor.hints(file, TextRange::up_to(TextSize::new(9999)))
        });
        assert_eq!(
            hints.into_iter().map(|hint| hint.label).join(" "),
            "player player player manager"
        );
    }
}

#[test]
fn a_file_has_an_outline_folds_and_tokens() {
    at_cursor(&kitchen(&[("(define", "; one\n; two\n$0(define")]), |editor, file, _| {
        let sections = editor.outline(file).remove(0).children;
        assert_eq!(
            sections.iter().map(|it| &it.name).join(" "),
            ":requirements :types :predicates take burn leave douse"
        );
        assert_eq!(sections[2].children.len(), 4);
        assert_eq!(
            editor.folds(file).iter().map(|it| (it.first_line, it.last_line)).collect_vec(),
            [(0, 1), (2, 9)]
        );
        assert!(
            editor
                .tokens(file)
                .iter()
                .tuple_windows()
                .all(|(left, right)| left.range.end() <= right.range.start())
        );
        assert_eq!(editor.search("DSE").into_iter().map(|it| it.0).join(" "), "douse");
    });
}

#[test]
fn no_place_in_a_half_typed_file_makes_a_query_panic() {
    let whole = KITCHEN.to_owned() + EXTRAS;
    let mut answers = 0;
    for (cut, _) in whole.char_indices().step_by(7).filter(|(at, _)| {
        !whole[..*at].lines().last().is_none_or(|it| it.starts_with('='))
            && !whole[*at..].starts_with(['\n', '='])
    }) {
        let rest = whole[cut..].find('\n').map_or("", |end| &whole[cut + end..]);
        at_cursor(&format!("{}$0{rest}", &whole[..cut]), |editor, file, offset| {
            answers += editor.completions(file, offset).len()
                + editor.references(file, offset).len()
                + editor.tokens(file).len();
            answers += editor.hover(file, offset).iter().len()
                + editor.signature_help(file, offset).iter().len();
            answers += editor.rename(file, offset, "x").iter().len() + editor.outline(file).len();
        });
    }
    assert!(answers > 1000);
}
