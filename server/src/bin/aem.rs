fn main() -> std::process::ExitCode {
    aem::run(<aem::Cli as clap::Parser>::parse().command)
}
