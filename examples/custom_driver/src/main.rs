//! The `lazysql` command and MCP server, with DuckDB beside the built-in engines.

fn main() -> std::process::ExitCode {
    lazysql_cli::run(lazysql::drivers::registry().with(custom_driver::DuckDb))
}
