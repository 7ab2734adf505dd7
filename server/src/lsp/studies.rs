//! What is known of the open worlds as games, and the questions that wait for the value worker.
//!
//! A hover reads what is known. Where that is not enough, it leaves a question here and says that
//! more is coming.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aem_engine::{Cancel, Settings};
use aem_evaluate::{Answer, Question, Study};
use aem_ide::{Analyses, Analysis, Fingerprint, WorldFiles};
use aem_managers::model::{Model, Unusable};
use itertools::Itertools;

use super::documents::Documents;
use super::stamp::Stamp;

const MAX_QUESTIONS: usize = 200;
const MAX_ANSWERS: usize = 2_000;

/// What the file beside a world holds, for its game as that is now.
pub(super) type FittedModel = Result<Arc<Model>, Arc<Unusable>>;

#[derive(Clone)]
pub(super) enum Lookup {
    Known(Arc<Answer>),
    Pending,
    /// The question does not apply, or a bug stopped it.
    Unanswerable,
}

/// For the value worker.
pub(super) enum Work {
    Study(Arc<Analysis>, Settings),
    Answer(Arc<Study>, Question),
}

struct Entry {
    study: Arc<Study>,
    answers: HashMap<Question, Lookup>,
    /// With its file, as that was when it was read.
    model: Option<((PathBuf, Stamp), FittedModel)>,
}

#[derive(Default)]
pub(super) struct Studies {
    /// `None` where a bug stopped it.
    done: HashMap<Fingerprint, Option<Entry>>,
    queue: VecDeque<(Fingerprint, Work)>,
    running: Option<(Fingerprint, Cancel)>,
    /// The open worlds as they are now.
    wanted: Vec<(WorldFiles, Fingerprint)>,
    /// For each world, its last two different versions with their values.
    history: HashMap<WorldFiles, Vec<(Fingerprint, f64)>>,
    /// The world whose picture was last asked for. That may be on show while none of its files is.
    pub(super) pictured: Option<WorldFiles>,
    /// A client asks again after every edit, and most edits change no picture.
    pub(super) last_picture: Option<(Fingerprint, String)>,
    /// Grows whenever there is more to show.
    pub(super) version: usize,
}

impl Studies {
    pub(super) fn get(&self, fingerprint: Fingerprint) -> Option<&Arc<Study>> {
        Some(&self.entry(fingerprint)?.study)
    }

    pub(super) fn has_failed(&self, fingerprint: Fingerprint) -> bool {
        matches!(self.done.get(&fingerprint), Some(None))
    }

    fn entry(&self, fingerprint: Fingerprint) -> Option<&Entry> {
        self.done.get(&fingerprint)?.as_ref()
    }

    fn entry_mut(&mut self, fingerprint: Fingerprint) -> Option<&mut Entry> {
        self.done.get_mut(&fingerprint)?.as_mut()
    }

    /// If there is no answer yet, it is the next to be worked out.
    pub(super) fn ask(&mut self, fingerprint: Fingerprint, question: Question) -> Lookup {
        let Some(Entry { study, answers, .. }) = self.entry(fingerprint) else {
            return Lookup::Pending;
        };
        if study.is_instant(&question) {
            return study.answer(&question, &Cancel::default()).into();
        }
        if let Some(known) = answers.get(&question) {
            return known.clone();
        }
        let study = study.clone();
        self.queue.retain(|(world, work)| {
            *world != fingerprint || !matches!(work, Work::Answer(_, asked) if *asked == question)
        });
        self.queue.push_front((fingerprint, Work::Answer(study, question)));
        self.queue.truncate(MAX_QUESTIONS);
        Lookup::Pending
    }

    /// `None` where there is no such file, or the world has not been studied yet.
    pub(super) fn model(&mut self, fingerprint: Fingerprint, path: &Path) -> Option<FittedModel> {
        let stamp = (path.to_owned(), Stamp::of(path)?);
        let entry = self.entry_mut(fingerprint)?;
        if let Some((known, model)) = &entry.model
            && *known == stamp
        {
            return Some(model.clone());
        }
        let model = Model::load_for(path, entry.study.game()).map(Arc::new).map_err(Arc::new);
        entry.model = Some((stamp, model.clone()));
        Some(model)
    }

    /// The value before the last edit that changed the world's meaning.
    pub(super) fn previous_value(&self, world: WorldFiles, now: Fingerprint) -> Option<f64> {
        let (_, value) = self.history.get(&world)?.iter().rfind(|(version, _)| *version != now)?;
        Some(*value)
    }

    /// Keeps the studies of the open worlds, and asks for those that are missing.
    pub(super) fn catch_up(&mut self, documents: &Documents, analyses: &Analyses) {
        let workspace = &documents.workspace;
        let pictured = self.pictured.filter(|it| workspace.layout().worlds.contains(it));
        let worlds = documents.open_worlds().chain(pictured).unique();
        self.wanted = worlds.filter_map(|it| Some((it, workspace.fingerprint(it)?))).collect();

        let is_wanted = |version: &Fingerprint| self.wanted.iter().any(|(_, it)| it == version);
        self.done.retain(|version, _| is_wanted(version));
        self.queue.retain(|(version, _)| is_wanted(version));
        if let Some((version, cancel)) = &self.running
            && !is_wanted(version)
        {
            cancel.cancel();
        }
        for &(world, version) in &self.wanted {
            let is_under_way = self.queue.iter().any(|(it, _)| *it == version)
                || self.running.as_ref().is_some_and(|(it, _)| *it == version);
            if !is_under_way
                && !self.done.contains_key(&version)
                && let Some(analysis) = analyses.get(version)
                && analysis.is_final()
                && analysis.grounded().is_some()
            {
                self.queue.push_front((version, Work::Study(analysis, workspace.settings(world))));
            }
        }
        self.record_values();
    }

    /// Done whenever a value becomes visible: the next edit may come before anything else runs.
    fn record_values(&mut self) {
        for &(world, version) in &self.wanted {
            if let Some(Some(entry)) = self.done.get(&version)
                && let Some(value) = entry.study.known_value()
            {
                let history = self.history.entry(world).or_default();
                history.retain(|(known, _)| *known != version);
                history.drain(..history.len().saturating_sub(1));
                history.push((version, value.expected_reward));
            }
        }
    }

    /// The worker then calls [`Self::finish_study`] or [`Self::finish_answer`].
    pub(super) fn start_work(&mut self) -> Option<(Work, Cancel)> {
        loop {
            let (version, work) = self.queue.pop_front()?;
            // A hover may have asked again while this was being worked out.
            if let (Work::Answer(_, question), Some(entry)) = (&work, self.entry(version))
                && entry.answers.contains_key(question)
            {
                continue;
            }
            let cancel = Cancel::default();
            self.running = Some((version, cancel.clone()));
            return Some((work, cancel));
        }
    }

    /// The version that was worked on, if it is still wanted.
    fn end_work(&mut self) -> Option<Fingerprint> {
        let (version, cancel) = self.running.take()?;
        (!cancel.is_cancelled()).then_some(version)
    }

    pub(super) fn finish_study(&mut self, study: Option<Study>) {
        let Some(version) = self.end_work() else { return };
        let study = study.map(Arc::new);
        if let Some(study) = &study {
            for question in study.likely_questions() {
                self.queue.push_back((version, Work::Answer(study.clone(), question)));
            }
        }
        let entry = study.map(|study| Entry { study, answers: HashMap::new(), model: None });
        self.done.insert(version, entry);
        self.record_values();
        self.version += 1;
    }

    pub(super) fn finish_answer(&mut self, question: Question, answer: Option<Answer>) {
        let Some(version) = self.end_work() else { return };
        // These come by the dozen, and no lens or hint shows them.
        if !matches!(question, Question::WithoutFact(_) | Question::Usages) {
            self.version += 1;
        }
        self.record_values();
        if let Some(Entry { answers, .. }) = self.entry_mut(version) {
            if answers.len() > MAX_ANSWERS {
                answers.clear();
            }
            answers.insert(question, answer.into());
        }
    }
}

impl From<Option<Answer>> for Lookup {
    fn from(answer: Option<Answer>) -> Self {
        answer.map_or(Self::Unanswerable, |answer| Self::Known(Arc::new(answer)))
    }
}
