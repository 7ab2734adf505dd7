//! The formatter. It changes nothing but whitespace.
//!
//! Authors group facts on lines for reasons of their own, so their line breaks are kept. The
//! formatter indents, evens out spaces, pulls up closing brackets, starts each section and field on
//! a line, and breaks what is too long. Its own breaks are the author's on a second run, which is
//! why that run changes nothing.

use rowan::NodeOrToken;

use crate::{List, Parse, SyntaxKind, keywords};

const WIDTH: usize = 100;
const INDENT: usize = 2;

/// `None` for a file with syntax errors, where indentation is the evidence for mending it.
pub fn format(parse: &Parse, line_ending: &str) -> Option<String> {
    if !parse.errors.is_empty() {
        return None;
    }
    let mut printer = Printer { out: String::new(), line_ending, column: 0, indent: 0 };
    let items = items(&parse.root());
    for (position, item) in items.iter().enumerate() {
        match item.breaks {
            _ if position == 0 => {}
            0 => printer.space_before(item),
            breaks => printer.new_line(breaks, 0),
        }
        printer.item(item);
    }
    printer.new_line(usize::from(!items.is_empty()), 0);
    Some(printer.out)
}

struct Item {
    /// How many line breaks the author put before it.
    breaks: usize,
    /// A comma, the colon after a plan's time, or a dash that may be read as part of the word before.
    is_glued: bool,
    kind: SyntaxKind,
    text: String,
    children: Vec<Item>,
    /// Its width, unless it has to take several lines.
    width: Option<usize>,
}

fn items(list: &List) -> Vec<Item> {
    let mut found = Vec::new();
    let mut breaks = 0;
    for element in list.0.children_with_tokens() {
        let kind = element.kind();
        let follows_word = element.prev_sibling_or_token().is_some_and(|it| it.kind().is_word());
        let (text, children) = match element {
            NodeOrToken::Node(node) => (String::new(), items(&List(node))),
            NodeOrToken::Token(token) if kind == SyntaxKind::Whitespace => {
                breaks = token.text().matches('\n').count().max(token.text().matches('\r').count());
                continue;
            }
            _ if matches!(kind, SyntaxKind::Open | SyntaxKind::Close) => continue,
            NodeOrToken::Token(token) => (token.text().trim_end().to_owned(), Vec::new()),
        };
        let width = match kind {
            SyntaxKind::Comment => None,
            SyntaxKind::List => list_width(&children),
            _ => Some(text.chars().count()),
        };
        let is_glued =
            kind == SyntaxKind::Comma || text == ":" || (kind == SyntaxKind::Dash && follows_word);
        found.push(Item {
            breaks: std::mem::take(&mut breaks),
            is_glued,
            kind,
            text,
            children,
            width,
        });
    }
    found
}

fn list_width(children: &[Item]) -> Option<usize> {
    let widths = children.iter().enumerate().map(|(position, child)| match position {
        0 => child.width,
        _ if child.breaks > 0 => None,
        _ => child.width.map(|it| it + usize::from(!child.is_glued)),
    });
    let is_define = children.first().is_some_and(|head| head.is(&["define"]));
    if is_define { None } else { widths.sum::<Option<usize>>().map(|width| width + 2) }
}

impl Item {
    fn is(&self, words: &[&str]) -> bool {
        keywords::contains(words, &self.text)
    }
}

struct Printer<'a> {
    out: String,
    line_ending: &'a str,
    column: usize,
    /// That of the current line.
    indent: usize,
}

impl Printer<'_> {
    fn write(&mut self, text: &str) {
        self.out += text;
        self.column += text.chars().count();
    }

    fn space_before(&mut self, item: &Item) {
        self.write(if item.is_glued { "" } else { " " });
    }

    /// Keeps at most one blank line.
    fn new_line(&mut self, breaks: usize, indent: usize) {
        self.out += &self.line_ending.repeat(breaks.min(2));
        self.column = 0;
        self.indent = indent;
        self.write(&" ".repeat(indent));
    }

    fn item(&mut self, item: &Item) {
        if item.kind == SyntaxKind::List { self.list(item) } else { self.write(&item.text) }
    }

    fn list(&mut self, list: &Item) {
        let line_indent = self.indent;
        let fits = list.width.is_some_and(|it| self.column + it <= WIDTH);
        let is_headed = |words: &[&str]| list.children.first().is_some_and(|head| head.is(words));
        let is_define = is_headed(&["define"]);
        let is_item = is_headed(keywords::ITEM_SECTIONS);
        let has_no_head = list.children.first().is_none_or(|it| it.kind == SyntaxKind::Variable);
        let mut indent = match () {
            () if has_no_head => self.column + 1,
            () if is_headed(&["forall", "exists"]) => self.column + INDENT,
            () => line_indent + INDENT,
        };
        let aligns = !(is_define || is_item || has_no_head || is_headed(&["forall", "exists"]));
        self.write("(");
        let mut previous: Option<&Item> = None;
        let mut previous_took_lines = false;
        for (position, child) in list.children.iter().enumerate() {
            if let Some(previous) = previous {
                let is_value = position == 1
                    || matches!(previous.kind, SyntaxKind::Keyword | SyntaxKind::Dash)
                        && child.kind != SyntaxKind::Keyword;
                let may_move = !is_value
                    && !child.is_glued
                    && !matches!(child.kind, SyntaxKind::Comment | SyntaxKind::Dash);
                let is_long = match child.width {
                    // On a line that was too long, each formula gets its own.
                    Some(_) if list.width.is_some() && child.kind == SyntaxKind::List => true,
                    Some(width) => self.column + 1 + width > WIDTH,
                    None => false,
                };
                let starts_line = is_define || (is_item && child.kind == SyntaxKind::Keyword);
                if child.breaks > 0
                    || (may_move && !fits && (starts_line || is_long || previous_took_lines))
                {
                    let hangs =
                        is_item && position > 1 && is_value && child.kind == SyntaxKind::List;
                    self.new_line(child.breaks.max(1), indent + if hangs { INDENT } else { 0 });
                } else {
                    self.space_before(child);
                    if position == 1 && aligns && child.kind != SyntaxKind::Comment {
                        indent = self.column;
                    }
                }
            }
            let start = self.out.len();
            self.item(child);
            previous = Some(child);
            previous_took_lines = self.out[start..].contains('\n');
        }
        if previous.is_some_and(|last| last.kind == SyntaxKind::Comment) {
            self.new_line(1, line_indent);
        }
        self.write(")");
    }
}
