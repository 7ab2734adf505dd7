//! The thread that works out values and what-if answers, for the worlds that the author has open.

use aem_evaluate::Study;
use aem_ide::Analysis;

use super::state::Shared;
use super::studies::Work;
use super::unless_it_panics;

pub(super) fn run(shared: &Shared) {
    loop {
        let mut state = shared.state.lock();
        let Some((work, cancel)) = state.studies.start_work() else {
            shared.wake_value_worker.wait(&mut state);
            continue;
        };
        drop(state);
        match work {
            Work::Study(analysis, settings) => {
                let study = unless_it_panics(|| match &*analysis {
                    Analysis::Grounded { task, report, walkthroughs, .. } => {
                        Study::new(task, report, &walkthroughs.plans, settings, &cancel)
                    }
                    _ => None,
                });
                shared.announce(|state| state.studies.finish_study(study));
            }
            Work::Answer(study, question) => {
                let answer = unless_it_panics(|| study.answer(&question, &cancel));
                shared.announce(|state| state.studies.finish_answer(question, answer));
            }
        }
    }
}
