//! The real trainer, really training.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use aem_evaluate::arena::play_many;
use aem_evaluate::{Audit, Summary};
use aem_game::{Event, Game, HorizonMode, PlayerKind, Playthrough, Terms, random_stream};
use aem_ide::Overrides;
use aem_managers::methods::{Policy, Values};
use aem_managers::model::Model;
use aem_managers::{Kind, Options, registry};
use aem_project::Project;
use tempfile::TempDir;

/// A copy of an example.
struct World(TempDir);

impl World {
    fn new(example: &str) -> Self {
        let world = Self(TempDir::new().expect("a temporary folder"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(example);
        for file in fs::read_dir(source).expect("the example").flatten() {
            fs::copy(file.path(), world.0.path().join(file.file_name())).expect("a copy");
        }
        world
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).expect("it is readable");
        assert!(text.contains(old));
        fs::write(self.path(name), text.replace(old, new)).expect("it is writable");
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_aem-train"));
        command
            .env_clear()
            .env("CUDA_VISIBLE_DEVICES", "")
            .current_dir(&self.0)
            .arg(".")
            .args(arguments.split_whitespace());
        command
    }

    fn train(&self, arguments: &str) -> Model {
        let output = self.command(arguments).output().expect("it starts");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self.model()
    }

    fn refusal(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().expect("it starts");
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8_lossy(&output.stderr).into_owned()
    }

    fn model(&self) -> Model {
        Model::load(&self.path("problem.manager.safetensors")).expect("a whole model")
    }

    fn game(&self) -> Arc<Game> {
        let Project { workspace, layout } =
            Project::load(&[self.path("")], Overrides::default()).expect("the files");
        let task = workspace.ground(layout.worlds[0]).expect("a world").expect("a small one");
        Arc::new(Game::new(task, &[], Terms::default(), workspace.settings(layout.worlds[0])))
    }
}

#[test]
fn it_learns_nearly_the_best_play_and_the_true_values() {
    for (example, iterations) in [("monster", 12), ("thief", 8), ("apprentice", 30)] {
        let world = World::new(example);
        let (model, game) =
            (world.train(&format!("--iterations {iterations} --minutes 100")), world.game());
        let (audit, exact) = (
            Audit::new(&game, model.into(), 32, true).unwrap(),
            Values::new(&game, Policy::BestSafe).unwrap(),
        );
        assert!(
            (audit.expected_value - exact.of_start()).abs() < 0.03 && audit.value_error < 0.1,
            "{example}: {audit:?}"
        );
        assert!(example != "monster" || audit.dead_end_chance == 0.0, "{audit:?}");
        assert!(
            fs::read_to_string(world.path("problem.manager.svg"))
                .unwrap()
                .contains("value at the gate")
        );
    }
}

#[test]
fn it_learns_foresight_in_a_game_of_full_size() {
    let world = World::new("wintermoor");
    let output = world.command("--iterations 20 --minutes 100").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout);
    assert!(
        said.contains("trained on the CPU") && said.contains("against the curious one"),
        "{said}"
    );

    let (model, game) = (world.model(), world.game());
    assert_eq!(model.about.scoring, game.scoring);
    let options =
        Options { model: Some(model.into()), simulations: Some(60), ..Options::default() };
    let [learned, mediation, safe] = ["learned", "mediation", "safe"].map(|name| {
        let manager = name.parse::<Kind>().unwrap().prepare(&game, &options).unwrap();
        Summary::new(&game, &play_many(&game, &manager, PlayerKind::Curious, 200, 99))
    });
    assert!(2.0 * learned.dead_ends.mean <= mediation.dead_ends.mean, "{:?}", learned.dead_ends);
    assert!(learned.wins.mean >= mediation.wins.mean, "{:?}", learned.wins);
    assert!(learned.value.interval[0] > safe.value.interval[1], "{:?}", learned.value);

    // A person has no horizon, so nothing hurries the cook.
    let mut manager = registry::FOR_MODEL.prepare(&game, &options).unwrap().make();
    let mut play = Playthrough::new(&game, game.start(), HorizonMode::Receding);
    let named = |name: &str| {
        game.task.actions().keys().find(|&it| game.task.name_move(it).to_string() == name).unwrap()
    };
    let walks = ["gate lane", "lane green", "green inn", "inn kitchen"]
        .map(|it| format!("(walk isa {it})"));
    for step in
        walks.iter().map(String::as_str).chain(["(take isa loaf kitchen)", "(eat-loaf isa)"])
    {
        play.impose(&game, game.choice(play.position(), named(step)).unwrap());
    }
    manager.observe(Event::Began(play.position()));
    for _ in 0..40 {
        play.round(&game, &mut *manager, None, &mut random_stream(0, 0), |_, _| {});
    }
    assert!(game.choice(play.position(), named("(take isa loaf kitchen)")).is_some());
}

#[test]
fn it_stops_when_it_no_longer_improves() {
    let output = World::new("house").command("--minutes 100").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("it no longer improves"));
}

#[test]
fn a_seed_gives_one_model_on_any_threads() {
    let world = World::new("house");
    let [first, again, other] = ["1 --threads 1", "1 --threads 3", "2"]
        .map(|it| world.train(&format!("--fresh --iterations 2 --seed {it}")).current);
    assert!(first == again && first != other);
}

#[test]
fn a_kill_loses_nothing_that_was_reported_and_resume_goes_on() {
    let world = World::new("house");
    let mut child = world.command("--format json --seed 5").stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.nth(2).unwrap().unwrap().contains("\"iteration\":3"));
    child.kill().and_then(|()| child.wait()).unwrap();

    let (before, after) = (world.model().about, world.train("--resume --iterations 2").about);
    assert!(before.history.len() >= 3 && after.seed == 5);
    assert_eq!(after.history.split_last_chunk::<2>().unwrap().0, before.history);
}

#[test]
fn after_an_edit_it_starts_from_what_remains() {
    let world = World::new("apprentice");
    let before = world.train("--iterations 12");
    world.edit("problem.pddl", "street garden shed", "alley street garden shed");
    world.edit(
        "problem.pddl",
        "(door garden shed)",
        "(door shed alley) (door alley shed) (door garden shed)",
    );
    assert!(before.clone().for_game(&world.game()).is_err());
    assert!(world.refusal("--resume").contains("the world has changed"));

    let [warm, cold] = ["", "--fresh"].map(|it| world.train(&format!("{it} --iterations 1")).about);
    assert!(warm.vocabulary.moves.len() > before.about.vocabulary.moves.len());
    assert!(
        warm.history[0].value > cold.history[0].value + 0.3,
        "{:?}",
        (warm.history, cold.history)
    );
}

#[test]
fn a_player_with_an_aim_learns_too() {
    let world = World::new("thief");
    let value = |model: &Model| model.about.history.last().unwrap().value;
    assert!(value(&world.train("--player adversarial --iterations 6")) < -0.9);
    let (model, game) = (world.train("--fresh --player cooperative --iterations 8"), world.game());
    assert!(value(&model) > 0.7 && model.current.len() == 4);

    let learned = registry::FOR_MODEL
        .prepare(&game, &Options { model: Some(model.into()), ..Options::default() })
        .unwrap();
    assert!(
        Summary::new(&game, &play_many(&game, &learned, PlayerKind::Cooperative, 100, 0)).wins.mean
            > 0.8
    );
}

#[test]
fn the_papers_gate_refuses_a_model_that_only_wins_as_often() {
    let history = World::new("office").train("--gate paper --iterations 5").about.history;
    assert!(history[2..].iter().all(|it| it.candidate != it.value), "{history:?}");
}

#[test]
fn what_cannot_be_trained_says_why_and_harms_nothing() {
    let world = World::new("office");
    let refusal = world.refusal("--device cuda");
    let causes = ["libtorch_cuda.so: cannot open", "CUDA found no GPU"];
    assert!(causes.iter().any(|cause| refusal.contains(cause)), "{refusal}");
    assert!(world.refusal("--resume").contains("to resume"));

    fs::write(world.path("problem.manager.safetensors"), "my notes").unwrap();
    assert!(world.refusal("").contains("not a safetensors file"));
    assert_eq!(fs::read(world.path("problem.manager.safetensors")).unwrap(), b"my notes");

    world.edit("problem.pddl", "(lies brass-key hall)", "");
    assert!(world.refusal("--fresh").contains("cannot be finished"));
    world.edit("domain.pddl", "(at ?c ?from)", "(at ?c)");
    assert!(world.refusal("--fresh").contains("`aem check` says why"));
}
