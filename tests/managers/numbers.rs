//! Numbers that a game takes past the values that were grounded.

use std::sync::Arc;

use aem_engine::Settings;
use aem_game::{Game, Terms};
use aem_play::Session;
use serde_json::{Value, json};

use crate::runtime::{call, foresee, idle, say};
use crate::{described, ground};

/// With its states listed if they can be, and without.
fn sessions(actions: &str, init: &str) -> [Session; 2] {
    let domain = format!(
        "(define (domain d) (:requirements :adl :numeric-fluents) (:predicates (ring) (a) (b) (done)) (:functions (coins)) {actions})"
    );
    let problem = format!("(define (problem p) (:domain d) (:init {init}) (:goal (done)))");
    let task =
        ground([("d.pddl", &domain), ("p.pddl", &problem), ("s.story", "(define (story s))")]);
    let listed = Game::new(task.clone(), &[], Terms::default(), Settings::default());
    [listed, described(&task, Terms::default())].map(|it| idle(&Arc::new(it)))
}

fn set_coins(session: &mut Session, coins: i32) -> Value {
    call(session, json!({ "op": "set", "values": { "(coins)": coins } }))
}

const SELL: &str =
    "(:action sell :precondition (ring) :effect (and (not (ring)) (increase (coins) 2)))";

#[test]
fn coins_that_are_set_and_then_earned_are_all_kept() {
    let tolls = "(:action tip :precondition (and (not (a)) (>= (coins) 2)) :effect (and (a) (decrease (coins) 2)))
        (:action bribe :precondition (and (not (b)) (>= (coins) 2)) :effect (and (b) (decrease (coins) 2)))
        (:action cross :precondition (or (ring) (and (a) (b))) :effect (done))";
    for mut session in sessions(&format!("{SELL} {tolls}"), "(ring) (= (coins) 1)") {
        assert_eq!(foresee(&mut session, "(sell)"), "yes");
        set_coins(&mut session, 3);
        assert_eq!(foresee(&mut session, "(sell)"), "unknown");
        let state = &say(&mut session, "sell")["state"];
        assert_eq!(
            [&state["facts"], &state["proofs_hold"], &state["outcome"]],
            [&json!(["(= (coins) 5)"]), &json!(false), &json!("playing")]
        );
        assert!(state["inventory"].to_string().contains("You have 5 coins"), "{state}");

        let save = call(&mut session, json!({ "op": "save" }))["save"].clone();
        assert_eq!(say(&mut session, "undo")["state"]["facts"][0], "(= (coins) 3)");
        call(&mut session, json!({ "op": "restore", "save": save }));
        assert_eq!(say(&mut session, "tip / bribe / cross")["state"]["outcome"], "won");
    }
}

#[test]
fn a_number_with_no_stand_in_is_refused_or_stops_the_story_and_never_wins_it() {
    let escape = "(:action escape :precondition (and (not (ring)) (<= (coins) 2)) :effect (done))";
    for mut session in sessions(&format!("{SELL} {escape}"), "(ring) (= (coins) 0)") {
        let refused = set_coins(&mut session, 9)["error"].to_string();
        assert!(refused.contains("no play gives `(coins)` the value 9"), "{refused}");
        set_coins(&mut session, 2);
        assert_eq!(foresee(&mut session, "(sell)"), "unknown");
        let sold = say(&mut session, "sell");
        assert!(sold["events"].to_string().contains("grown past what aem follows"), "{sold}");
        assert_eq!(sold["state"]["proofs_hold"], false);
        assert!(set_coins(&mut session, 0)["error"].is_string());
        assert_eq!(say(&mut session, "undo")["state"]["outcome"], "playing");
    }
}

#[test]
fn money_can_be_earned_for_ever_and_set_to_any_amount() {
    let farm = "(:action work :effect (increase (coins) 10))
        (:action feast :precondition (>= (coins) 30) :effect (and (a) (decrease (coins) 30)))
        (:action retire :precondition (a) :effect (done))";
    for mut session in sessions(farm, "(= (coins) 0)") {
        let rich = say(&mut session, &["work"; 300].join(" / "));
        assert_eq!(rich["state"]["facts"], json!(["(= (coins) 3000)"]));
        set_coins(&mut session, 25);
        let refused = say(&mut session, "feast")["events"].to_string();
        assert!(refused.contains("you have 25 coins, and that needs at least 30"), "{refused}");
        let state = &say(&mut session, "work / feast / retire")["state"];
        assert!(state["outcome"] == "won" && state["facts"].to_string().contains("(coins) 5)"));
    }
}

#[test]
fn a_number_that_only_a_set_let_change_can_be_set_back() {
    let never = "(:action pawn :precondition (and (not (a)) (not (b))) :effect (a))
        (:action wear :precondition (and (not (a)) (not (b))) :effect (b))
        (:action drop :precondition (ring) :effect (not (ring)))
        (:action flaunt :precondition (and (a) (b)) :effect (and (ring) (increase (coins) 1)))
        (:action spend :precondition (and (a) (b)) :effect (and (ring) (decrease (coins) 1)))
        (:action rest :precondition (>= (coins) 0) :effect (done))";
    for mut session in sessions(never, "(ring) (= (coins) 0)") {
        let facts = json!({ "(a)": true, "(b)": true, "(ring)": false });
        call(&mut session, json!({ "op": "set", "facts": facts }));
        assert_eq!(say(&mut session, "flaunt")["state"]["facts"][3], "(= (coins) 1)");
        assert_eq!(set_coins(&mut session, 0)["state"]["facts"], json!(["(a)", "(b)", "(ring)"]));
    }
}
