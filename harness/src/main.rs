//! The `arbcheck` command.

fn main() -> std::process::ExitCode {
    arbcheck::cli::main()
}
