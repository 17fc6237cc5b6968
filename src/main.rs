//! The `chomp` command.

#[global_allocator]
static ALLOCATOR: chomp_tablebase::Allocator = chomp_tablebase::Allocator;

fn main() -> std::process::ExitCode {
    chomp_tablebase::run_command_line()
}
