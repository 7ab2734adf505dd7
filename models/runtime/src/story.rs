//! A session that keeps its panics to itself.

use std::ffi::{CStr, CString};
use std::panic::{AssertUnwindSafe, catch_unwind};

use aem_play::protocol::Response;
use aem_play::{Session, Setup};
use anyhow::anyhow;

/// One story, with its games. Any thread can use it, but only one at a time.
pub struct AemStory {
    /// Or why there is none.
    session: Result<Session, CString>,
    answer: CString,
}

fn guarded<T>(work: impl FnOnce() -> T) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        anyhow!("this is a bug in aem, and the story must be opened again: {text}")
    })
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl AemStory {
    pub(crate) fn open(file: &[u8], manager: Option<&str>) -> Self {
        let session = guarded(|| Session::new(Setup::import(file, manager)?)).flatten();
        Self {
            session: session.map_err(|why| c_string(&format!("{why:#}"))),
            answer: CString::default(),
        }
    }

    pub(crate) fn error(&self) -> Option<&CStr> {
        self.session.as_ref().err().map(CString::as_c_str)
    }

    pub(crate) fn answer(&mut self, request: &[u8]) -> &CStr {
        self.answer_with(|session| session.respond(request))
    }

    fn answer_with(&mut self, respond: impl FnOnce(&mut Session) -> Response) -> &CStr {
        let response = match &mut self.session {
            Ok(session) => guarded(|| respond(session)).unwrap_or_else(|bug| {
                // It may have been left half way through a turn.
                self.session = Err(c_string(&bug.to_string()));
                bug.into()
            }),
            Err(why) => Response::Refused { error: why.to_string_lossy().into_owned() },
        };
        self.answer = c_string(&response.to_json());
        &self.answer
    }
}

#[cfg(test)]
mod tests {
    use super::AemStory;

    #[test]
    fn a_panic_is_an_error_and_ends_the_story() {
        let file =
            std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/models/office-1.aem"))
                .unwrap();
        let mut story = AemStory::open(&file, None);
        assert!(story.error().is_none());
        let answer = story.answer_with(|_| panic!("on purpose")).to_owned();
        assert!(answer.to_str().unwrap().starts_with(r#"{"error":"this is a bug in aem"#));
        assert!(story.error().unwrap().to_str().unwrap().ends_with("on purpose"));
        assert_eq!(story.answer(br#"{"op":"state"}"#), &*answer);
    }
}
