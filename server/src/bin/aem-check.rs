use clap::Parser;

/// Find unreachable goals, traps and softlocks in PDDL story worlds. The same as `aem check`.
#[derive(Parser)]
#[command(name = "aem-check", version)]
struct Cli {
    #[command(flatten)]
    check: aem::Check,
}

fn main() -> std::process::ExitCode {
    aem::run(aem::Command::Check(Cli::parse().check))
}
