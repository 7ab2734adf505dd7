//! Small changes to a text. Most keep its brackets whole, so that it gets past the parser.

use std::ops::Range;

use aem_syntax::{SyntaxKind, keywords};
use itertools::Itertools;
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

const ODDITIES: &[&str] = &[
    "(",
    ")",
    "()",
    "-",
    "- ",
    "–",
    "?",
    ":",
    ";",
    ",",
    "\"",
    "[",
    "]",
    "#",
    "//",
    "{{",
    "\r",
    "\r\n",
    "\n",
    "\t",
    " ",
    "é",
    "İ",
    "🗝",
    "\u{feff}",
    "\u{301}",
    "0",
    "-1",
    "0.5",
    "1e99",
    "99999999999999999999",
    "object",
    "either",
    "==>",
    "step",
    "root ",
    "reach-goal",
    "; aem: allow(softlock)\n",
    "; aem: allow(",
    ";;!problem: ",
];

const WRAPPERS: &[&str] = &[
    "(not $)",
    "(and $ $)",
    "(or $ (not $))",
    "(imply $ $)",
    "(forall (?x ?y) $)",
    "(exists (?x) $)",
    "(when $ $)",
    "(always $)",
    "(preference $)",
    "(* $ $)",
    "(/ 1 $)",
    "(- $)",
];

/// Where the lists are, and where the words are.
fn parts(text: &str) -> [Vec<Range<usize>>; 2] {
    let elements = aem_syntax::parse(text).root().0.descendants_with_tokens().collect_vec();
    let of = |is_wanted: fn(SyntaxKind) -> bool| {
        elements.iter().filter(|it| is_wanted(it.kind())).map(|it| it.text_range().into()).collect()
    };
    [of(|kind| kind == SyntaxKind::List), of(SyntaxKind::is_word)]
}

pub(crate) fn place(text: &str, rng: &mut SmallRng) -> usize {
    text.floor_char_boundary(rng.random_range(0..=text.len()))
}

/// The `donor` is a text that may have parts to lend.
pub(crate) fn mutate(text: &mut String, donor: &str, rng: &mut SmallRng) -> Option<()> {
    let kind = rng.random_range(0..2);
    let part = parts(text)[kind].choose(rng)?.clone();
    let (own, at) = (&text[part.clone()], place(text, rng));
    let keywords =
        [keywords::CONNECTIVES, keywords::COMPARISONS, keywords::ASSIGNMENTS, keywords::FIELDS]
            .concat();
    let (range, new) = match rng.random_range(0..16) {
        0..2 => (part, String::new()),
        2 => (part, format!("{own} {own}")),
        3..9 => (part, look_alike(own, text, kind, rng)?),
        9 => (part, donor[parts(donor)[kind].choose(rng)?.clone()].to_owned()),
        10 | 11 if kind == 0 => (part, WRAPPERS.choose(rng)?.replace('$', own)),
        10 => (part, (*keywords.choose(rng)?).to_owned()),
        11 => (part, (*ODDITIES.choose(rng)?).to_owned()),
        12 => (at..text.ceil_char_boundary(at + rng.random_range(1..4)), String::new()),
        13 => {
            (part.end..text.ceil_char_boundary(part.end + 1), (*ODDITIES.choose(rng)?).to_owned())
        }
        _ => (at..at, (*ODDITIES.choose(rng)?).to_owned()),
    };
    text.replace_range(range, &new);
    Some(())
}

/// Another part of the text, and by preference one that could stand where this does.
fn look_alike(own: &str, text: &str, kind: usize, rng: &mut SmallRng) -> Option<String> {
    let shape = |it: &str| (it.matches('(').count().min(3), it.contains('?'), it.contains(':'));
    let all = parts(text)[kind].iter().map(|it| &text[it.clone()]).collect_vec();
    let tried = all.choose_multiple(rng, 12).copied();
    Some(tried.find_or_last(|it| shape(it) == shape(own))?.to_owned())
}
