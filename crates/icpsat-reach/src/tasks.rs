//! The units of work that the scheduler hands to its threads, a slice of ticks at a time.

use icpsat_solver::Budget;
use icpsat_term::{Term, Terms};

use crate::cone::{Cone, TICKS_PER_TERM};
use crate::engines::{
    self, Bmc, Conclusion, Context, Ic3, Induction, Interpolation, Notice, Prover, Sequences,
};
use crate::minimize::minimize;
use crate::ranges::RangeAnalysis;
use crate::session::{GoalId, Session, lock};
use crate::simulate::{Simulation, simulate};
use crate::{Engine, Fault, Interpolant, Invariant, Open, Verdict};

pub(crate) enum Task {
    Simulation(Option<Box<Simulation>>),
    Ranges(Option<Box<Ranges>>),
    Goal(GoalTask),
}

/// What becomes of a task after a slice.
pub(crate) enum Status {
    Paused,
    Done,
    /// It gives up.
    Retired(Open),
}

impl Task {
    pub(crate) fn advance(&mut self, session: &Session<'_>, budget: &mut Budget) -> Result<Status, Fault> {
        match self {
            Self::Simulation(state) => simulate(state, session, budget),
            Self::Ranges(state) => Ok(find_ranges(state, session, budget)),
            Self::Goal(task) => task.advance(session, budget),
        }
    }

    /// The goal that it works on, unless it serves all.
    pub(crate) fn goal(&self) -> Option<GoalId> {
        if let Self::Goal(task) = self { Some(task.goal) } else { None }
    }

    /// The name under which it reports.
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Simulation(_) => "simulation",
            Self::Ranges(_) => "ranges",
            Self::Goal(task) => task.engine.name(),
        }
    }

    /// How many times as much effort it gets as one engine gets for one goal.
    pub(crate) fn weight(&self, session: &Session<'_>) -> u64 {
        let goals = session.open_count().max(1) as u64;
        match self {
            Self::Simulation(_) => goals,
            Self::Ranges(_) => 4 * goals,
            Self::Goal(_) => 1,
        }
    }

    /// The memory that [`Self::forget`] would free, roughly.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Goal(GoalTask { work: Some(work), .. }) => engines::bytes(&work.cone, &*work.prover),
            _ => 0,
        }
    }

    /// Drops an engine's state. If the task is run again, it starts over.
    pub(crate) fn forget(&mut self, session: &Session<'_>) {
        if let Self::Goal(task) = self {
            task.forget(session);
        }
    }
}

/// The open goals, and the cone of all of them.
pub(crate) fn open_cone(session: &Session<'_>, budget: &mut Budget) -> (Vec<GoalId>, Cone) {
    let goals: Vec<GoalId> = session.open_goals().collect();
    let cone = cut(session, &goals, budget);
    (goals, cone)
}

fn cut(session: &Session<'_>, goals: &[GoalId], budget: &mut Budget) -> Cone {
    let cone = session.cutter().cut(&Vec::from_iter(goals.iter().map(|&goal| session.goals[goal].condition)));
    budget.spend(TICKS_PER_TERM * cone.terms.count() as u64);
    cone
}

pub(crate) struct Ranges {
    goals: Vec<GoalId>,
    cone: Cone,
    analysis: RangeAnalysis,
}

fn find_ranges(state: &mut Option<Box<Ranges>>, session: &Session<'_>, budget: &mut Budget) -> Status {
    let Ranges { goals, cone, analysis } = &mut **state.get_or_insert_with(|| {
        let (goals, cone) = open_cone(session, budget);
        Box::new(Ranges { goals, cone, analysis: RangeAnalysis::default() })
    });
    let Some(facts) = analysis.advance(&mut cone.terms, &cone.machine, budget) else { return Status::Paused };
    *lock(&session.statistics) += analysis.statistics;
    session.add_facts(cone, &facts);
    // All facts together are an invariant for many goals at once. One that is to be shown is better cut
    // to its goal's cone, which induction will do.
    if !session.settings.keep_traces {
        let formulas =
            Vec::from_iter(facts.iter().map(|fact| fact.formula).chain(cone.machine.facts.iter().copied()));
        let formula = cone.terms.all(&formulas);
        for (&goal, &root) in goals.iter().zip(&cone.roots) {
            if analysis.excludes(&mut cone.terms, root) {
                session.close(goal, Verdict::Safe(Invariant { terms: &cone.terms, formula, k: 1 }), "ranges");
            }
        }
    }
    Status::Done
}

/// One engine on one goal.
pub(crate) struct GoalTask {
    goal: GoalId,
    engine: Engine,
    work: Option<Box<Work>>,
}

struct Work {
    cone: Cone,
    prover: Box<dyn Prover>,
    /// The [`Session::edition`] of the cone's facts.
    edition: usize,
}

impl GoalTask {
    pub(crate) fn new(goal: GoalId, engine: Engine) -> Self {
        Self { goal, engine, work: None }
    }

    fn forget(&mut self, session: &Session<'_>) {
        if let Some(work) = self.work.take() {
            *lock(&session.statistics) += work.prover.statistics();
        }
    }

    fn start(&self, session: &Session<'_>, budget: &mut Budget) -> Box<Work> {
        let (edition, settings) = (session.edition(), session.settings);
        let mut cone = cut(session, &[self.goal], budget);
        let prover: Box<dyn Prover> = match self.engine {
            Engine::Bmc => Box::new(Bmc::new(&mut cone, settings, settings.start_depth..=settings.max_depth)),
            Engine::Induction | Engine::Auto => Box::new(Induction::new(&mut cone, settings)),
            Engine::Interpolation => Box::new(Interpolation::new(&mut cone, settings)),
            Engine::Sequences | Engine::Dual => {
                Box::new(Sequences::new(&mut cone, settings, self.engine == Engine::Dual))
            }
            Engine::Ic3 => Box::new(Ic3::new(&mut cone, settings)),
        };
        Box::new(Work { cone, prover, edition })
    }

    fn advance(&mut self, session: &Session<'_>, budget: &mut Budget) -> Result<Status, Fault> {
        let (goal, settings, engine) = (self.goal, session.settings, self.engine.name());
        if !session.is_open(goal) {
            return Ok(Status::Done);
        }
        if self.work.as_ref().is_some_and(|work| work.edition != session.edition()) {
            self.forget(session);
        }
        let work = self.work.take().unwrap_or_else(|| self.start(session, budget));
        let Work { cone, prover, .. } = &mut **self.work.insert(work);

        let target = session.goals[goal].target;
        let mut notify = |terms: &Terms, notice| match notice {
            Notice::Depth(depth) => session.observer().progress(target, engine, depth),
            Notice::Interpolant { depth, cut, formula } => {
                session.observer().interpolant(Interpolant { target, depth, cut, terms, formula })
            }
        };
        match prover.advance(&mut Context { cone, settings, budget, notify: &mut notify }) {
            Err(Open::Budget) if engines::bytes(cone, &**prover) > settings.engine_bytes() => {
                return Ok(Status::Retired(Open::Size));
            }
            Err(Open::Budget) => return Ok(Status::Paused),
            Err(open) => return Ok(Status::Retired(open)),
            Ok(Conclusion::Proved { formula, k }) => {
                let mut conjuncts: Vec<Term> =
                    cone.terms.conjuncts(&[&[formula], &cone.machine.facts[..]].concat());
                if settings.minimize {
                    conjuncts = minimize(cone, &conjuncts, k, settings, budget);
                }
                let formula = cone.terms.all(&conjuncts);
                session.close(goal, Verdict::Safe(Invariant { terms: &cone.terms, formula, k }), engine);
            }
            Ok(Conclusion::Reached(run)) if settings.admits(run.depth) => {
                session.replay(&[run], &[goal], engine, budget)?
            }
            // There will be no proof, but a trace of a depth that was asked for may still exist.
            Ok(Conclusion::Reached(_)) => {
                self.forget(session);
                self.engine = Engine::Bmc;
                return Ok(Status::Paused);
            }
        }
        Ok(Status::Done)
    }
}
