//! The words that every adventure has.

/// What a verb does, roughly. An action has the sense of its name's first words, or else of its effects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sense {
    Go,
    /// Going, where the place named is the one that is left.
    Leave,
    Take,
    Buy,
    Drop,
    Give,
    Open,
    Close,
    Examine,
    Read,
    Greet,
    Ask,
    Attack,
    Destroy,
    Disable,
    Enable,
    Consume,
    Heal,
    Wear,
    Use,
    /// Anything but going.
    Any,
    /// Destroying, if the means is named: "throw it in the furnace".
    Consign,
}

/// Phrases that also give their sense to an action that is named so.
pub(crate) const VERBS: &[(Sense, &str)] = &[
    (
        Sense::Go,
        "go, move, walk, run, travel, head, enter, step, stroll, wander, sneak, creep, crawl, climb, slip, squeeze, tiptoe, proceed, visit, return, hurry, dash, rush, ride, drive, fly, swim, cross, goto, descend, retreat, duck, slide, wriggle, venture, come, continue, pop, nip, explore, trek, march, follow, hide, slink, stride, amble, saunter, jog, sprint, limp, onward, onwards, approach, scurry, race",
    ),
    (Sense::Leave, "leave, exit, escape, flee, depart"),
    (
        Sense::Take,
        "take, grab, pick up, pickup, collect, steal, snatch, pocket, fetch, lift, nab, swipe, loot, retrieve, gather, acquire, nick, pinch, seize, snag, scoop, pilfer, bag, snaffle, claim, rob",
    ),
    (Sense::Buy, "buy, purchase, pay"),
    (Sense::Drop, "drop, put down, discard, set down"),
    (Sense::Give, "give, hand, offer, pass, deliver, present, donate, share"),
    (Sense::Open, "open, unlock, pry, unseal, crack, force, jimmy, unbolt"),
    (Sense::Close, "close, shut, lock, seal, bolt"),
    (
        Sense::Examine,
        "examine, inspect, look, study, check, search, investigate, observe, view, admire, peer, scrutinize",
    ),
    (Sense::Read, "read, peruse, browse, skim, consult, flip through, leaf through"),
    (
        Sense::Greet,
        "greet, meet, hail, introduce, wave, hello, hi, hey, good morning, good evening, good day",
    ),
    (
        Sense::Ask,
        "ask, question, inquire, enquire, interrogate, quiz, tell me about, what do you know about",
    ),
    (Sense::Attack, "attack, kill, fight, slay, hit, strike, stab, shoot, murder"),
    (Sense::Destroy, "destroy, burn, incinerate, melt, smash, break, torch"),
    (
        Sense::Disable,
        "disarm, disable, deactivate, defuse, put out, extinguish, douse, turn off, switch off, shut off, shut down, cut, neutralize, dismantle",
    ),
    (Sense::Enable, "activate, enable, turn on, switch on, ignite, start"),
    (Sense::Consume, "eat, drink, consume, swallow"),
    (Sense::Heal, "heal, cure, treat, mend, repair, fix"),
    (Sense::Wear, "wear, equip, wield, put on"),
    (
        Sense::Use,
        "use, operate, work, apply, pull, push, press, ring, turn, flip, tug, yank, row, launch, try",
    ),
];

/// Phrases that may mean several things, the likeliest first.
pub(crate) const LOOSE_VERBS: &[(&[Sense], &str)] = &[
    (
        &[Sense::Go],
        "take me, bring me, get me to, lead me, get to, get in, get into, get back, get over, get inside, get out to, make my way, make for, back to, off to, over to, break into, steal away, start with, make a break, make a run",
    ),
    (&[Sense::Leave], "get out, go out of, get me out, take me out, let me out"),
    (
        &[Sense::Take, Sense::Buy],
        "get, give me, gimme, hand me, i have, i want, i need, i would like, obtain, pick, help myself",
    ),
    (&[Sense::Any], "use, operate, work, apply, try, turn, flip, push, press, pull"),
    (&[Sense::Buy], "sell me"),
    (
        &[Sense::Examine, Sense::Read, Sense::Go],
        "see, check out, find, look in, have a look in, take a look in",
    ),
    (&[Sense::Give], "return the, treat the, let him have, let her have, let them have, accept"),
    (&[Sense::Give, Sense::Take], "bring, carry"),
    (&[Sense::Greet, Sense::Ask], "talk, speak, chat, say, discuss"),
    (
        &[Sense::Examine, Sense::Read],
        "x, look, examine, inspect, study, check, take a look, have a look, take a closer look, take a peek, go through the",
    ),
    (&[Sense::Drop, Sense::Consign], "throw, toss, chuck, put, feed, drop, stick"),
    (&[Sense::Destroy, Sense::Drop], "get rid, set fire"),
];

/// An effect on a predicate with this word, and whether it adds it, says what its action does.
pub(crate) const EFFECTS: &[(&str, bool, Sense)] = &[
    ("lock", false, Sense::Open),
    ("close", false, Sense::Open),
    ("open", true, Sense::Open),
    ("lock", true, Sense::Close),
    ("aliv", false, Sense::Attack),
    ("dead", true, Sense::Attack),
];

/// What a player says to the game, and not in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aside {
    Look,
    Inventory,
    Moves,
    Help,
    Wait,
    Undo,
    /// The next step of the plan that is being replayed.
    Next,
    Quit,
}

/// Whole sentences, less their politeness.
pub(crate) const ASIDES: &[(Aside, &str)] = &[
    (
        Aside::Look,
        "look, l, look around, look about, where am i, what is here, what is in here, what do i see",
    ),
    (
        Aside::Inventory,
        "inventory, inv, i, what do i have, what am i carrying, what am i holding, what have i got",
    ),
    (
        Aside::Moves,
        "moves, options, hint, what can i do, what now, what should i do, what next, where can i go, give up, i give up, i am stuck",
    ),
    (Aside::Help, "help, commands"),
    (Aside::Wait, "wait, pass, z, do nothing, stay, stay here, wait here, rest"),
    (Aside::Undo, "undo, oops, take that back"),
    (Aside::Next, "next, step"),
    (Aside::Quit, "quit, q, exit game, bye, goodbye"),
];

pub(crate) const NEGATIONS: &str = "not, dont, never, no, cannot, cant, wont, avoid, stop, without, refuse, nothing, pretend, imagine, almost, consider, forget, fail";
pub(crate) const QUESTION_WORDS: &str = "what, where, who, why, how, which, when, whose, whats, wheres, is, are, was, were, does, do, did, should, has, am, if, wonder";
/// They open a question only where the rest is no request.
pub(crate) const SUGGESTIONS: &str =
    "how about, what about, why not, why do not we, why do not i, why do not you";
pub(crate) const GREETINGS: &str =
    "hello, hi, hey, howdy, greetings, good morning, good evening, good day, thanks, thank you";
pub(crate) const OPINIONS: &str = "like, love, hate, enjoy, think, feel, boring, bored, fun, nice, great, awful, lovely, creepy, scary, stupid, beautiful, cool, weird, seems, looks, is";
/// What ends one clause and begins another.
pub(crate) const JOINTS: &str =
    "and, then, so, because, since, but, while, before, until, though, for";
pub(crate) const DETERMINERS: &str =
    "the, a, an, my, that, this, those, these, some, his, her, their, our, your";
pub(crate) const ORIGINS: &str = "from, out of, off";
/// They say where something is done.
pub(crate) const SETTINGS: &str = "in, at, inside, on";
pub(crate) const PREPOSITIONS: &str = "to, into, onto, toward, towards, with, using, about, after, through, via, by, of, for, regarding, upon";
/// Nouns that say no more than the state does.
pub(crate) const PRONOUNS: &str = "it, them, him, one, thing, things, stuff, room, here, there, place, area, way, door, doorway, back";
/// Nouns for what a story does not model, and that a player may add.
pub(crate) const SCENERY: &str = "floor, ground, table, desk, shelf, wall, counter, fire, flames, man, woman, guy, lady, fellow, stairs, steps, pocket, bag, hand, hands, bottle, lid, pair, bit, look, moment, while, box, book, page, pages";
pub(crate) const FILLERS: &str = "i, me, we, us, you, myself, please, pls, plz, could, would, can, may, might, will, shall, let, lets, ll, d, m, s, ve, re, want, wanna, gonna, going, need, like, guess, think, suppose, try, have, got, gotta, must, be, am, is, just, now, ok, okay, alright, right, well, oh, hmm, um, uh, yes, yeah, sure, fine, maybe, again, up, down, over, out, away, around, along, across, ahead, outside, upstairs, downstairs, straight, time, first, next, finally, also, too, really, very, all, do, thanks, thank, mind, better, kindly, and, then, so, old, little, small, big, good, closer, close, last, already, rather, wait, enough, oops, actually, perhaps, instead";

/// Everyday nouns that players swap for each other. A world's own names and synonyms come first.
pub(crate) const THESAURUS: &[&str] = &[
    // Indoors.
    "hall, hallway, corridor, passage, passageway",
    "foyer, lobby, entrance hall, entrance, vestibule, entryway, reception",
    "lounge, living room, sitting room, parlour, parlor, drawing room, salon",
    "cellar, basement, undercroft",
    "attic, loft, garret",
    "pantry, larder, storeroom, store room",
    "study, office, den",
    "library, archive, archives, records",
    "bathroom, toilet, washroom, restroom, lavatory",
    "bedroom, bedchamber, chamber",
    "porch, veranda, doorstep, stoop",
    "vent, duct, air duct, shaft",
    "dungeon, prison, jail, gaol, cell",
    "crypt, catacomb",
    "vault, strongroom, treasury",
    "lab, laboratory",
    "lift, elevator",
    // Outdoors.
    "inn, pub, tavern, bar, alehouse, saloon",
    "shop, store, market, stall",
    "chapel, church, temple, shrine, cathedral",
    "manor, mansion, house, villa, estate",
    "hut, cabin, shack, shed",
    "house, home, cottage",
    "castle, fortress, fort, palace, citadel",
    "square, plaza, marketplace, town square, town centre, town center",
    "town, village, city",
    "street, road, lane, alley, avenue",
    "path, trail, track",
    "garden, yard, backyard, courtyard, lawn, grounds",
    "quay, dock, harbour, harbor, pier, wharf, jetty, port, waterfront",
    "beach, shore, coast",
    "forest, wood, woodland",
    "cave, cavern, grotto, lair",
    "river, stream, brook, creek",
    "mountain, peak, summit, hill",
    "swamp, marsh, bog",
    "graveyard, cemetery, churchyard",
    "tomb, grave, coffin, sarcophagus",
    // Things.
    "strongbox, safe, lockbox, chest, coffer",
    "lamp, lantern, light, flashlight",
    "furnace, stove, oven, boiler, incinerator, fireplace",
    "gem, jewel, gemstone, diamond, ruby, emerald",
    "money, coin, gold, cash",
    "treasure, loot, hoard",
    "charm, amulet, talisman, trinket",
    "locket, necklace, pendant, jewellery, jewelry",
    "logbook, log, journal, diary, notebook",
    "ledger, accounts, account book",
    "letter, note, message",
    "map, chart",
    "portrait, painting, picture",
    "clippings, cuttings, newspaper",
    "sword, blade, sabre, saber",
    "knife, dagger",
    "gun, pistol, revolver, rifle",
    "wrench, spanner",
    "pliers, cutters, wire cutters, clippers",
    "crowbar, prybar, lever",
    "shovel, spade",
    "rope, cord, line",
    "alarm, siren, wires, wiring",
    "flask, vial, phial, potion, elixir",
    "rum, whisky, whiskey, ale, beer, wine, booze, liquor, drink",
    "bread, food, loaf",
    "gift, present",
    "boat, rowboat, dinghy, skiff, ferry",
    "wreck, shipwreck",
    "horse, steed, pony",
    "car, automobile, vehicle",
    // People.
    "ferryman, boatman, sailor",
    "shopkeeper, merchant, trader, vendor, seller, chandler",
    "innkeeper, landlord, bartender, barman",
    "guard, sentry, watchman, soldier",
    "caretaker, janitor, custodian",
    "monster, beast, creature",
    "thief, burglar, robber, bandit",
    "wizard, sorcerer, mage, magician",
    "doctor, physician, medic",
];

/// Ways to behave, each beside its opposite.
pub(crate) const MANNERS: &[[&str; 2]] = &[
    [
        "nice, kind, polite, friendly, gentle, tactful, considerate, sweet",
        "rude, tactless, harsh, mean, blunt, nasty, unkind, brusque",
    ],
    ["bold, brave, confident, daring", "shy, timid, cautious, careful"],
    ["honest, open, direct", "sneaky, nosy, sly, secretive"],
    ["patient, calm", "hasty, impatient, rash"],
    ["sociable, outgoing, chatty", "solitary, quiet"],
];
