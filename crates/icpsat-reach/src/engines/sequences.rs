//! The engines that keep sequences of interpolants.
//!
//! `forward[i]` has every state that `i` steps reach, and the successors of each set lie in the next.
//! `backward[j]` has every state that reaches the target in `j` steps, and likewise for predecessors. No
//! forward set meets the target, so once one adds nothing to those before it, their union is an invariant.
//!
//! ISMC (Vizel and Grumberg, 2009) gets a whole forward sequence from each unrolling. DAR (Vizel, Grumberg
//! and Shoham, 2013) keeps both sequences apart by one-step questions, and unrolls only when none helps.

use icpsat_num::Op;
use icpsat_solver::Statistics;
use icpsat_term::Term;

use super::limits::Limits;
use super::paths::{Path, Paths, Question};
use super::{Conclusion, Context, Notice, Prover};
use crate::cone::Cone;
use crate::replay::Run;
use crate::{Open, Settings};

pub(crate) struct Sequences {
    /// Whether it is DAR.
    is_dual: bool,
    sets: Sets,
    /// The depth of the next unrolling. Above 0, the sequences have this length.
    depth: usize,
    paths: Paths,
    limits: Limits,
}

#[derive(Clone)]
struct Sets {
    forward: Vec<Term>,
    backward: Vec<Term>,
}

impl Sequences {
    pub(crate) fn new(cone: &mut Cone, settings: &Settings, is_dual: bool) -> Self {
        let initial = cone.machine.initial_states(&mut cone.terms);
        let sets = Sets { forward: vec![cone.terms.all(&initial)], backward: vec![cone.roots[0]] };
        Self { is_dual, sets, depth: 0, paths: Paths::default(), limits: Limits::new(settings) }
    }

    /// Rules out traces of the next depth and lengthens the sequences, or finds such a trace.
    fn lengthen(&mut self, context: &mut Context<'_>, sets: &mut Sets) -> Result<Option<Run>, Open> {
        let depth = self.depth;
        if !self.is_dual || depth == 0 {
            return self.unroll(context, sets, depth);
        }
        for step in 0..depth {
            if self.separate(context, sets, step)? {
                return Ok(None);
            }
        }
        let mut steps = 1;
        while let Some(run) = self.unroll(context, sets, steps)? {
            if steps == depth {
                return Ok(Some(run));
            }
            steps += 1;
        }
        self.separate(context, sets, steps - 1)?.then_some(None).ok_or(Open::Incomplete)
    }

    /// Strengthens the first forward sets by an unrolling toward the backward set that completes the depth.
    fn unroll(
        &mut self,
        context: &mut Context<'_>,
        sets: &mut Sets,
        steps: usize,
    ) -> Result<Option<Run>, Open> {
        let question = Question { from: sets.forward[0], steps, to: sets.backward[self.depth - steps] };
        match self.paths.ask(context, question)? {
            Path::Exists(run) => return Ok(Some(run)),
            Path::Blocked(interpolants) => {
                (1..=steps).for_each(|step| strengthen(context, &mut sets.forward, step, interpolants[step]))
            }
        }
        Ok(None)
    }

    /// If one step cannot get from `forward[gap]` to the backward set that completes the depth, carries that
    /// outward to the ends of both sequences.
    fn separate(&mut self, context: &mut Context<'_>, sets: &mut Sets, gap: usize) -> Result<bool, Open> {
        let last = self.depth - 1;
        let forward = (gap..=last).map(|step| (step, true));
        for (step, is_forward) in forward.chain((0..=gap).rev().map(|step| (step, false))) {
            let question = Question { from: sets.forward[step], steps: 1, to: sets.backward[last - step] };
            let Path::Blocked(interpolants) = self.paths.ask(context, question)? else { return Ok(false) };
            if is_forward {
                strengthen(context, &mut sets.forward, step + 1, interpolants[1]);
            } else {
                let predecessors = context.cone.terms.not(interpolants[0]);
                strengthen(context, &mut sets.backward, last - step + 1, predecessors);
            }
        }
        Ok(true)
    }

    fn invariant(&mut self, context: &mut Context<'_>) -> Result<Option<Term>, Open> {
        if let Some(reachable) = self.paths.fixed_point(context, &self.sets.forward)? {
            return Ok(Some(reachable));
        }
        Ok(self.paths.fixed_point(context, &self.sets.backward)?.map(|doomed| context.cone.terms.not(doomed)))
    }
}

/// Intersects a set with a formula, or starts it if it is the one after the last.
fn strengthen(context: &mut Context<'_>, sets: &mut Vec<Term>, index: usize, formula: Term) {
    sets.resize(sets.len().max(index + 1), Term::TRUE);
    sets[index] = context.cone.terms.rewrite(Op::And, &[sets[index], formula]);
}

impl Prover for Sequences {
    fn advance(&mut self, context: &mut Context<'_>) -> Result<Conclusion, Open> {
        loop {
            if self.limits.guess(context)? {
                self.limits.statistics += std::mem::take(&mut self.paths).statistics();
            }
            if let Some(formula) = self.invariant(context)? {
                return Ok(Conclusion::Proved { formula, k: 1 });
            }
            if self.depth > context.settings.max_depth {
                return Err(Open::Depth);
            }
            let mut sets = self.sets.clone();
            if let Some(run) = self.lengthen(context, &mut sets)? {
                return Ok(Conclusion::Reached(run));
            }
            self.limits.interpolants += self.depth;
            (self.sets, self.depth) = (sets, self.depth + 1);
            context.notify(Notice::Depth(self.depth));
        }
    }

    fn statistics(&self) -> Statistics {
        self.paths.statistics() + self.limits.statistics
    }

    fn extra_bytes(&self) -> usize {
        self.paths.bytes()
    }
}
