//! McMillan's interpolation loop.
//!
//! One step from the frontier is cut from the further steps, up to a depth, that lead into the target. If
//! no run crosses the cut, an interpolant covers the frontier's successors and becomes the next frontier.
//! Once it adds nothing to the states covered so far, these are an invariant. A run from the initial states
//! is a trace; one from a later frontier only shows that the depth is too small.

use icpsat_num::Op;
use icpsat_solver::{Options, Partition, Solver, Statistics};
use icpsat_term::{Model, Term, TermMap};

use super::limits::Limits;
use super::{Bmc, Conclusion, Context, Notice, Prover};
use crate::cone::Cone;
use crate::replay::Run;
use crate::unroll::{Unrolling, fresh_copy};
use crate::{Open, Settings};

const BEFORE_CUT: Partition = Partition(0);
const AFTER_CUT: Partition = Partition(1);

pub(crate) struct Interpolation {
    /// Decides depth 0, which no cut precedes.
    first_state: Bmc,
    round: Option<Round>,
    /// The depth of the next round.
    depth: usize,
    limits: Limits,
    /// The counters of the rounds that have ended.
    statistics: Statistics,
}

impl Interpolation {
    pub(crate) fn new(cone: &mut Cone, settings: &Settings) -> Self {
        Self {
            first_state: Bmc::new(cone, settings, 0..=0),
            round: None,
            depth: 1,
            limits: Limits::new(settings),
            statistics: Statistics::default(),
        }
    }

    fn end_round(&mut self) {
        self.statistics += self.round.take().map(|round| round.statistics()).unwrap_or_default();
    }
}

impl Prover for Interpolation {
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open> {
        if self.first_state.next_depth() == 0
            && let Some(run) = self.first_state.deepen(context)?
        {
            return Ok(Conclusion::Reached(run));
        }
        loop {
            if self.limits.guess(context)? {
                self.depth = 1;
                self.end_round();
            }
            context.may_unroll()?;
            let round = match &mut self.round {
                Some(round) => round,
                None if self.depth - 1 > context.settings.max_depth => return Err(Open::Depth),
                None => self.round.insert(Round::new(context, self.depth)?),
            };
            match round.advance(context)? {
                Progress::Grew => self.limits.interpolants += 1,
                Progress::Ended(conclusion) => return Ok(conclusion),
                Progress::TooShallow => {
                    // No trace is shorter than this, or the frontiers would have met the target.
                    let cleared = self.depth + (round.covered.len() - 1).max(1);
                    self.depth = cleared.min(context.settings.max_depth.max(self.depth + 1));
                    self.end_round();
                }
            }
        }
    }

    fn statistics(&self) -> Statistics {
        self.statistics
            + self.limits.statistics
            + self.first_state.statistics()
            + self.round.as_ref().map(Round::statistics).unwrap_or_default()
    }

    fn extra_bytes(&self) -> usize {
        self.round.as_ref().map_or(0, |round| round.solver.bytes())
    }
}

enum Progress {
    Grew,
    TooShallow,
    Ended(Conclusion),
}

/// The loop for one depth.
struct Round {
    solver: Solver,
    before_cut: Unrolling,
    after_cut: Unrolling,
    /// For each step from the cut on, that the run gets that far and is then in the target.
    arrivals: Vec<Term>,
    /// From the variables of the state at the cut to the latches.
    renaming: TermMap<Term>,
    /// The initial states and then each interpolant; the last is the frontier.
    covered: Vec<Term>,
    /// Whether the frontier is known to have a state that the earlier ones lack.
    frontier_is_new: bool,
    /// Holds the states that none before the frontier has.
    uncovered: Solver,
}

impl Round {
    fn new(context: &mut Context<'_>, depth: usize) -> Result<Self, Open> {
        context.notify(Notice::Depth(depth));
        let mut solver = Solver::new(Options { log_proof: true, ..context.settings.solver() });
        let Cone { terms, machine, roots, .. } = context.cone;
        let at_cut: Vec<Term> =
            machine.latches.iter().map(|latch| fresh_copy(terms, latch.current)).collect();

        solver.set_partition(AFTER_CUT);
        let mut after_cut = Unrolling::from_state(machine, at_cut.clone());
        let facts = after_cut.at_end(terms, &machine.facts);
        solver.assert(terms, facts);
        let mut arrivals = vec![after_cut.at_end(terms, roots)];
        // A run may end in the target, so the guards of later steps must not be required.
        let mut gets_here = Term::TRUE;
        while arrivals.len() < depth {
            if terms.count() * super::BYTES_PER_TERM > context.settings.engine_bytes() {
                return Err(Open::Size);
            }
            let step = after_cut.step(terms, machine, context.budget);
            solver.assert(terms, step.input_rules);
            gets_here = terms.rewrite(Op::And, &[gets_here, step.guards]);
            let target = after_cut.at_end(terms, roots);
            arrivals.push(terms.rewrite(Op::And, &[gets_here, target]));
        }
        let arrives = terms.rewrite(Op::Or, &arrivals);
        solver.assert(terms, arrives);

        solver.set_partition(BEFORE_CUT);
        let mut before_cut = Unrolling::from_anywhere(machine);
        let facts = before_cut.at_end(terms, &machine.facts);
        let step = before_cut.step(terms, machine, context.budget);
        let mut formulas = vec![facts, step.input_rules, step.guards];
        formulas.extend(
            at_cut.iter().zip(step.state).map(|(&variable, value)| terms.rewrite(Op::Eq, &[variable, value])),
        );
        formulas.into_iter().for_each(|formula| solver.assert(terms, formula));

        let mut uncovered = Solver::new(context.settings.solver());
        uncovered.assert(terms, facts);
        let initial_states = machine.initial_states(terms);
        Ok(Self {
            solver,
            before_cut,
            after_cut,
            arrivals,
            renaming: at_cut.into_iter().zip(machine.latches.iter().map(|latch| latch.current)).collect(),
            covered: vec![terms.all(&initial_states)],
            frontier_is_new: true,
            uncovered,
        })
    }

    fn advance(&mut self, context: &mut Context<'_>) -> Result<Progress, Open> {
        let frontier = self.covered[self.covered.len() - 1];
        if !self.frontier_is_new && context.check(&mut self.uncovered, &[frontier])?.is_none() {
            let formula = context.cone.terms.any(&self.covered[..self.covered.len() - 1]);
            return Ok(Progress::Ended(Conclusion::Proved { formula, k: 1 }));
        }
        self.frontier_is_new = true;

        match context.check(&mut self.solver, &[frontier]) {
            Ok(None) => {}
            Ok(Some(model)) if self.covered.len() == 1 => {
                return Ok(Progress::Ended(Conclusion::Reached(self.run(context.cone, &model))));
            }
            // A candidate from the initial states stands in the way of every proof.
            Err(open)
                if self.covered.len() == 1
                    && open == Open::Incomplete
                    && self.solver.candidate().is_some() =>
            {
                return Err(open);
            }
            Ok(Some(_)) | Err(Open::Incomplete) => return Ok(Progress::TooShallow),
            Err(open) => return Err(open),
        }
        let terms = &mut context.cone.terms;
        let proof = self.solver.proof().expect("the solver logs proofs");
        let at_cut = self.solver.interpolant(terms, &proof, AFTER_CUT);
        let formula = terms.substitute(at_cut, &mut self.renaming);
        let outside = terms.not(frontier);
        self.uncovered.assert(terms, outside);
        self.covered.push(formula);
        self.frontier_is_new = false;
        context.notify(Notice::Interpolant { depth: self.arrivals.len(), cut: 1, formula });
        Ok(Progress::Grew)
    }

    fn run(&self, cone: &Cone, model: &Model) -> Run {
        let values = model.values(&cone.terms, &self.arrivals);
        let further_steps = self.arrivals.iter().take_while(|arrival| !values[*arrival].is_true()).count();
        let mut run = self.before_cut.run(cone, model, 1 + further_steps);
        self.after_cut.append_inputs(cone, model, 1, &mut run);
        run
    }

    fn statistics(&self) -> Statistics {
        self.solver.statistics() + self.uncovered.statistics()
    }
}
