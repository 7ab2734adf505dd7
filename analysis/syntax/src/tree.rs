//! The tree, and typed views of it that skip whitespace, comments and brackets.

use rowan::{GreenNode, NodeOrToken, TextRange};
use smol_str::{SmolStr, StrExt};

use crate::lexer::is_dash;

/// A name in lower case, since PDDL ignores case.
pub type Name = SmolStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SyntaxKind {
    Root,
    List,
    Open,
    Close,
    Name,
    Variable,
    Keyword,
    Number,
    Dash,
    String,
    /// `[0.5]`, after a step of a timed plan.
    Duration,
    Whitespace,
    Comment,
    /// No part of PDDL, but people put them between names, where they can only mean a space.
    Comma,
    /// Text that is no part of PDDL, or a bracket too many.
    Error,
}

impl SyntaxKind {
    const ALL: [Self; 15] = [
        Self::Root,
        Self::List,
        Self::Open,
        Self::Close,
        Self::Name,
        Self::Variable,
        Self::Keyword,
        Self::Number,
        Self::Dash,
        Self::String,
        Self::Duration,
        Self::Whitespace,
        Self::Comment,
        Self::Comma,
        Self::Error,
    ];

    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::Comment | Self::Comma)
    }

    pub fn is_word(self) -> bool {
        matches!(
            self,
            Self::Name
                | Self::Variable
                | Self::Keyword
                | Self::Number
                | Self::Dash
                | Self::String
                | Self::Duration
        )
    }
}

impl From<SyntaxKind> for rowan::SyntaxKind {
    fn from(kind: SyntaxKind) -> Self {
        Self(kind as u16)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Pddl {}

impl rowan::Language for Pddl {
    type Kind = SyntaxKind;

    fn kind_from_raw(raw: rowan::SyntaxKind) -> SyntaxKind {
        SyntaxKind::ALL[usize::from(raw.0)]
    }

    fn kind_to_raw(kind: SyntaxKind) -> rowan::SyntaxKind {
        kind.into()
    }
}

pub type SyntaxNode = rowan::SyntaxNode<Pddl>;
pub type SyntaxToken = rowan::SyntaxToken<Pddl>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sexp {
    List(List),
    Word(Word),
}

impl Sexp {
    pub fn range(&self) -> TextRange {
        match self {
            Self::List(list) => list.range(),
            Self::Word(word) => word.range(),
        }
    }

    pub fn as_list(&self) -> Option<&List> {
        match self {
            Self::List(list) => Some(list),
            Self::Word(_) => None,
        }
    }

    pub fn as_word(&self) -> Option<&Word> {
        match self {
            Self::Word(word) => Some(word),
            Self::List(_) => None,
        }
    }

    /// This word, if it can name something. People name objects and problems `01`.
    pub fn as_name(&self) -> Option<&Word> {
        self.as_word().filter(|word| matches!(word.kind(), SyntaxKind::Name | SyntaxKind::Number))
    }

    pub fn is(&self, kind: SyntaxKind) -> bool {
        self.as_word().is_some_and(|word| word.kind() == kind)
    }

    /// A range that fits on a line: a word, or the opening of a list.
    pub fn focus(&self) -> TextRange {
        match self {
            Self::List(list) => list.focus(),
            Self::Word(word) => word.range(),
        }
    }
}

/// A bracketed list, or a whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct List(pub SyntaxNode);

impl List {
    /// A view whose ranges count from the start of `green`.
    pub fn new(green: GreenNode) -> Self {
        Self(SyntaxNode::new_root(green))
    }

    pub fn green(&self) -> GreenNode {
        self.0.green().to_owned()
    }

    pub fn range(&self) -> TextRange {
        self.0.text_range()
    }

    pub fn items(&self) -> impl Iterator<Item = Sexp> + use<> {
        self.0.children_with_tokens().filter_map(|child| match child {
            NodeOrToken::Node(node) => Some(Sexp::List(Self(node))),
            NodeOrToken::Token(token) => token.kind().is_word().then(|| Sexp::Word(Word(token))),
        })
    }

    pub fn lists(&self) -> impl Iterator<Item = Self> + use<> {
        self.0.children().map(Self)
    }

    /// The first item, if it is a word.
    pub fn head(&self) -> Option<Word> {
        self.items().next()?.as_word().cloned()
    }

    pub fn is_headed(&self, text: &str) -> bool {
        self.head().is_some_and(|head| head.is(text))
    }

    /// Every item but the first.
    pub fn tail(&self) -> Vec<Sexp> {
        self.items().skip(1).collect()
    }

    pub fn parent(&self) -> Option<Self> {
        self.0.parent().map(Self)
    }

    /// The whole list where it is on one line, and otherwise its opening.
    pub fn focus(&self) -> TextRange {
        let range = self.range();
        match self.head() {
            Some(head) if self.0.text().contains_char('\n') => {
                TextRange::new(range.start(), head.range().end())
            }
            _ => range,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word(pub SyntaxToken);

impl Word {
    pub fn kind(&self) -> SyntaxKind {
        self.0.kind()
    }

    pub fn range(&self) -> TextRange {
        self.0.text_range()
    }

    /// The word as the author wrote it.
    pub fn text(&self) -> &str {
        self.0.text()
    }

    pub fn name(&self) -> Name {
        if self.text().is_ascii() {
            return self.text().to_lowercase_smolstr();
        }
        self.text().replace(is_dash, "-").to_lowercase_smolstr()
    }

    pub fn is(&self, text: &str) -> bool {
        self.text().eq_ignore_ascii_case(text) || (!self.text().is_ascii() && self.name() == text)
    }
}
