//! Verbs, by what they mean.

use super::List;

/// What a verb does, roughly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sense {
    Go,
    Take,
    Buy,
    Put,
    Give,
    Open,
    Close,
    Examine,
    Speak,
    Attack,
    Destroy,
    Disable,
    Enable,
    Consume,
    Mend,
    Make,
    Fill,
    Clean,
    Fasten,
    Wear,
    Rest,
    Agree,
    Choose,
    Call,
    Protect,
    Capture,
    Hide,
    Dig,
    Plant,
    Write,
    Shoot,
    Cut,
    Burn,
    Caress,
    Use,
}

/// Any way of going answers to these.
pub(crate) const GO: List =
    List("go, walk, move, head, travel, run, enter, visit, proceed, return, step, goto");
pub(crate) const LEAVE: List = List("leave, exit, get out of");
pub(crate) const TAKE: List =
    List("take, get, grab, pick up, pickup, take out, collect, gather, retrieve");
pub(crate) const DROP: List = List("drop, put down, set down");
pub(crate) const EXAMINE: List = List("examine, x, inspect, look at, study");
pub(crate) const SEARCH: List = List("search, look in, look inside, look into");
pub(crate) const TALK: List = List("talk, speak, chat");

/// The verbs of one list mean the same, so each makes the move that another names. Those of one sense are
/// only alike, which is enough for a suggestion. A verb's first list is its own.
pub(crate) const SYNONYMS: &[(Sense, List)] = &[
    (Sense::Go, GO),
    (Sense::Go, List("flee, escape")),
    (Sense::Go, LEAVE),
    (Sense::Go, List("jump, leap")),
    (Sense::Take, TAKE),
    (Sense::Take, List("steal, pinch, nick, swipe")),
    (Sense::Buy, List("buy, purchase")),
    (Sense::Put, DROP),
    (Sense::Put, List("put, place")),
    (Sense::Put, List("throw, toss, hurl")),
    (Sense::Give, List("give, hand, hand over, offer, deliver")),
    (Sense::Give, List("trade, swap, exchange, barter")),
    (Sense::Give, List("sell, pawn")),
    (Sense::Close, List("close, shut")),
    (Sense::Examine, EXAMINE),
    (Sense::Examine, SEARCH),
    (Sense::Speak, TALK),
    (Sense::Speak, List("ask, question")),
    (Sense::Speak, List("greet, hail")),
    (Sense::Attack, List("attack, fight, kill, slay")),
    (Sense::Attack, List("hit, strike")),
    (Sense::Destroy, List("break, smash")),
    (Sense::Burn, List("burn, incinerate")),
    (Sense::Cut, List("cut, chop, slice")),
    (Sense::Shoot, List("shoot, fire")),
    (Sense::Disable, List("disarm, disable, deactivate")),
    (Sense::Disable, List("put out, extinguish, douse")),
    (Sense::Disable, List("turn off, switch off")),
    (Sense::Enable, List("activate, turn on, switch on")),
    (Sense::Enable, List("light, ignite")),
    (Sense::Mend, List("repair, mend, fix")),
    (Sense::Mend, List("heal, cure")),
    (Sense::Make, List("make, craft, build, create, construct")),
    (Sense::Wear, List("wear, put on, don")),
    (Sense::Use, List("push, press")),
    (Sense::Use, List("pull, tug")),
];

/// Verbs that may have a sense. One that is an action's own gives it the first that it is listed under.
pub(crate) const KINDRED: &[(Sense, List)] = &[
    (
        Sense::Go,
        List(
            "sneak, creep, crawl, climb, descend, ascend, slip, slide, squeeze, tiptoe, stroll, wander, hike, trek, wade, gallop, nip, mosey, clamber, scramble, hurry, dash, rush, sprint, withdraw, ride, drive, fly, swim, sail, row, cross, retreat, venture, come, continue, explore, march, follow, hop, duck, pop, approach, board, journey, back, onward, take me, bring me, get to, get in, get into, get out, get back, make for, make my way, off to, check out",
        ),
    ),
    (
        Sense::Take,
        List(
            "pick, snatch, pocket, fetch, lift, nab, loot, acquire, obtain, seize, snag, scoop, claim, rob, harvest, pluck, salvage, catch, fish, bag, pilfer, pull out, borrow, hold, recover, remove, bring, carry, keep, yoink, give me, gimme, help myself, i want, i need, have",
        ),
    ),
    (Sense::Buy, List("pay, order, hire, rent, haggle, sell me, get, take, give me, i want")),
    (
        Sense::Put,
        List(
            "insert, fit, install, set, lay, hang, stick, slot, plug, store, stash, stow, dump, discard, ditch, chuck, load, pour, mount, lose, abandon, toss, throw, eject, jettison, dispose, post, replace, attach, leave, get rid",
        ),
    ),
    (
        Sense::Give,
        List(
            "feed, show, pass, present, donate, share, bribe, lend, slip, return, pay, bring, take, let",
        ),
    ),
    (
        Sense::Open,
        List(
            "open, unlock, unseal, unbolt, force, pry, prise, crack, jimmy, pick, break, unzip, unscrew, unlatch, unwrap, lever, kick in, hack",
        ),
    ),
    (Sense::Close, List("lock, seal, bolt, bar, block, slam")),
    (
        Sense::Examine,
        List(
            "read, look, check, research, investigate, observe, view, watch, scan, peer, peek, browse, consult, rummage, find, see, flip through, go through",
        ),
    ),
    (
        Sense::Speak,
        List(
            "tell, say, interrogate, inquire, enquire, discuss, meet, persuade, convince, interview, quiz, confront, accuse, warn, inform, report, whisper, introduce, wave, hello, hi, hey, good morning",
        ),
    ),
    (
        Sense::Attack,
        List(
            "stab, shoot, murder, club, clobber, smack, thump, strangle, behead, duel, punch, kick, slash, defeat, beat, battle, whack, bash, swing, fire, knock, finish, take on, take out, take down",
        ),
    ),
    (
        Sense::Destroy,
        List(
            "destroy, blast, blow, blow up, bomb, detonate, dynamite, tear, rip, shred, shatter, wreck, crush, bash, bust, burn, cut, get rid",
        ),
    ),
    (Sense::Disable, List("defuse, stop, shut off, shut down, blow out, unplug, cut, kill")),
    (
        Sense::Enable,
        List(
            "enable, start, launch, power, kindle, burn, crank, restore, set fire, set off, trigger, toggle, boot, fire up",
        ),
    ),
    (
        Sense::Consume,
        List(
            "eat, drink, consume, swallow, sip, gulp, quaff, swig, chug, taste, bite, munch, chew, nibble, gobble, devour, down, have",
        ),
    ),
    (
        Sense::Mend,
        List(
            "treat, patch, bandage, tend, nurse, inject, oil, rewire, restore, revive, weld, dose",
        ),
    ),
    (
        Sense::Make,
        List(
            "forge, brew, cook, bake, boil, grill, roast, fry, mix, combine, assemble, prepare, heat, carve, invent, rig, set up, come up with",
        ),
    ),
    (
        Sense::Fill,
        List(
            "fill, refill, refuel, fuel, reload, load, charge, pump, dip, top up, scoop, draw, get",
        ),
    ),
    (Sense::Clean, List("clean, wash, rinse, scrub, wipe")),
    (Sense::Fasten, List("tie, fasten, secure, bind, hook, attach")),
    (Sense::Wear, List("equip, wield, dress, get into, slip on, pull on, change into, disguise")),
    (Sense::Rest, List("sleep, rest, nap, camp, lie down, go to bed, go to sleep, turn in")),
    (Sense::Agree, List("accept, agree, take on, take")),
    (Sense::Choose, List("choose, select, decide, pick, set")),
    (Sense::Call, List("call, shout, yell, scream, cry, summon, signal, radio, send")),
    (Sense::Protect, List("defend, protect, guard, shield, save, rescue, free, release, untie")),
    (Sense::Capture, List("capture, catch, arrest, trap, seize, tie up")),
    (Sense::Hide, List("hide, sneak, conceal, cover, disguise")),
    (Sense::Dig, List("dig, mine, excavate, unearth, shovel, uncover, clear")),
    (Sense::Plant, List("plant, sow, bury, grow")),
    (
        Sense::Write,
        List("write, sign, copy, photograph, record, translate, decode, decipher, solve"),
    ),
    (Sense::Shoot, List("blast, gun, snipe, launch, kill, attack")),
    (Sense::Cut, List("snip, sever, hack, slash, saw, fell, mow, trim")),
    (Sense::Burn, List("melt, torch, light, ignite, set fire, destroy, get rid")),
    (Sense::Caress, List("kiss, hug, embrace, pet, stroke, pat, touch, rub")),
    (
        Sense::Use,
        List(
            "use, operate, work, apply, ring, turn, flip, play, blow, sound, raise, hoist, try, hit",
        ),
    ),
];

/// Its own first.
pub(crate) fn senses(verb: &str) -> impl Iterator<Item = Sense> {
    SYNONYMS.iter().chain(KINDRED).filter(move |(_, list)| list.has(verb)).map(|(sense, _)| *sense)
}

pub(crate) fn is_verb(phrase: &str) -> bool {
    senses(phrase).next().is_some()
}

pub(crate) fn synonyms(verb: &str) -> impl Iterator<Item = &'static str> + use<> {
    let own = SYNONYMS.iter().find(|(_, list)| list.has(verb));
    own.into_iter().flat_map(|(_, list)| list.phrases())
}

pub(crate) fn of_sense(sense: Sense) -> impl Iterator<Item = &'static str> {
    let lists = SYNONYMS.iter().chain(KINDRED).filter(move |(own, _)| *own == sense);
    lists.flat_map(|(_, list)| list.phrases())
}
