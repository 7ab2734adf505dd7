//! The search of task networks, against a table of the cheapest way between every two states.

use aem_engine::{Budget, Cancel};
use itertools::{Itertools, iproduct};
use rand::Rng;

const ATOMS: usize = 3;
const STATES: usize = 1 << ATOMS;
const ACTIONS: usize = 4;
const TASKS: usize = 3;

type Costs = [[Option<usize>; STATES]; STATES];
/// An atom, and whether it holds.
type Literal = (usize, bool);

fn holds((atom, value): Literal, state: usize) -> bool {
    (state >> atom & 1 == 1) == value
}

fn written((atom, value): Literal) -> String {
    if value { format!("(p{atom})") } else { format!("(not (p{atom}))") }
}

fn least(costs: impl IntoIterator<Item = Option<usize>>) -> Option<usize> {
    costs.into_iter().flatten().min()
}

fn table(cost: impl Fn(usize, usize) -> Option<usize>) -> Costs {
    std::array::from_fn(|from| std::array::from_fn(|to| cost(from, to)))
}

#[test]
fn a_network_has_a_plan_just_where_the_table_has_one_and_it_is_as_short() {
    let mut solved = 0;
    for seed in 0..600 {
        let mut random = aem_game::random_stream(10, seed);
        let mut literal = || (random.random_range(0..ATOMS), random.random());
        let actions = [(); ACTIONS].map(|()| [literal(), literal()]);
        let guards = [(); 8].map(|()| literal());
        let goal = literal();
        // Subtasks are numbered with the actions first.
        let methods = guards.map(|guard| {
            let subtasks = (0..random.random_range(0..4))
                .map(|_| random.random_range(0..ACTIONS + TASKS))
                .collect_vec();
            (
                ACTIONS + random.random_range(0..TASKS),
                if random.random() { Some(guard) } else { None },
                subtasks,
            )
        });

        let step = |[needs, (atom, value)]: [Literal; 2]| {
            table(|from, to| {
                (holds(needs, from) && to == from & !(1 << atom) | usize::from(value) << atom)
                    .then_some(1)
            })
        };
        let mut costs =
            actions.map(step).into_iter().chain([table(|_, _| None); TASKS]).collect_vec();
        let mut before = Vec::new();
        while before != costs {
            before.clone_from(&costs);
            for (task, guard, subtasks) in &methods {
                let start = table(|from, to| {
                    (from == to && guard.is_none_or(|it| holds(it, from))).then_some(0)
                });
                let own = subtasks.iter().fold(start, |so_far, &it| {
                    table(|from, to| {
                        least((0..STATES).map(|via| Some(so_far[from][via]? + costs[it][via][to]?)))
                    })
                });
                costs[*task] = table(|from, to| least([own[from][to], costs[*task][from][to]]));
            }
        }
        let ways = iproduct!(0..STATES, 0..STATES).filter(|it| holds(goal, it.1));
        let expected = least(
            ways.map(|(via, to)| Some(costs[ACTIONS][0][via]? + costs[ACTIONS + 1][via][to]?)),
        );

        let items = itertools::chain!(
            actions.iter().enumerate().map(|(at, [needs, gives])| format!("(:action t{at} :precondition {} :effect {})", written(*needs), written(*gives))),
            (ACTIONS..ACTIONS + TASKS).map(|it| format!("(:task t{it})")),
            methods.iter().enumerate().map(|(at, (task, guard, subtasks))| {
                let (guard, subtasks) = (guard.map(written).unwrap_or_default(), subtasks.iter().map(|it| format!("(t{it})")).join(" "));
                format!("(:method m{at} :task (t{task}) :precondition (and {guard}) :ordered-subtasks (and {subtasks}))")
            })
        );
        let domain = format!("(define (domain d) {})", items.format("\n"));
        let problem = format!(
            "(define (problem p) (:htn :ordered-subtasks (and (t{ACTIONS}) (t{}))) (:goal {}))",
            ACTIONS + 1,
            written(goal)
        );
        let task = crate::ground([("d.hddl", domain.clone()), ("p.hddl", problem)])
            .expect("the world is clear");
        let plan = aem_engine::shortest_plan(&task, &mut Budget::new(1.0, Cancel::default()))
            .expect("it is small");
        assert_eq!(plan.as_ref().map(Vec::len), expected, "{domain}");
        let end = plan.iter().flatten().try_fold(0, |state, step| {
            (0..STATES).find(|&it| costs[step.schema.index()][state][it].is_some())
        });
        assert!(plan.is_none() || end.is_some_and(|it| holds(goal, it)), "{domain}");
        solved += usize::from(plan.is_some());
    }
    assert!((100..500).contains(&solved), "{solved}");
}
