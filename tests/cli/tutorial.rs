//! `docs/tutorial.md`, carried out in an empty folder.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use itertools::Itertools;
use tempfile::TempDir;

use crate::{Output, repository};

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let page = fs::read_to_string(repository().join("docs/tutorial.md")).unwrap();
    let folder = TempDir::new().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_aem")).with_file_name("");
    let path = format!("{}:{}", programs.display(), env::var("PATH").unwrap());
    let mut commands = 0;
    for (prose, block) in page.split("```").tuples() {
        let (language, body) = block.split_once('\n').unwrap();
        if let Some((_, name)) =
            prose.trim_end().strip_suffix("`:").and_then(|it| it.rsplit_once(" as `"))
        {
            let file = folder.path().join(name);
            fs::create_dir_all(file.with_file_name(""))
                .and_then(|()| fs::write(file, body))
                .unwrap();
        }
        for exchange in body.split("$ ").skip(1).filter(|_| language == "console") {
            let (command, shown) = exchange.split_once('\n').unwrap();
            let mut shell = Command::new("sh");
            shell.args(["-c", command]).env("PATH", &path).current_dir(&folder);
            let Output { stdout, stderr, .. } = shell.output().unwrap().into();
            let printed = stdout + &stderr;
            for line in shown.lines().filter(|line| *line != "...") {
                assert!(printed.contains(line), "`{command}` lacks `{line}`:\n{printed}");
            }
            commands += 1;
        }
    }
    assert!(commands >= 6);
}
