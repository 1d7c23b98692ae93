//! The `musicc` binary.

fn main() -> std::process::ExitCode {
    musicc_cli::run(std::env::args_os()).into()
}
