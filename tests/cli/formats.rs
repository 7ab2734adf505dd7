use crate::{Office, aem};

#[test]
fn text() {
    insta::assert_snapshot!(aem("check examples/office").stdout);
}

#[test]
fn concise() {
    insta::assert_snapshot!(aem("check examples/ferry examples/monster --format concise").stdout);
}

#[test]
fn json() {
    insta::assert_snapshot!(aem("check examples/ferry --format json").stdout);
}

#[test]
fn evaluation() {
    insta::assert_snapshot!(aem("eval examples/office --breadth 6").stdout);
}

#[test]
fn picture() {
    insta::assert_snapshot!(aem("explore examples/office --format dot").stdout);
}

#[test]
fn charts_and_pictures_are_svg_with_their_labels() {
    for (arguments, label) in [
        ("eval examples/thief", "mediation"),
        ("eval examples/thief --breadth 4", "% of branches"),
        ("explore examples/thief", "DEAD-END"),
    ] {
        let svg = aem(&format!("{arguments} --format svg")).stdout;
        assert!(svg.contains("<svg") && svg.contains(label), "{arguments}");
    }
}

#[test]
fn sarif_has_the_witness_as_a_code_flow() {
    let log = aem("check examples/ferry --format sarif").json();
    let result = &log["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["softlock", "error"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "examples/ferry/domain.pddl"
    );
    assert_eq!(result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().len(), 3);
}

#[cfg(unix)]
#[test]
fn an_authors_text_stays_text() {
    let office = Office::new();
    office.write("a,b\n::error::%.pddl", "");
    office.write(
        "domain.pddl",
        office.text("domain.pddl").replace("(:action burn", "(:action burn ; \x1b[2J"),
    );
    let annotations = office.aem("check --format github").stdout;
    assert!(
        annotations.starts_with("::error file=a%2Cb%0A%3A%3Aerror%3A%3A%25.pddl,line=1,"),
        "{annotations}"
    );
    assert_eq!(annotations.lines().count(), 3);
    assert!(!office.aem("check").stdout.contains('\x1b'));
}

#[test]
fn sarif_has_no_empty_flow_and_describes_each_rule_within_githubs_limit() {
    let office = Office::new();
    office.write(
        "s.story",
        "(define (story s) (:problem enter-the-office)
           (:plot-point key :when (has visitor brass-key))
           (:plot-point start :when (at visitor porch) :after (key)))",
    );
    let run = &office.aem("check --format sarif").json()["runs"][0];
    let results = run["results"].as_array().unwrap();
    let at_once = results.iter().find(|it| it["ruleId"] == "sequence-break").unwrap();
    assert!(at_once.get("codeFlows").is_none());
    for rule in run["tool"]["driver"]["rules"].as_array().unwrap() {
        assert!((1..=1024).contains(&rule["fullDescription"]["text"].as_str().unwrap().len()));
    }
}

#[test]
fn each_line_of_githubs_log_has_its_own_place() {
    let log = aem("check examples/ferry --format github").stdout;
    let concise = aem("check examples/ferry --format concise").stdout;
    assert_eq!(log.lines().count(), concise.lines().count());
    for (command, line) in log.lines().zip(concise.lines()) {
        assert!(command.contains(line), "{command}");
    }
}
