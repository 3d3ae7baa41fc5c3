//! Questions about paths of a fixed length, answered with a run or with an interpolant at every step.
//!
//! Answers are remembered, and so is the solver of a question that is still open. An engine that ran out of
//! budget therefore just starts its iteration again, and soon is where it was.

use hashbrown::HashMap;
use icpsat_num::Op;
use icpsat_solver::{Options, Partition, Solver, Statistics};
use icpsat_term::{Term, TermMap};

use super::{Context, Notice};
use crate::Open;
use crate::cone::Cone;
use crate::replay::Run;
use crate::unroll::{Unrolling, fresh_copy};

/// Whether some steps lead from a state in `from` to one in `to`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Question {
    pub(super) from: Term,
    pub(super) steps: usize,
    pub(super) to: Term,
}

#[derive(Clone)]
pub(super) enum Path {
    Exists(Run),
    /// For each step from 0, states that include all that `from` leads to there, and that do not lead to
    /// `to` in the remaining steps. The successors of each lie in the next.
    Blocked(Vec<Term>),
}

/// One step between two copies of the latches.
struct Link {
    unrolling: Unrolling,
    formula: Term,
}

#[derive(Default)]
pub(super) struct Paths {
    /// The copies of the latches at each step; at step 0 they are the latches themselves.
    states: Vec<Vec<Term>>,
    links: Vec<Link>,
    answers: HashMap<Question, Path>,
    open: Option<(Question, Solver)>,
    statistics: Statistics,
}

impl Paths {
    pub(super) fn ask(&mut self, context: &mut Context<'_>, question: Question) -> Result<Path, Open> {
        if let Some(answer) = self.answers.get(&question) {
            return Ok(answer.clone());
        }
        context.may_unroll()?;
        let resumed = self.open.take().filter(|(open, _)| *open == question).map(|(_, solver)| solver);
        let solver = resumed.unwrap_or_else(|| self.solver(context, question));
        let solver = &mut self.open.insert((question, solver)).1;
        let answer = match context.check(solver, &[])? {
            Some(model) => {
                let first = Unrolling::from_anywhere(&context.cone.machine);
                let mut run = first.run(context.cone, &model, question.steps);
                self.links.iter().enumerate().for_each(|(step, link)| {
                    link.unrolling.append_inputs(context.cone, &model, step, &mut run)
                });
                Path::Exists(run)
            }
            None => {
                let proof = solver.proof().expect("the solver logs proofs");
                Path::Blocked(Vec::from_iter((0..=question.steps).map(|cut| {
                    let terms = &mut context.cone.terms;
                    let at_cut = solver.interpolant(terms, &proof, Partition(cut as u32 + 1));
                    let formula = terms.substitute(at_cut, &mut renaming(&self.states[cut], &self.states[0]));
                    if cut > 0 {
                        context.notify(Notice::Interpolant { depth: question.steps, cut, formula });
                    }
                    formula
                })))
            }
        };
        self.statistics += solver.statistics();
        self.open = None;
        self.answers.insert(question, answer.clone());
        Ok(answer)
    }

    /// Whether the states of a formula all lie in the union of some others.
    pub(super) fn is_covered(
        &mut self,
        context: &mut Context<'_>,
        states: Term,
        cover: &[Term],
    ) -> Result<bool, Open> {
        let union = context.cone.terms.any(cover);
        let to = context.cone.terms.not(union);
        Ok(matches!(self.ask(context, Question { from: states, steps: 0, to })?, Path::Blocked(_)))
    }

    /// The least number of the sets whose union has the next one too, if there is one.
    pub(super) fn fixed_point(
        &mut self,
        context: &mut Context<'_>,
        sets: &[Term],
    ) -> Result<Option<Term>, Open> {
        for count in 1..sets.len() {
            if self.is_covered(context, sets[count], &sets[..count])? {
                return Ok(Some(context.cone.terms.any(&sets[..count])));
            }
        }
        Ok(None)
    }

    fn solver(&mut self, context: &mut Context<'_>, Question { from, steps, to }: Question) -> Solver {
        let Cone { terms, machine, .. } = context.cone;
        if self.states.is_empty() {
            self.states.push(machine.latches.iter().map(|latch| latch.current).collect());
        }
        while self.links.len() < steps {
            let mut unrolling = Unrolling::from_state(machine, self.states[self.links.len()].clone());
            let step = unrolling.step(terms, machine, context.budget);
            let copies: Vec<Term> = self.states[0].iter().map(|&latch| fresh_copy(terms, latch)).collect();
            let mut parts = vec![step.input_rules, step.guards];
            parts.extend(
                copies.iter().zip(step.state).map(|(&copy, value)| terms.rewrite(Op::Eq, &[copy, value])),
            );
            self.links.push(Link { unrolling, formula: terms.all(&parts) });
            self.states.push(copies);
        }

        let facts = terms.all(&machine.facts);
        let mut solver = Solver::new(Options { log_proof: true, ..context.settings.solver() });
        solver.assert(terms, from);
        for step in 0..=steps {
            // With the facts after each cut, no interpolant has to repeat them.
            let mut at_step = renaming(&self.states[0], &self.states[step]);
            let parts = [
                terms.substitute(facts, &mut at_step),
                if step < steps { self.links[step].formula } else { terms.substitute(to, &mut at_step) },
            ];
            solver.set_partition(Partition(step as u32 + 1));
            parts.into_iter().for_each(|part| solver.assert(terms, part));
        }
        solver
    }

    pub(super) fn statistics(&self) -> Statistics {
        self.open.iter().fold(self.statistics, |total, (_, solver)| total + solver.statistics())
    }

    pub(super) fn bytes(&self) -> usize {
        self.open.as_ref().map_or(0, |(_, solver)| solver.bytes())
    }
}

fn renaming(from: &[Term], to: &[Term]) -> TermMap<Term> {
    from.iter().copied().zip(to.iter().copied()).collect()
}
