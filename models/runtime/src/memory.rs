//! JavaScript can pass bytes only by writing them into the module's own memory.

use std::ptr;

/// Gives `length` zeros, which are never null.
#[unsafe(no_mangle)]
extern "C" fn aem_allocate(length: usize) -> *mut u8 {
    Box::into_raw(vec![0_u8; length].into_boxed_slice()).cast()
}

/// # Safety
///
/// `bytes` came from `aem_allocate` with this `length`, and is not used again.
#[unsafe(no_mangle)]
unsafe extern "C" fn aem_deallocate(bytes: *mut u8, length: usize) {
    // SAFETY: the caller's promise.
    drop(unsafe { Box::from_raw(ptr::slice_from_raw_parts_mut(bytes, length)) });
}
