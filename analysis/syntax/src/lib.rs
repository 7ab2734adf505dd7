//! Text to a lossless tree. Parsing never fails: it gives a tree and a list of errors.
//!
//! PDDL, story files and plans are all s-expressions, so the tree has only lists and words. What
//! a list means is for `aem-semantics` to say.

mod brackets;
mod format;
pub mod keywords;
mod lexer;
mod parser;
mod transcript;
mod tree;

pub use format::format;
pub use parser::{MAX_DEPTH, Parse, SyntaxError, SyntaxErrorKind, parse, parse_plan};
pub use rowan::{GreenNode, TextRange, TextSize};
pub use tree::{List, Name, Sexp, SyntaxKind, SyntaxNode, SyntaxToken, Word};
