//! The `chomp` command.

// The Python module brings its own.
#[cfg(not(feature = "python"))]
#[global_allocator]
static ALLOCATOR: chomp_tablebase::Allocator = chomp_tablebase::Allocator;

fn main() -> std::process::ExitCode {
    chomp_tablebase::run_command_line()
}
