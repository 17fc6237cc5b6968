//! The `chomp` command.

fn main() -> std::process::ExitCode {
    chomp_tablebase::run_command_line()
}
