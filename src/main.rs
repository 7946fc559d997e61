mod allocator;
mod cli;

use allocator::ExitOnFailure;

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: ExitOnFailure<mimalloc::MiMalloc> = ExitOnFailure(mimalloc::MiMalloc);

#[cfg(not(feature = "mimalloc"))]
#[global_allocator]
static ALLOCATOR: ExitOnFailure<std::alloc::System> = ExitOnFailure(std::alloc::System);

fn main() -> std::process::ExitCode {
    cli::main()
}
