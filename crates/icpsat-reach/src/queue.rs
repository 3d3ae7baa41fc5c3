//! The tasks that wait for a thread, and the accounts by which goals are given up.

use std::collections::BTreeMap;
use std::time::Duration;

use icpsat_term::IdVec;

use crate::session::{GoalId, Session};
use crate::tasks::Task;
use crate::{Open, Verdict};

pub(crate) struct Queue {
    /// The tasks by their clocks, and then in the order of their arrival.
    waiting: BTreeMap<(u64, usize), Task>,
    arrivals: usize,
    /// The tasks that have nothing to do until another has had a turn, with their clocks.
    idle: Vec<(u64, Task)>,
    /// The memory that the waiting tasks keep.
    pub(crate) retained_bytes: usize,
    accounts: IdVec<GoalId, Account>,
    /// What the tasks that serve all goals have cost each goal that is still open.
    shared_time: Duration,
    pub(crate) is_over: bool,
}

struct Account {
    /// How many of the goal's own tasks have not given up, and the mildest reason of those that have.
    tasks: usize,
    reason: Open,
    time: Duration,
}

impl Queue {
    /// A queue of tasks, each with its clock.
    pub(crate) fn new(session: &Session<'_>, tasks: impl IntoIterator<Item = (u64, Task)>) -> Self {
        let account = |_| Account { tasks: 0, reason: Open::Budget, time: Duration::ZERO };
        let mut queue = Self {
            waiting: BTreeMap::new(),
            arrivals: 0,
            idle: Vec::new(),
            retained_bytes: 0,
            accounts: session.goals.ids().map(account).collect(),
            shared_time: Duration::ZERO,
            is_over: false,
        };
        for (clock, task) in tasks {
            task.goal().into_iter().for_each(|goal| queue.accounts[goal].tasks += 1);
            queue.add(clock, task);
        }
        queue
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    pub(crate) fn add(&mut self, clock: u64, task: Task) {
        self.arrivals += 1;
        self.retained_bytes += task.bytes();
        self.waiting.insert((clock, self.arrivals), task);
    }

    pub(crate) fn set_aside(&mut self, clock: u64, task: Task) {
        self.idle.push((clock, task));
    }

    /// Lets the idle tasks look for work again. They have not saved up time: their clocks move on to `now`.
    pub(crate) fn wake(&mut self, now: u64) {
        std::mem::take(&mut self.idle).into_iter().for_each(|(clock, task)| self.add(clock.max(now), task));
    }

    /// The task with the earliest clock.
    pub(crate) fn pop(&mut self) -> Option<(u64, Task)> {
        let ((clock, _), task) = self.waiting.pop_first()?;
        self.retained_bytes -= task.bytes();
        Some((clock, task))
    }

    /// Notes that one of a goal's tasks has given up. With the last, the goal is closed.
    pub(crate) fn retire(&mut self, session: &Session<'_>, goal: GoalId, open: Open) {
        let Account { tasks, reason, .. } = &mut self.accounts[goal];
        (*tasks, *reason) = (*tasks - 1, open.min(*reason));
        if *tasks == 0 {
            session.close(goal, Verdict::Unknown(*reason), session.settings.engine.name());
        }
    }

    /// The time that a task may take before all its goals have had their `limit`.
    pub(crate) fn time_left(&self, session: &Session<'_>, task: &Task, limit: Duration) -> Duration {
        let left = |goal| limit.saturating_sub(self.accounts[goal].time + self.shared_time);
        let shared =
            || session.open_goals().map(left).max().unwrap_or_default().saturating_mul(sharers(session));
        task.goal().map_or_else(shared, left)
    }

    /// Charges a task's time to its goal, or else in equal parts to all, and closes those that have had `limit`.
    pub(crate) fn charge(&mut self, session: &Session<'_>, task: &Task, time: Duration, limit: Duration) {
        match task.goal() {
            Some(goal) => self.accounts[goal].time += time,
            None => self.shared_time += time / sharers(session),
        }
        for goal in task.goal().map_or_else(|| session.open_goals().collect(), |goal| vec![goal]) {
            if self.accounts[goal].time + self.shared_time >= limit {
                session.close(goal, Verdict::Unknown(Open::Time), session.settings.engine.name());
            }
        }
    }
}

fn sharers(session: &Session<'_>) -> u32 {
    u32::try_from(session.open_count().max(1)).unwrap_or(u32::MAX)
}
