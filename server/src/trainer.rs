//! Finds `aem-train`, which is installed separately because it alone needs libtorch.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::Context;

/// The one beside this program, or else the one on the `PATH`. Never one in the current folder.
pub(crate) fn command() -> anyhow::Result<Command> {
    let beside = env::current_exe().ok().map(|path| path.with_file_name(""));
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = beside.into_iter().chain(env::split_paths(&path)).filter(|it| it.is_absolute());
    let mut programs =
        folders.map(|it| it.join("aem-train").with_extension(env::consts::EXE_EXTENSION));
    programs.find(|it| it.is_file()).map(Command::new).with_context(how_to_install)
}

fn how_to_install() -> String {
    const SCRIPT: &str = "models/train/install";
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(SCRIPT);
    let command = if script.is_file() {
        format!("`{}`", script.display())
    } else {
        format!("`{SCRIPT}` in aem's source")
    };
    format!("the trainer, `aem-train`, is not installed: run {command}")
}
