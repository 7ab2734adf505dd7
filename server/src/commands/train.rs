//! `aem train`, which hands over to `aem-train`.

use std::ffi::OsString;

use anyhow::Context;
use clap::Args;

use super::Status;
use crate::trainer;

#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct Train {
    /// WORLD and the options, which `aem train --help` lists
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    arguments: Vec<OsString>,
}

impl Train {
    pub(crate) fn run(self) -> anyhow::Result<Status> {
        let mut command = trainer::command()?;
        command.args(self.arguments);
        // In our place, so that a signal meant for `aem train` reaches the trainer.
        #[cfg(unix)]
        let status = Err::<std::process::ExitStatus, _>(std::os::unix::process::CommandExt::exec(
            &mut command,
        ));
        #[cfg(not(unix))]
        let status = command.status();
        Ok(if status.context("cannot start `aem-train`")?.success() {
            Status::Clean
        } else {
            Status::Misuse
        })
    }
}
