//! The order of the text, and its layout, decide no verdict.

use aem_engine::{Cancel, Settings};
use aem_syntax::{List, Sexp, keywords};
use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::{beyond, generate, ground, workspace};

type Files = Vec<(&'static str, String)>;

/// With the actions, axioms, conditions, effects, facts and objects in another order.
fn shuffled(item: &Sexp, rng: &mut SmallRng) -> String {
    let list = match item {
        Sexp::List(list) => list,
        Sexp::Word(word) => return word.text().to_owned(),
    };
    let items = list.items().collect_vec();
    let mut texts = items.iter().map(|it| shuffled(it, rng)).collect_vec();
    let is_rule = |it: &List| keywords::ITEM_SECTIONS.iter().any(|head| it.is_headed(head));
    if list.is_headed("define") {
        let first = items.iter().position(|it| it.as_list().is_some_and(is_rule));
        texts[first.unwrap_or(items.len())..].shuffle(rng);
    } else if ["and", "or", ":init"].iter().any(|head| list.is_headed(head)) {
        texts[1..].shuffle(rng);
    } else if list.is_headed(":constants") {
        // Each has a type of its own.
        texts[1..].as_chunks_mut::<3>().0.shuffle(rng);
    }
    format!("({})", texts.join([" ", "\t", "\n"][rng.random_range(0..3)]))
}

/// `None` for a world that is not analysed.
fn verdicts(files: Files) -> Option<[&'static str; 2]> {
    let report = aem_engine::analyse(&*ground(files)?, Settings::default(), Cancel::default())?;
    Some([report.goal.name(), report.dead_ends.name()])
}

fn formatted(files: &Files) -> Files {
    let workspace = workspace(files.clone());
    let format = |name: &str| workspace.formatted(workspace.file_id(name.as_ref())?);
    files.iter().map(|&(name, _)| (name, format(name).expect("it is well-formed"))).collect()
}

fn holds_for(count: u64, write: fn(&mut SmallRng) -> Files) {
    let is_analysed = |&seed: &u64| {
        let mut rng = SmallRng::seed_from_u64(seed);
        let files = write(&mut rng);
        let shuffle = |(name, text): &(&'static str, String)| {
            let define = aem_syntax::parse(text).root().items().next().expect("a `define`");
            (*name, shuffled(&define, &mut rng))
        };
        let others: Files = files.iter().map(shuffle).collect();
        let expected = verdicts(files.clone());
        for variant in [formatted(&others), others] {
            assert_eq!(
                verdicts(variant.clone()),
                expected,
                "seed {seed}: {files:?} and {variant:?}"
            );
        }
        expected.is_some()
    };
    assert!(2 * (0..count).into_par_iter().filter(is_analysed).count() as u64 > count);
}

#[test]
fn in_adl() {
    holds_for(150, |rng| generate::World::random(rng.random()).files().into());
}

#[test]
fn with_numbers_axioms_and_constraints() {
    holds_for(1500, |rng| beyond::World::unruly(rng).files().into());
}
