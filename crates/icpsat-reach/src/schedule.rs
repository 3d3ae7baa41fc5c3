//! The scheduler: cheap work for all goals before costly work for any.
//!
//! Every task has a clock that runs with the ticks it uses, more slowly for one that serves many goals.
//! A free thread takes the task with the earliest clock and runs it for a slice that grows with the clock.
//! Nothing depends on real time, so with one thread the order is always the same.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex};

use icpsat_solver::{Budget, Statistics};
use icpsat_term::{IdVec, System, Target, Terms};

use crate::cone::Cutter;
use crate::machine::Machine;
use crate::session::{GoalId, Session, lock};
use crate::tasks::{GoalTask, Status, Task};
use crate::{Engine, Observer, Open, Report, Settings, SpuriousTrace, Verdict};

/// The first slice of a task, in ticks.
const FIRST_SLICE: u64 = 400_000;
/// The longest slice of a task that keeps its state.
const LONGEST_SLICE: u64 = 100_000_000;
/// The memory that paused engines may keep. Past it they start over, on slices that double.
const RETAINED_BYTES: usize = 600 << 20;

/// Decides targets of a system, tells the observer of each exactly once, and returns the work done.
pub fn decide(
    mut terms: Terms,
    system: &System,
    targets: &[&Target],
    settings: &Settings,
    budget: &Budget,
    observer: &mut dyn Observer,
) -> Result<Statistics, SpuriousTrace> {
    let engine = settings.engine.name();
    let mut budget = budget.clone();
    let Some(machine) = Machine::new(&mut terms, system, &mut budget) else {
        let open = if budget.is_exhausted() { Open::Budget } else { Open::Incomplete };
        targets
            .iter()
            .for_each(|target| observer.report(Report { target, verdict: Verdict::Unknown(open), engine }));
        return Ok(Statistics::default());
    };
    let session = Session::new(Cutter::new(terms, machine), system, targets, settings, observer);
    let scheduler = Scheduler { queue: Mutex::new(Queue::new(&session)), changed: Condvar::new() };
    let budget = budget.with_interrupt(session.finished.clone());
    std::thread::scope(|scope| {
        let others: Vec<_> = (1..settings.jobs.get())
            .map(|_| scope.spawn(|| scheduler.work(&session, budget.clone())))
            .collect();
        let own = scheduler.work(&session, budget.clone());
        others.into_iter().map(|thread| thread.join().expect("no thread has panicked")).fold(own, Result::and)
    })?;

    session.open_goals().for_each(|goal| session.close(goal, Verdict::Unknown(Open::Budget), engine));
    lock(&scheduler.queue).waiting.values_mut().for_each(|task| task.forget(&session));
    Ok(*lock(&session.statistics))
}

struct Scheduler {
    queue: Mutex<Queue>,
    /// Signals that a task has come back, or that the run is over.
    changed: Condvar,
}

struct Queue {
    /// The tasks by their clocks, and then in the order of their arrival.
    waiting: BTreeMap<(u64, usize), Task>,
    arrivals: usize,
    retained_bytes: usize,
    /// For each goal, how many of its own tasks have not given up, and the mildest reason of those that have.
    prospects: IdVec<GoalId, (usize, Open)>,
    is_over: bool,
}

impl Scheduler {
    fn work(&self, session: &Session<'_>, mut budget: Budget) -> Result<(), SpuriousTrace> {
        // However this thread stops, no other may wait for it.
        let _end = Finally(|| {
            session.finished.raise();
            self.queue.lock().unwrap_or_else(std::sync::PoisonError::into_inner).is_over = true;
            self.changed.notify_all();
        });
        while session.open_count() > 0
            && !budget.is_exhausted()
            && let Some((clock, mut task)) = self.take()
        {
            let (weight, before) = (weight(&task, session), budget.spent());
            let slice = if task.bytes() == 0 && matches!(task, Task::Goal(_)) {
                clock
            } else {
                (clock * weight / 4).min(LONGEST_SLICE)
            };
            let status = budget.slice(slice.max(FIRST_SLICE), |budget| task.advance(session, budget))?;
            let clock = clock + 1 + (budget.spent() - before) / weight;

            let mut queue = lock(&self.queue);
            if !matches!(status, Status::Paused) || queue.retained_bytes + task.bytes() > RETAINED_BYTES {
                task.forget(session);
            }
            match status {
                Status::Paused => queue.add(clock, task),
                Status::Retired(goal, open) => queue.retire(session, goal, open),
                Status::Done => {}
            }
            self.changed.notify_all();
        }
        Ok(())
    }

    fn take(&self) -> Option<(u64, Task)> {
        let queue =
            self.changed.wait_while(lock(&self.queue), |queue| queue.waiting.is_empty() && !queue.is_over);
        let mut queue = queue.ok().filter(|queue| !queue.is_over)?;
        let ((clock, _), task) = queue.waiting.pop_first()?;
        queue.retained_bytes -= task.bytes();
        Some((clock, task))
    }
}

/// How many times as much effort a task gets as one engine gets for one goal.
fn weight(task: &Task, session: &Session<'_>) -> u64 {
    let goals = session.open_count().max(1) as u64;
    match task {
        Task::Simulation(_) => goals,
        Task::Ranges(_) => 4 * goals,
        Task::Goal(_) => 1,
    }
}

impl Queue {
    fn new(session: &Session<'_>) -> Self {
        let engines = match session.settings.engine {
            Engine::Auto => vec![Engine::Induction, Engine::Interpolation, Engine::Ic3],
            engine => vec![engine],
        };
        let prospects = session.goals.ids().map(|_| (engines.len(), Open::Budget)).collect();
        let mut queue =
            Self { waiting: BTreeMap::new(), arrivals: 0, retained_bytes: 0, prospects, is_over: false };
        if session.settings.engine == Engine::Auto {
            queue.add(0, Task::Simulation(None));
            queue.add(FIRST_SLICE / 4, Task::Ranges(None));
        }
        for (order, &engine) in (1..).zip(&engines) {
            session
                .goals
                .ids()
                .for_each(|goal| queue.add(order * FIRST_SLICE, Task::Goal(GoalTask::new(goal, engine))));
        }
        queue
    }

    fn add(&mut self, clock: u64, task: Task) {
        self.arrivals += 1;
        self.retained_bytes += task.bytes();
        self.waiting.insert((clock, self.arrivals), task);
    }

    fn retire(&mut self, session: &Session<'_>, goal: GoalId, open: Open) {
        let (remaining, reason) = &mut self.prospects[goal];
        (*remaining, *reason) = (*remaining - 1, open.min(*reason));
        if *remaining == 0 {
            session.close(goal, Verdict::Unknown(*reason), session.settings.engine.name());
        }
    }
}

/// Runs its closure when it is dropped, even by a panic.
struct Finally<F: Fn()>(F);

impl<F: Fn()> Drop for Finally<F> {
    fn drop(&mut self) {
        self.0();
    }
}
