//! The managers: what every one must do, in the arena and in play, and what each does.

mod cast;
mod drama;
mod every;
mod numbers;
mod players;
mod playtests;
mod runtime;
mod safety;
mod values;

use std::path::Path;
use std::sync::{Arc, LazyLock};

use aem_engine::{Budget, Cancel, Settings, Task};
use aem_evaluate::Summary;
use aem_evaluate::arena::{Record, play_many};
use aem_game::{Game, PlayerKind, Terms};
use aem_ide::Workspace;
use aem_managers::model::Model;
use aem_managers::{Kind, Options, Prepared};
use aem_play::{Archive, Session, Setup};

/// The one world of these files, each with its name.
fn ground(files: [(&str, &str); 3]) -> Arc<Task> {
    let mut workspace = Workspace::default();
    for (name, text) in files {
        workspace.set_file(Path::new(name), Ok(text.to_owned()));
    }
    workspace.ground(workspace.layout().worlds[0]).expect("a world").expect("a small one")
}

/// A game that knows its dead-ends only from the engine's report.
fn described(task: &Arc<Task>, terms: Terms) -> Game {
    let report = aem_engine::analyse_for_play(task, &[], Settings::default());
    Game::from_report(task.clone(), &report, &[], terms)
}

fn read(example: &str, name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples").join(example);
    std::fs::read_to_string(folder.join(name)).expect("the example")
}

/// An example as a game with a solved graph, and as one without.
fn games(example: &str, story: &str) -> [Arc<Game>; 2] {
    let domain = read(example, "domain.pddl").replace(":requirements", ":requirements :hierarchy");
    let task = ground([
        ("domain.pddl", &domain),
        ("problem.pddl", &read(example, "problem.pddl")),
        ("s.story", &format!("(define (story s) {story})")),
    ]);
    let terms = Terms::default();
    let mut listed = described(&task, terms);
    listed.list(terms, usize::MAX, &mut Budget::new(1.0, Cancel::default()));
    [listed, described(&task, terms)].map(Arc::new)
}

/// A full-size game, which takes seconds to analyse.
fn wintermoor() -> &'static Arc<Game> {
    static GAME: LazyLock<Arc<Game>> = LazyLock::new(|| {
        let names = ["domain.pddl", "problem.pddl", "problem.story"];
        let texts = names.map(|name| read("wintermoor", name));
        let task = ground([0, 1, 2].map(|file| (names[file], texts[file].as_str())));
        Arc::new(described(&task, Terms::default()))
    });
    &GAME
}

fn game(example: &str) -> Arc<Game> {
    let [listed, _] = games(example, "");
    listed
}

/// `learned` gets networks that know nothing, so all that it does is its search's doing.
fn quick(game: &Game) -> Options {
    let model = Model::new(game, PlayerKind::Random, 16, 0, None);
    Options { simulations: Some(60), model: Some(Arc::new(model)), ..Options::default() }
}

fn simulating(simulations: usize) -> Options {
    Options { simulations: Some(simulations), ..Options::default() }
}

fn kind(name: &str) -> Kind {
    name.parse().expect("a manager")
}

fn prepare(game: &Arc<Game>, name: &str, options: &Options) -> Prepared {
    kind(name).prepare(game, options).expect("all that it needs")
}

fn records(game: &Arc<Game>, name: &str, player: PlayerKind, count: usize) -> Vec<Record> {
    play_many(game, &prepare(game, name, &quick(game)), player, count, 7)
}

fn summary(game: &Arc<Game>, name: &str, player: PlayerKind, count: usize) -> Summary {
    Summary::new(game, &records(game, name, player, count))
}

fn session(game: &Arc<Game>, name: &str, options: Options) -> Session {
    let setup = Setup {
        game: game.clone(),
        wording: Default::default(),
        manager: kind(name),
        options,
        archive: Archive::default(),
        script: Vec::new(),
        world_name: String::new(),
        plan_header: String::new(),
        seed: 0,
        is_real_time: false,
    };
    Session::new(setup).expect("all that the manager needs")
}
