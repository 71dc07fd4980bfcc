//! The `lazysql` binary.

fn main() -> std::process::ExitCode {
    lazysql_cli::run(lazysql_drivers::registry())
}
