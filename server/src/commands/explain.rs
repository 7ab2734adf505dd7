//! `aem explain`.

use std::io::Write;

use aem_diagnostics::{Rule, wording};
use anyhow::anyhow;
use clap::Args;

use super::Status;

#[derive(Args)]
pub struct Explain {
    /// A rule such as `softlock`, or `values` for the numbers in hovers. Without one, the rules are listed
    rule: Option<String>,
    /// Explain every rule, as a Markdown page
    #[arg(long, conflicts_with = "rule")]
    all: bool,
}

pub(super) fn find_rule(code: &str) -> anyhow::Result<Rule> {
    Rule::from_code(&code.to_lowercase()).ok_or_else(|| {
        match wording::nearest(code, Rule::ALL.iter().map(|rule| rule.code())) {
            Some(near) => anyhow!("there is no rule `{code}`; did you mean `{near}`?"),
            None => anyhow!("there is no rule `{code}`; `aem explain` lists them"),
        }
    })
}

impl Explain {
    pub(crate) fn run(self, out: &mut Vec<u8>) -> anyhow::Result<Status> {
        if self.rule.as_deref() == Some("values") {
            write!(out, include_str!("values.md"))?;
        } else if let Some(code) = &self.rule {
            let rule = find_rule(code)?;
            writeln!(out, "{} ({})\n\n{}", rule.code(), rule.level().name(), rule.explanation())?;
        } else if self.all {
            writeln!(out, "# Rules\n\n<!-- Written by `aem explain --all`. -->")?;
            for rule in Rule::ALL {
                let code = rule.code();
                let level = rule.level().name();
                writeln!(out, "\n## {code}\n\nLevel: {level}. {}", rule.explanation())?;
            }
        } else {
            for rule in Rule::ALL {
                writeln!(out, "{:21} {:8} {}", rule.code(), rule.level().name(), rule.summary())?;
            }
        }
        Ok(Status::Clean)
    }
}
