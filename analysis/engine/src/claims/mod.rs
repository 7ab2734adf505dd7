//! Questions about all the plays of a story: its tests, and whether each ending can be reached.
//!
//! Nearly all of them are one question, which an [`Inquiry`] answers: is there a way to some condition, on
//! which another has never held? A way is a witness, and a proof that there is none is the opposite answer.
//! Only `recoverable` asks more, and `recovery` makes that a question about dead-ends.

mod endings;
mod inquiry;
mod recovery;
mod tests;

pub(crate) use self::endings::check_endings;
pub(crate) use self::inquiry::{Inquiry, Way};
pub use self::tests::answer_tests;
pub(crate) use self::tests::{TESTS_EFFORT, check_tests};
use crate::Budget;

/// Of a check's budget, for the first try at a question.
const FIRST_TRY: f64 = 0.03;
/// And for saying why something is out of reach.
const REASON_SHARE: f64 = 0.025;

/// Gives each of so many questions a short try, and shares what is left among those that are still open. So
/// a hard one cannot starve the rest.
fn in_turns<T>(
    count: usize,
    budget: &mut Budget,
    mut settle: impl FnMut(usize, &mut Budget) -> Option<T>,
) -> Vec<Option<T>> {
    let mut answers: Vec<Option<T>> = (0..count).map(|_| None).collect();
    for share in [FIRST_TRY, 1.0] {
        let open: Vec<usize> = (0..count).filter(|&it| answers[it].is_none()).collect();
        for (position, &index) in open.iter().enumerate() {
            let for_the_others = 1.0 - 1.0 / (open.len() - position) as f64;
            answers[index] = budget
                .keeping(for_the_others, |budget| budget.share(share, |it| settle(index, it)));
        }
    }
    answers
}
