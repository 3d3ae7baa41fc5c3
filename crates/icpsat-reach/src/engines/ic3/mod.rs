//! IC3 on cubes of bounds, with frames for each location of a program.
//!
//! A state of the last frame that is in the target is lifted to a cube, and so is each predecessor that the
//! frames allow, until one is initial or all are blocked. Lifting is exact: under its inputs, every state
//! of an obligation steps into the one before, so a chain of obligations from an initial state is a run.
//! With numbers each state has inputs of its own, which are found when the run is made.

mod conjecture;
mod counter;
mod frames;
mod generalize;
mod lift;
mod locations;
mod projection;

use icpsat_solver::{Solver, Statistics};
use icpsat_term::{Model, Term};

use self::conjecture::Series;
use self::frames::{Cube, Entry, Frames};
use super::{Conclusion, Context, Notice, Prover};
use crate::cone::Cone;
use crate::replay::Run;
use crate::{Open, Settings};

/// States that lead to the target, and are to be blocked at a level.
struct Obligation {
    cube: Cube,
    /// The state that it was lifted from, with the inputs that lead on.
    model: Model,
}

pub(crate) struct Ic3 {
    frames: Frames,
    /// From the target backward. The first is for the last frame, and each next one for the frame below.
    obligations: Vec<Obligation>,
    /// The cubes that are still to be tried one level higher, last first, with their levels.
    unpushed: Vec<(usize, Cube)>,
    series: Series,
}

impl Ic3 {
    pub(crate) fn new(cone: &mut Cone, settings: &Settings) -> Self {
        Self {
            frames: Frames::new(cone, settings),
            obligations: Vec::new(),
            unpushed: Vec::new(),
            series: Series::default(),
        }
    }

    fn solvers(&self) -> impl Iterator<Item = &Solver> {
        self.frames.locations.iter().flat_map(|location| [&location.solver, &location.lifter])
    }

    /// Looks for the target in the last frame, and opens a new frame if it is not there.
    fn find_obligation(&mut self, context: &mut Context<'_>) -> Result<(), Open> {
        let top = self.frames.top();
        if let Some(model) = self.frames.bad_state(context)? {
            let cube = self.frames.lift(context, &model, None)?;
            self.obligations.push(Obligation { cube, model });
        } else if top > context.settings.max_depth {
            return Err(Open::Depth);
        } else {
            self.frames.add_frame(&mut context.cone.terms);
            context.notify(Notice::Depth(top + 1));
            let cubes = self.frames.blocked.iter().enumerate().rev();
            self.unpushed = cubes
                .flat_map(|(level, cubes)| cubes.iter().map(move |cube| (level, cube.clone())))
                .collect();
        }
        Ok(())
    }

    /// Blocks the last obligation or finds one before it. At level 0 it is the start of a run.
    fn discharge(&mut self, context: &mut Context<'_>) -> Result<Option<Run>, Open> {
        let level = self.frames.top() + 1 - self.obligations.len();
        let cube = self.obligations[self.obligations.len() - 1].cube.clone();
        // That a projected cube has no initial state is asked, so that no proof rests on the projection.
        if context.cone.terms.has_numbers()
            && let Some(first) = self.frames.initial_state(context, &cube)?
        {
            return self.run_from(context, first).map(Some);
        }
        if level == 0 {
            return Ok(Some(self.run(context.cone)));
        }
        if self.frames.is_blocked(level, &cube) {
            self.obligations.pop();
            return Ok(None);
        }
        // The cube has no initial state, or there would be a shorter run, and those have been ruled out.
        match self.frames.entry(context, level - 1, &cube)? {
            Entry::By(model) => {
                let cube = self.frames.lift(context, &model, Some(&cube))?;
                self.obligations.push(Obligation { cube, model });
            }
            Entry::Never(core) => {
                let grown = self.block(context, level, cube.clone(), core);
                self.obligations.pop();
                for cube in [grown, cube] {
                    if let Some(guess) = self.series.guess(&mut context.cone.terms, &cube) {
                        self.pursue(context, level, guess);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Blocks a cube that no step enters, grown from `core` on, and returns it.
    fn block(&mut self, context: &mut Context<'_>, level: usize, cube: Cube, core: Cube) -> Cube {
        let cube = self.frames.generalize(context, level, cube, core);
        self.frames.block(&mut context.cone.terms, level, cube.clone());
        self.unpushed.push((level, cube.clone()));
        cube
    }

    /// Tries to block the next cube one level higher.
    fn push(&mut self, context: &mut Context<'_>) -> Result<(), Open> {
        let (level, cube) = self.unpushed[self.unpushed.len() - 1].clone();
        let holds = level < self.frames.top()
            && self.frames.blocked[level].contains(&cube)
            && matches!(self.frames.entry(context, level, &cube)?, Entry::Never(_));
        self.unpushed.pop();
        if holds {
            self.frames.block(&mut context.cone.terms, level + 1, cube.clone());
            self.unpushed.push((level + 1, cube));
        }
        Ok(())
    }

    /// A frame below the last that equals the next one.
    fn invariant(&self, cone: &mut Cone) -> Option<Term> {
        let level = (1..self.frames.top()).find(|&level| self.frames.blocked[level].is_empty())?;
        Some(self.frames.formula(&mut cone.terms, level))
    }

    /// The run through the obligations from an initial state of the last.
    fn run_from(&mut self, context: &mut Context<'_>, mut state: Model) -> Result<Run, Open> {
        for position in (1..self.obligations.len()).rev() {
            [self.obligations[position].model, state] =
                self.frames.advance(context, &state, &self.obligations[position - 1].cube)?;
        }
        self.obligations[0].model = state;
        Ok(self.run(context.cone))
    }

    fn run(&self, cone: &Cone) -> Run {
        let (depth, first) =
            (self.obligations.len() - 1, &self.obligations[self.obligations.len() - 1].model);
        let change = |step, model: &Model, variable: Term| {
            (step, cone.originals[&variable], model.value(&cone.terms, variable))
        };
        let mut changes =
            Vec::from_iter(cone.machine.latches.iter().map(|latch| change(0, first, latch.current)));
        for (step, Obligation { model, .. }) in self.obligations.iter().rev().take(depth).enumerate() {
            changes.extend(cone.machine.inputs.iter().map(|&input| change(step, model, input)));
        }
        Run { depth, changes, functions: first.functions.clone() }
    }
}

impl Prover for Ic3 {
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open> {
        loop {
            context.may_unroll()?;
            self.frames.refresh(context);
            if !self.unpushed.is_empty() {
                self.push(context)?;
            } else if let Some(formula) = self.invariant(context.cone) {
                return Ok(Conclusion::Proved { formula, k: 1 });
            } else if self.obligations.is_empty() {
                self.find_obligation(context)?;
            } else if let Some(run) = self.discharge(context)? {
                return Ok(Conclusion::Reached(run));
            }
        }
    }

    fn statistics(&self) -> Statistics {
        self.solvers().fold(self.frames.past, |sum, solver| sum + solver.statistics())
    }

    fn extra_bytes(&self) -> usize {
        self.solvers().map(Solver::bytes).sum()
    }
}
