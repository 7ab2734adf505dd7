//! The real binaries, on real files.

mod bad_input;
mod commands;
mod formats;
mod models;
mod play;
mod repair;
mod status;
mod studio;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

struct Output {
    status: i32,
    stdout: String,
    stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
        Self {
            status: output.status.code().expect("it exits"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Output {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stderr))
    }
}

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("")
}

fn run(program: &str, folder: &Path, arguments: &str) -> Output {
    Command::new(program)
        .current_dir(folder)
        .args(arguments.split_whitespace())
        .output()
        .expect("it starts")
        .into()
}

fn aem(arguments: &str) -> Output {
    run(env!("CARGO_BIN_EXE_aem"), &repository(), arguments)
}

/// A folder that starts as a copy of `examples/office`.
struct Office(TempDir);

impl Office {
    fn new() -> Self {
        let office = Self(TempDir::new().expect("a temporary folder"));
        for name in ["domain.pddl", "problem.pddl"] {
            office.write(
                name,
                fs::read(repository().join("examples/office").join(name)).expect("the example"),
            );
        }
        office
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| fs::write(path, contents))
            .expect("it is writable");
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).expect("it is readable")
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).expect("it is UTF-8")
    }

    fn aem(&self, arguments: &str) -> Output {
        run(env!("CARGO_BIN_EXE_aem"), self.0.path(), arguments)
    }
}
