//! Finds the steps in what a planner printed.

use std::ops::Range;

/// What FF, LPG and the planners of the 2020 HTN competition print last before the steps.
const OPENINGS: [&str; 3] = ["ff: found legal plan as follows", "Time: (ACTION)", "==>"];
/// What they print first after them. It ends a plan whose opening was not saved with it.
const CLOSINGS: [&str; 6] =
    ["plan cost:", "time spent:", "Solution number:", "Solution found:", "METRIC_VALUE", "root "];

/// The lines with the steps. A planner that goes on to improve its plan prints the best one last.
pub(crate) fn steps(text: &str) -> Range<usize> {
    let mut steps = 0..text.len();
    let mut is_opened = false;
    let mut offset = 0;
    if text.to_lowercase().contains("(define") {
        // A file is taken for a plan by its name, which may be anything.
        return steps;
    }
    for line in text.split_inclusive('\n') {
        let starts_with_any = |marks: &[&str]| marks.iter().any(|it| line.trim().starts_with(it));
        if starts_with_any(&OPENINGS) {
            steps = offset + line.len()..text.len();
            is_opened = true;
        } else if starts_with_any(&CLOSINGS) || (is_opened && !may_be_among_steps(line)) {
            steps.end = steps.end.min(offset);
        }
        offset += line.len();
    }
    steps
}

fn may_be_among_steps(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches("step").trim_start();
    line.is_empty() || line.starts_with(|c: char| c.is_ascii_digit() || c == ';' || c == '(')
}
