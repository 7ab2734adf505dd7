//! Trained models, on a machine with no libtorch.

use crate::{Office, repository};

const MODEL: &str = "problem.manager.safetensors";

/// With a model as the first format stored it, which every later version must open.
fn trained_office() -> Office {
    let office = Office::new();
    office.write(
        MODEL,
        std::fs::read(repository().join("tests/models/office-1.safetensors")).expect("the model"),
    );
    office
}

fn refusal(office: &Office, options: &str) -> String {
    let output = office.aem(&format!("eval . --manager learned {options}"));
    assert_eq!(output.status, 2);
    output.stderr
}

#[test]
fn a_stored_model_plays_whatever_the_files_layout() {
    let office = trained_office();
    office.write(
        "domain.pddl",
        format!("; a remark\n{}", office.text("domain.pddl").to_uppercase().replace('\n', "\r\n")),
    );
    let result = office.aem("eval . --manager learned --simulations 20 --format json").json();
    let figure = |name: &str| result["managers"][0][name].as_f64().unwrap();
    assert!(
        (figure("expected_value") - 71.1).abs() < 0.5 && figure("value_error") < 3.0,
        "{result}"
    );
    assert_eq!([figure("dead_end_rate"), figure("expected_dead_end_rate")], [0.0, 0.0]);
}

#[test]
fn a_model_keeps_its_horizon_and_plays_under_any_other() {
    let office = trained_office();
    let path = office.0.path().join(MODEL);
    let mut model = aem_managers::model::Model::load(&path).unwrap();
    model.about.scoring.horizon = 30;
    model.save(&path).unwrap();
    for (options, horizon) in [("", 30), ("--horizon 9", 9), ("--horizon 200", 200)] {
        let command = format!("eval . --manager learned --simulations 5 --format json {options}");
        let result = office.aem(&command).json();
        assert_eq!(result["horizon"], horizon);
        assert_eq!(result["managers"][0]["dead_end_rate"], 0.0);
    }
}

#[test]
fn a_stale_model_is_never_used() {
    let office = trained_office();
    assert!(refusal(&office, "--rewards 1,-2,0.5").contains("--rewards 1,-1,0.5`"));
    office.write("problem.story", "(define (story s) (:manager-actions burn))");
    assert!(refusal(&office, "").contains("is stale: the world has changed"));

    let office = trained_office();
    office.write(
        "problem.pddl",
        office.text("problem.pddl").replace("caretaker lounge", "caretaker hall"),
    );
    assert!(refusal(&office, "").contains("is stale: the world has changed"));
}

#[test]
fn a_missing_damaged_or_foreign_model_is_named() {
    assert!(refusal(&Office::new(), "").contains("`aem train` makes it"));
    let office = trained_office();
    let whole = office.bytes(MODEL);
    let replaced = |old: &[u8], new: &[u8]| {
        let at = whole.windows(old.len()).position(|it| it == old).unwrap();
        [&whole[..at], new, &whole[at + old.len()..]].concat()
    };
    let last = whole.len() - 4;
    for (bytes, cause) in [
        (Vec::new(), "not a safetensors file"),
        (whole[..last].to_vec(), "it is damaged"),
        ([&whole[..last], &[!whole[last]], &whole[last + 1..]].concat(), "checksum"),
        (replaced(b"(at visitor hall)", b"(at visitor hill)"), "checksum"),
        (replaced(b"\"aem-model\":\"1\"", b"\"aem-model\":\"9\""), "needs a newer aem"),
        (replaced(b"aem-model", b"any-model"), "not a model that aem trained"),
    ] {
        office.write(MODEL, bytes);
        let message = refusal(&office, "");
        assert!(message.contains(cause) && message.contains(MODEL), "{message}");
    }
}

#[test]
fn a_model_outlives_a_move_that_grounding_has_since_ruled_out() {
    let office = trained_office();
    let path = office.0.path().join(MODEL);
    let mut vocabulary = aem_managers::model::Model::load(&path).unwrap().about.vocabulary;
    let project =
        aem_project::Project::load(&[office.0.path().to_owned()], Default::default()).unwrap();
    let mut task = aem_engine::ground(
        &project.workspace.ground(project.layout.worlds[0]).unwrap().unwrap().source,
        1.0,
        &|| {},
    )
    .unwrap();
    let managers = task.actions_of(aem_semantics::Side::Manager).next();
    task.rules.actions.remove(managers.unwrap());
    assert!(vocabulary.is_of(&task));
    vocabulary.moves.retain(|it| !it.contains("caretaker"));
    assert!(!vocabulary.is_of(&task));
}
