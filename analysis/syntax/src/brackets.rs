//! Finds where a bracket went missing, or where there is one too many.
//!
//! Some tokens have only one right depth: `(define` is at 0, `(:action` at 1, `:effect` at 2.
//! These anchors cut the file into stretches, so a fault shows in the stretch that holds it and
//! spoils no other. Within a stretch whose brackets do not add up, the best evidence places the
//! repair: first the grammar (an atom holds no list), then indentation, then the stretch's end.

use crate::SyntaxKind::{self, Close, Keyword, Name, Number, Open, Variable};
use crate::keywords::{self, contains};
use crate::lexer::Token;

/// A token of the repaired file. Whitespace and comments are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Token(usize),
    Surplus(usize),
    MissingOpen,
    MissingClose,
}

pub(crate) fn repair(tokens: &[Token<'_>]) -> Vec<Piece> {
    let significant: Vec<usize> =
        (0..tokens.len()).filter(|&index| !tokens[index].kind.is_trivia()).collect();
    let mut file = File { tokens, lines: Vec::new() };
    let mut pieces = Vec::with_capacity(significant.len());
    let mut previous = Anchor { position: 0, depth: 0, lacks_open: false };
    let end = Anchor { position: significant.len(), ..previous };
    for anchor in anchors(tokens, &significant).into_iter().chain([end]) {
        let written = significant[previous.position..anchor.position].iter();
        let stretch = (previous.lacks_open.then_some(Piece::MissingOpen).into_iter())
            .chain(written.map(|&index| Piece::Token(index)))
            .collect();
        pieces.extend(file.balance(stretch, previous.depth, anchor.depth));
        previous = anchor;
    }
    pieces
}

#[derive(Clone, Copy)]
struct Anchor {
    position: usize,
    depth: usize,
    lacks_open: bool,
}

fn anchors(tokens: &[Token<'_>], significant: &[usize]) -> Vec<Anchor> {
    let token = |position: usize| &tokens[significant[position]];
    let follows = |position: usize, kind| position > 0 && token(position - 1).kind == kind;
    let count = |kind: SyntaxKind| tokens.iter().filter(|token| token.kind == kind).count();
    let adds_up = count(Open) == count(Close);
    let mut anchors = Vec::new();
    let mut in_define: bool = false;
    let mut fields: &[&str] = &[];
    for position in 0..significant.len() {
        let Token { kind, text, .. } = *token(position);
        let opening = |depth: usize| {
            let lacks_open = !follows(position, Open);
            Anchor { position: position - usize::from(!lacks_open), depth, lacks_open }
        };
        if kind == Name && text.eq_ignore_ascii_case("define") {
            let has_header = position + 1 < significant.len()
                && contains(&["(", "domain", "problem"], token(position + 1).text);
            if has_header && (position == 0 || follows(position, Open)) {
                anchors.push(opening(0));
                in_define = true;
                fields = &[];
            }
        } else if kind == Keyword && in_define {
            // `:task`, `:constraints` and `:duration` are both, and a section has a bracket before it.
            let is_field =
                contains(fields, text) && !(keywords::is_section(text) && follows(position, Open));
            if is_field {
                anchors.push(Anchor { position, depth: 2, lacks_open: false });
            } else if keywords::is_section(text)
                && (follows(position, Open) || follows(position, Close))
            {
                anchors.push(opening(1));
                fields = match () {
                    () if contains(&[":method", ":htn"], text) => keywords::METHOD_FIELDS,
                    () if contains(keywords::ITEM_SECTIONS, text) => keywords::FIELDS,
                    () => &[],
                };
            } else if follows(position, Open) {
                fields = &[];
            }
        } else if kind == Open
            && !in_define
            && !adds_up
            && starts_line(tokens, significant[position])
        {
            // A step of a plan. Layout is evidence only of a fault that is there without it.
            anchors.push(Anchor { position, depth: 0, lacks_open: false });
        }
    }
    anchors
}

fn starts_line(tokens: &[Token<'_>], index: usize) -> bool {
    index == 0 || tokens[index - 1].text.contains('\n')
}

/// A list that has been opened and not yet closed.
#[derive(Default)]
struct Frame<'a> {
    head: Option<Token<'a>>,
    second: Option<Token<'a>>,
    items: usize,
    indent: usize,
}

impl Frame<'_> {
    fn head_is(&self, words: &[&str]) -> bool {
        self.head.is_some_and(|head| contains(words, head.text))
    }

    fn holds_only_lists(&self) -> bool {
        self.head_is(keywords::CONNECTIVES)
            || self.head_is(&[":init", ":goal", ":predicates", "define"])
    }

    fn refuses_a_list(&self) -> bool {
        let Some(head) = self.head else { return false };
        let is_timed = self.head_is(&["at", "over"])
            && self.second.is_some_and(|second| {
                second.kind == Number || contains(&["start", "end", "all"], second.text)
            });
        if self.head_is(&["not", ":goal"]) {
            self.items >= 2
        } else if self.head_is(&["when", "imply", "forall", "exists"])
            || self.head_is(keywords::COMPARISONS)
            || self.head_is(keywords::ASSIGNMENTS)
            || is_timed
        {
            self.items >= 3
        } else {
            matches!(head.kind, Name | Variable)
                && !self.head_is(&["and", "or", "define", "preference"])
                && !self.head_is(keywords::ARITHMETIC)
                && !self.head_is(keywords::MODALITIES)
                && !self.head_is(keywords::TRAJECTORY_OPERATORS)
        }
    }
}

/// A place where a repair could go: just before `current`.
struct Site<'s, 'a> {
    /// The lists opened in this stretch, innermost last.
    open: &'s [Frame<'a>],
    previous: Option<Token<'a>>,
    current: Token<'a>,
    next: Option<Token<'a>>,
    /// Only for the first token of a line.
    indent: Option<usize>,
}

enum Edit {
    Open,
    Close,
    Drop,
}

type Evidence = fn(&Site<'_, '_>) -> Option<Edit>;

fn grammar_wants_close(site: &Site<'_, '_>) -> Option<Edit> {
    if site.current.kind != Open {
        return None;
    }
    if site.next.is_some_and(|next| next.kind == Open) {
        return Some(Edit::Drop);
    }
    let is_either = site.next.is_some_and(|next| next.text.eq_ignore_ascii_case("either"));
    (site.open.last()?.refuses_a_list() && !is_either).then_some(Edit::Close)
}

fn indentation_wants_close(site: &Site<'_, '_>) -> Option<Edit> {
    let frame = site.open.last()?;
    let indent = site.indent?;
    let is_outside =
        if site.current.kind == Close { indent < frame.indent } else { indent <= frame.indent };
    let is_section = frame.head.is_some_and(|head| head.kind == Keyword);
    (is_outside && frame.items >= 2 && !is_section).then_some(Edit::Close)
}

fn grammar_wants_open(site: &Site<'_, '_>) -> Option<Edit> {
    let previous = site.previous?;
    let starts_field = contains(keywords::FIELDS, previous.text);
    let wanted = match site.current.kind {
        Name => starts_field || site.open.last().is_some_and(Frame::holds_only_lists),
        Variable => starts_field || contains(&["forall", "exists"], previous.text),
        _ => false,
    };
    wanted.then_some(Edit::Open)
}

fn closes_too_early(site: &Site<'_, '_>) -> Option<Edit> {
    let next = site.next.filter(|next| site.current.kind == Close && next.kind != Close)?;
    let leaves_next_homeless = match site.open {
        [] | [_] => true,
        [.., parent, _] if next.kind == Open => parent.refuses_a_list(),
        [.., parent, _] => parent.holds_only_lists(),
    };
    leaves_next_homeless.then_some(Edit::Drop)
}

struct File<'t, 'a> {
    tokens: &'t [Token<'a>],
    /// The indentation of each token's line; only a damaged file needs it.
    lines: Vec<usize>,
}

impl<'a> File<'_, 'a> {
    fn token(&self, piece: Piece) -> Option<Token<'a>> {
        match piece {
            Piece::Token(index) => Some(self.tokens[index]),
            _ => None,
        }
    }

    fn kind(&self, piece: Piece) -> SyntaxKind {
        match piece {
            Piece::Token(index) => self.tokens[index].kind,
            Piece::Surplus(_) => SyntaxKind::Error,
            Piece::MissingOpen => Open,
            Piece::MissingClose => Close,
        }
    }

    /// Repairs `stretch` so that it leads from depth `from` to depth `to`.
    fn balance(&mut self, mut stretch: Vec<Piece>, from: usize, to: usize) -> Vec<Piece> {
        let count = |kind| stretch.iter().filter(|&&piece| self.kind(piece) == kind).count();
        let opens = from + count(Open);
        let closes = to + count(Close);
        let evidence: [Evidence; 2] = if opens > closes {
            [grammar_wants_close, indentation_wants_close]
        } else {
            [grammar_wants_open, closes_too_early]
        };
        let mut faults = opens.abs_diff(closes);
        for evidence in evidence {
            if faults > 0 {
                stretch = self.apply(evidence, &stretch, &mut faults);
            }
        }
        self.force_depth(stretch, from, to)
    }

    fn apply(&mut self, evidence: Evidence, stretch: &[Piece], faults: &mut usize) -> Vec<Piece> {
        self.measure_indentation();
        let mut repaired = Vec::with_capacity(stretch.len() + 1);
        let mut open: Vec<Frame<'a>> = Vec::new();
        let mut previous = None;
        let mut position = 0;
        while let Some(&written) = stretch.get(position) {
            let mut piece = written;
            let mut indent = 0;
            if let Piece::Token(index) = written {
                indent = self.lines[index];
                let site = Site {
                    open: &open,
                    previous,
                    current: self.tokens[index],
                    next: stretch.get(position + 1).and_then(|&next| self.token(next)),
                    indent: starts_line(self.tokens, index).then_some(indent),
                };
                if let Some(edit) = evidence(&site)
                    && *faults > 0
                {
                    *faults -= 1;
                    piece = match edit {
                        Edit::Open => Piece::MissingOpen,
                        Edit::Close => Piece::MissingClose,
                        Edit::Drop => Piece::Surplus(index),
                    };
                }
            }
            position += usize::from(piece == written || matches!(piece, Piece::Surplus(_)));
            previous = self.token(piece);
            repaired.push(piece);
            track(&mut open, self.kind(piece), previous, indent);
        }
        repaired
    }

    /// Settles at the end of the stretch whatever the evidence left open.
    fn force_depth(&self, mut stretch: Vec<Piece>, from: usize, to: usize) -> Vec<Piece> {
        let mut depth = from;
        stretch.retain_mut(|piece| {
            match (self.kind(*piece), *piece) {
                (Open, _) => depth += 1,
                (Close, _) if depth > 0 => depth -= 1,
                (Close, Piece::Token(index)) => *piece = Piece::Surplus(index),
                (Close, _) => return false,
                _ => {}
            }
            true
        });
        for piece in stretch.iter_mut().rev() {
            if let Piece::Token(index) = *piece
                && depth < to
                && self.kind(*piece) == Close
            {
                *piece = Piece::Surplus(index);
                depth += 1;
            }
        }
        stretch.extend((to..depth).map(|_| Piece::MissingClose));
        stretch
    }

    fn measure_indentation(&mut self) {
        let mut indent = 0;
        for token in &self.tokens[self.lines.len()..] {
            if let Some((_, margin)) = token.text.rsplit_once('\n') {
                indent = margin.chars().map(|c| if c == '\t' { 4 } else { 1 }).sum();
            }
            self.lines.push(indent);
        }
    }
}

fn track<'a>(open: &mut Vec<Frame<'a>>, kind: SyntaxKind, token: Option<Token<'a>>, indent: usize) {
    if kind == Close {
        open.pop();
        return;
    }
    if let Some(frame) = open.last_mut()
        && (kind == Open || kind.is_word())
    {
        match frame.items {
            0 => frame.head = token,
            1 => frame.second = token,
            _ => {}
        }
        frame.items += 1;
    }
    if kind == Open {
        open.push(Frame { indent, ..Frame::default() });
    }
}
