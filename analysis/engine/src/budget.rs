//! Budgets count work, not seconds, so that a result is the same on every machine.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::Task;

/// The work of effort 1. A unit is tuned to take about a nanosecond on one core.
const WORK: f64 = 10e9;
/// The memory of effort 1, less room for the task and for what is too small to count.
const MEMORY: f64 = 1.6e9;

/// Why a computation gave up. It says nothing about the world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Work,
    Memory,
    /// Play took a fluent out of its range.
    Outgrown,
    Cancelled,
}

#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

#[derive(Clone, Debug)]
pub struct Budget {
    total: u64,
    left: u64,
    memory: usize,
    cancel: Cancel,
}

impl Budget {
    pub fn new(effort: f64, cancel: Cancel) -> Self {
        let total = (WORK * effort) as u64;
        // Memory is scarcer than time, so it grows more slowly.
        let memory = (MEMORY * effort.max(1.0).sqrt()) as usize;
        Self { total, left: total, memory, cancel }
    }

    /// What is left for a task once its grounding is paid for. That is never less than a fifth.
    pub fn for_task(task: &Task, effort: f64, cancel: Cancel) -> Self {
        let mut budget = Self::new(effort, cancel);
        let grounding = (WORK * task.effort_to_ground) as u64;
        budget.left = budget.left.saturating_sub(grounding).max(budget.left / 5);
        budget
    }

    /// A `fraction` of the whole besides, which this one is not charged for.
    pub(crate) fn beside(&self, fraction: f64) -> Self {
        let total = (self.total as f64 * fraction) as u64;
        Self { total, left: total, cancel: self.cancel.clone(), ..*self }
    }

    /// Leaves at least so many `times` the whole, for work that takes several analyses. A share is still
    /// a part of one.
    pub fn top_up(&mut self, times: f64) {
        self.left = self.left.max((self.total as f64 * times) as u64);
    }

    pub(crate) fn spent(&self) -> usize {
        self.total.saturating_sub(self.left) as usize
    }

    pub(crate) fn effort_spent(&self) -> f64 {
        self.spent() as f64 / WORK
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.left = self.left.saturating_sub(work as u64);
        if self.cancel.is_cancelled() {
            Err(Stop::Cancelled)
        } else if self.left == 0 {
            Err(Stop::Work)
        } else {
            Ok(())
        }
    }

    /// Checks that the caller may hold this many bytes in all.
    pub fn fit(&self, bytes: usize) -> Result<(), Stop> {
        if bytes <= self.memory { Ok(()) } else { Err(Stop::Memory) }
    }

    pub(crate) fn memory(&self) -> usize {
        self.memory
    }

    pub(crate) fn left(&self) -> u64 {
        self.left
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancel.is_cancelled()
    }

    /// Runs `work` on at most a `fraction` of the whole budget, and charges what it used.
    pub fn share<T>(&mut self, fraction: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        self.lend(self.left.min((self.total as f64 * fraction) as u64), work)
    }

    /// Runs `work` so that at least a `fraction` of what is left stays for later.
    pub fn keeping<T>(&mut self, fraction: f64, work: impl FnOnce(&mut Self) -> T) -> T {
        self.lend(self.left.min((self.left as f64 * (1.0 - fraction)) as u64), work)
    }

    /// Runs `work` on all that is left, which its shares are then parts of.
    pub(crate) fn as_a_whole<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.lend(self.left, |rest| {
            rest.total = rest.left;
            work(rest)
        })
    }

    fn lend<T>(&mut self, allowed: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut share = Self { left: allowed, cancel: self.cancel.clone(), ..*self };
        let result = work(&mut share);
        self.left -= allowed - share.left;
        result
    }
}
