//! Refusals, scenes, narration and the aim.

use crate::Story;

/// `gullwrack`, with none of its story file's words.
fn bare_gullwrack(sections: &str) -> Story {
    let endings = "(:ending keeper (and (beacon-lit) (bell-hung))) (:ending smuggler (sailed))";
    Story::example("gullwrack", &format!("(:player wren) {endings} {sections}"))
}

const LADEN: &str =
    "take crowbar / harbour road / take boot / square / chapel / take all / square / tavern";

#[test]
fn a_refusal_says_what_is_in_the_way_and_what_to_try() {
    let office = Story::example("office", "");
    assert_eq!(office.last("take the key"), "You can't: you do not see the brass key here.");
    assert_eq!(
        office.last("hall / kitchen / lounge / go to the office"),
        "You can't: the way to the office is locked. You could try to unlock the office with the brass key."
    );
    assert_eq!(
        office.last("hall / take key / kitchen / lounge / enter office"),
        "You can't: the way to the office is locked. Do you want to unlock the office with the brass key first?"
    );
    assert_eq!(
        Story::example("mystery", "(:ending rung (worked bell-rope))")
            .last("quay / lighthouse / use the bell rope"),
        "You can't: you have not noticed the lamp and no one has received the tide chart. Do you want to examine the lamp first?"
    );
    let gullwrack = bare_gullwrack("");
    assert_eq!(
        gullwrack.last(&format!("{LADEN} / take pasty")),
        "You can't: your load is 5, and that needs under 5. Do you want to drop the boot first?"
    );
    assert_eq!(
        gullwrack.last("harbour road / square / chandlery / buy rope / buy music box"),
        "You can't: you have 2 coins, and that needs at least 3."
    );
    assert_eq!(gullwrack.last("take crowbar / eat it"), "You can't: the crowbar is not edible.");
}

#[test]
fn the_story_file_words_facts_both_ways_and_refusals() {
    let words = r#"(:wording (shut ?b) "?b is bolted" "?b gapes") (:wording (load) "" "your arms are full")
        (:wording (edible ?i) "?i is food" "?i is no food") (:wording (edible boot) "" "nobody is that hungry")
        (:refusal buy coins "?p can't afford ?i.") (:refusal swim "Not in these clothes")"#;
    let gullwrack = bare_gullwrack(words);
    for (lines, answer) in [
        ("harbour road / cottage / x cupboard", "The cupboard is bolted."),
        (
            "harbour road / cottage / open cupboard / open cupboard",
            "You can't: the cupboard gapes.",
        ),
        ("take crowbar / eat it", "You can't: the crowbar is no food."),
        ("harbour road / take boot / eat it", "You can't: nobody is that hungry."),
        (&format!("{LADEN} / take pasty"), "You can't: your arms are full."),
        (
            "harbour road / square / chandlery / buy rope / buy music box",
            "You can't afford the music box.",
        ),
        ("swim", "Not in these clothes."),
        ("i", "You carry nothing. You have 5 coins. Your oil is 8."),
    ] {
        assert!(gullwrack.last(lines).contains(answer), "{lines}: {}", gullwrack.last(lines));
    }
}

#[test]
fn containers_and_shops_show_what_they_hold_and_nothing_that_is_shut_away() {
    let gullwrack = bare_gullwrack("");
    let told = gullwrack.play(
        "harbour road / cottage / l / where are the matches? / take matches / open cupboard / l",
    );
    assert!(
        told[2].contains(
            "You see Tarn and the cupboard. Tarn has the brass key. The cupboard is shut."
        ),
        "{told:?}"
    );
    assert_eq!(told[3], "You have seen no such thing.");
    assert!(told[4].starts_with("You can't: you see no such thing here."));
    assert!(told[6].contains("The cupboard holds the matches."));
    let shop = gullwrack.last("harbour road / square / chandlery / l");
    assert!(
        shop.contains(
            "For sale: the music box (3 coins), the rope (3 coins) and the rum (2 coins)."
        ),
        "{shop}"
    );
    assert!(!Story::example("mystery", "").last("manor / study / l").contains("chart"));
}

#[test]
fn a_narration_agrees_with_the_player() {
    for (template, told) in [
        ("?p gobbles ?k and runs.", "You gobble the brass key and run."),
        (
            "?p quickly snatches ?k. ?p is pleased.",
            "You quickly snatch the brass key. You are pleased.",
        ),
        ("?k weighs down ?p's coat and boots.", "The brass key weighs down your coat and boots."),
        ("?k gives ?p shivers.", "The brass key gives you shivers."),
    ] {
        let office = Story::example("office", &format!("(:narration take \"{template}\")"));
        assert_eq!(office.last("hall / take key"), told);
    }
}

#[test]
fn the_aim_comes_from_the_goal_the_endings_and_the_roles() {
    let aim = |story: Story| story.interpreter.narrator.aim();
    assert_eq!(aim(Story::example("office", "")), "Your aim: reach the office.");
    assert_eq!(
        aim(bare_gullwrack("")),
        "Your aim: light the beacon and hang the clapper; or sail away."
    );
    assert_eq!(aim(bare_gullwrack("(:aim \"Get rich.\")")), "Get rich.");
    assert_eq!(
        aim(Story::example("comedy", "(:role theo (court theo noor))")),
        "Theo wants to court Noor. Your aim: see to it that Noor is dating."
    );
}
