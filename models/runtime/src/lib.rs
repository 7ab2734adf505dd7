//! A session for game engines, behind four C functions. The WebAssembly build exports the same.
//!
//! A game opens what `aem export` wrote, and sends the requests of `docs/protocol.md` as JSON. The library
//! starts no thread, opens no file and reads no clock. No panic leaves it.

#![expect(unsafe_code, reason = "C passes raw pointers")]

#[cfg(target_family = "wasm")]
mod memory;
mod story;

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

pub use self::story::AemStory;

/// Opens the `length` bytes of an exported `file`, which can be freed afterwards. `manager` is a name such
/// as "safe", or null for the one that the file was exported with.
///
/// The result is never null, and must be closed. `aem_error` says whether it can be played.
///
/// # Safety
///
/// `file` points to `length` bytes or is null. `manager` is a string that ends in zero, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aem_open(
    file: *const u8,
    length: usize,
    manager: *const c_char,
) -> *mut AemStory {
    // SAFETY: the caller's promises.
    let (file, manager) = unsafe {
        (if file.is_null() { &[] } else { slice::from_raw_parts(file, length) }, text(manager))
    };
    Box::into_raw(Box::new(AemStory::open(file, manager.map(CStr::to_string_lossy).as_deref())))
}

/// Why the story cannot be played, or null if it can. The text lasts until the story is closed.
///
/// # Safety
///
/// `story` came from `aem_open` and is not closed, or is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aem_error(story: *const AemStory) -> *const c_char {
    // SAFETY: the caller's promise.
    match unsafe { story.as_ref() } {
        Some(story) => story.error().map_or(ptr::null(), CStr::as_ptr),
        None => c"the story is null".as_ptr(),
    }
}

/// Answers one `request`. Both are JSON in UTF-8, and a refusal is `{"error": "..."}`. The answer is never
/// null. It belongs to the story, and lasts until the next request or until the story is closed.
///
/// # Safety
///
/// `story` is as for `aem_error`, and no other thread is using it. `request` is a string that ends in zero, or null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aem_request(
    story: *mut AemStory,
    request: *const c_char,
) -> *const c_char {
    // SAFETY: the caller's promises.
    match unsafe { (story.as_mut(), text(request)) } {
        (Some(story), request) => story.answer(request.unwrap_or_default().to_bytes()).as_ptr(),
        (None, _) => cr#"{"error":"the story is null"}"#.as_ptr(),
    }
}

/// Frees the story, and all texts that came from it.
///
/// # Safety
///
/// `story` is as for `aem_error`, and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aem_close(story: *mut AemStory) {
    if !story.is_null() {
        // SAFETY: `aem_open` boxed it.
        drop(unsafe { Box::from_raw(story) });
    }
}

unsafe fn text<'a>(text: *const c_char) -> Option<&'a CStr> {
    // SAFETY: the callers' promises.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) })
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_header_is_what_cbindgen_makes_of_this_file() {
        let folder = env!("CARGO_MANIFEST_DIR");
        let config = cbindgen::Config::from_root_or_default(folder);
        let bindings =
            cbindgen::Builder::new().with_config(config).with_src(format!("{folder}/src/lib.rs"));
        let was_stale =
            bindings.generate().unwrap().write_to_file(format!("{folder}/include/aem.h"));
        assert!(!was_stale, "include/aem.h was out of date, and has been written again");
    }
}
