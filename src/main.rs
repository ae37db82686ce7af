//! The `bench` command, with the allocator that suits it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;

use mimalloc::MiMalloc;

fn main() -> ExitCode {
    bench::main()
}

/// A call makes many small allocations, and mimalloc is quicker at those. But it holds on to large blocks after they
/// are freed, which adds up in a large run. So those come from the system's allocator.
struct BySize;

#[global_allocator]
static ALLOCATOR: BySize = BySize;

fn is_large(layout: Layout) -> bool {
    layout.size() >= 1 << 20
}

// SAFETY: a block is freed with the layout that it was allocated with, so it goes back to the allocator that gave it.
unsafe impl GlobalAlloc for BySize {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if is_large(layout) {
            unsafe { System.alloc(layout) }
        } else {
            unsafe { MiMalloc.alloc(layout) }
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if is_large(layout) {
            unsafe { System.dealloc(block, layout) }
        } else {
            unsafe { MiMalloc.dealloc(block, layout) }
        }
    }
}
