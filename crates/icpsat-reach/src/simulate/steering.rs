//! Inputs that meet relational guards, which chance alone never would.
//!
//! A guard is a tree of conjunctions and choices over conditions. Where a condition of a branch defines an
//! input, the branch proposes that value. A choice takes the proposals of a branch that holds with them,
//! by the toss of a coin if there are several. The guard itself still judges the result.

use fastrand::Rng;
use icpsat_num::{Op, Sort};
use icpsat_term::lanes::{Evaluator, Row, word};
use icpsat_term::{Functions, Kind, Simplified, Term, TermMap, TermSet, Terms};

use super::plant::Plant;

/// How deep choices are followed, which bounds the recursion here.
const MAX_NESTING: u32 = 48;
/// The choices of one conjunction that are followed. Ordering them takes more than linear time.
const MAX_CHOICES: usize = 200;
/// The terms that may be visited in all, and for each term of the guards.
const MAX_EFFORT: usize = 400_000;
const EFFORT: usize = 200;

pub(super) struct Steering {
    /// From the plant's variables and the coins to the proposals.
    evaluator: Evaluator,
    variable_count: usize,
    coin_count: usize,
    /// The position of the input of each proposal.
    steered: Vec<usize>,
}

impl Steering {
    /// The steering for a plant whose guards define some inputs.
    pub(super) fn new(plant: &mut Plant) -> Option<Self> {
        let inputs =
            plant.variables.iter().copied().filter(|&term| plant.drawn_input(term).is_some()).collect();
        let (terms, guards) = (&mut plant.cone.terms, &plant.cone.machine.guards);
        let allowance = MAX_EFFORT.min(EFFORT * terms.cone(guards).len());
        let mut builder = Builder { terms, inputs, coins: Vec::new(), allowance };
        let (inputs, values): (Vec<Term>, Vec<Term>) = builder.conjunction(guards, 0).into_iter().unzip();
        let coins = builder.coins;
        (!inputs.is_empty()).then(|| Self {
            evaluator: Evaluator::new(terms, &[&plant.variables[..], &coins].concat(), &values),
            variable_count: plant.variables.len(),
            coin_count: coins.len(),
            steered: inputs.iter().map(|input| plant.positions[input]).collect(),
        })
    }

    pub(super) fn ticks(&self) -> u64 {
        self.evaluator.ticks() + 20 * (self.variable_count + self.coin_count + 4 * self.steered.len()) as u64
    }

    /// The positions of inputs, with their proposals for the states and inputs in an evaluator.
    pub(super) fn propose(
        &mut self,
        lanes: &Evaluator,
        rng: &mut Rng,
    ) -> impl Iterator<Item = (usize, &Row)> + use<'_> {
        (0..self.variable_count).for_each(|position| self.evaluator.copy_input(position, lanes, position));
        for coin in 0..self.coin_count {
            let tosses = rng.u64(..);
            *self.evaluator.input_mut(self.variable_count + coin) =
                std::array::from_fn(|lane| word::from_bool(tosses >> lane & 1 == 1));
        }
        self.evaluator.run(&Functions::default());
        self.steered.iter().enumerate().map(|(output, &position)| (position, self.evaluator.output(output)))
    }
}

/// Inputs with values for them, over the latches, the coins and the inputs as they were drawn.
type Proposals = std::collections::BTreeMap<Term, Term>;

struct Builder<'a> {
    terms: &'a mut Terms,
    inputs: TermSet,
    coins: Vec<Term>,
    allowance: usize,
}

impl Builder<'_> {
    fn conjunction(&mut self, formulas: &[Term], nesting: u32) -> Proposals {
        if self.allowance == 0 {
            return Proposals::new();
        }
        self.allowance = self.allowance.saturating_sub(self.terms.cone(formulas).len());
        let solved = Simplified::new(self.terms, formulas, |variable| self.inputs.contains(&variable));
        let mut choices = Vec::new();
        for formula in solved.assertions {
            let branches = self.branches(formula);
            if branches.len() > 1 && nesting < MAX_NESTING && choices.len() < MAX_CHOICES {
                let proposals = self.choice(&branches, nesting);
                let mut read = self.terms.variables(&[formula]);
                read.retain(|variable| !proposals.contains_key(variable));
                choices.extend((!proposals.is_empty()).then_some((proposals, read)));
            }
        }
        let (mut proposals, mut chosen) = (Proposals::new(), TermMap::new());
        while !choices.is_empty() && self.allowance > 0 {
            // A choice comes after those that settle what it reads, unless they form a cycle.
            let is_open = |variable| choices.iter().any(|choice| choice.0.contains_key(variable));
            let ready = choices.iter().position(|choice| !choice.1.iter().any(is_open));
            for (input, value) in choices.remove(ready.unwrap_or(0)).0 {
                proposals.insert(input, self.terms.simplify(value, &mut chosen));
            }
            self.allowance = self.allowance.saturating_sub(chosen.len() + choices.len());
            chosen = proposals.iter().map(|(&input, &value)| (input, value)).collect();
        }
        for (input, value) in solved.definitions {
            proposals.insert(input, self.terms.simplify(value, &mut chosen));
        }
        proposals
    }

    /// The formulas of which one must hold for a rewritten one to, with nested disjunctions spread out.
    fn branches(&mut self, formula: Term) -> Vec<Term> {
        let (mut branches, mut stack, mut seen) = (Vec::new(), vec![formula], TermSet::new());
        while let Some(formula) = stack.pop() {
            match self.terms.application(formula) {
                _ if !seen.insert(formula) => {}
                Some((Op::Not, &[negated])) if matches!(self.terms.kind(negated), Kind::Op(Op::And)) => {
                    let operands = self.terms.operands(negated).to_vec();
                    stack.extend(operands.into_iter().map(|operand| self.terms.rewrite(Op::Not, &[operand])));
                }
                Some((Op::Ite, &[test, then, otherwise])) => {
                    let fails = self.terms.rewrite(Op::Not, &[test]);
                    branches.extend([[test, then], [fails, otherwise]].map(|parts| self.terms.all(&parts)));
                }
                _ => branches.push(formula),
            }
        }
        branches
    }

    fn choice(&mut self, branches: &[Term], nesting: u32) -> Proposals {
        let (mut merged, mut is_settled) = (Proposals::new(), Term::FALSE);
        for &branch in branches {
            let proposals = self.conjunction(&[branch], nesting + 1);
            if self.allowance == 0 {
                break;
            }
            let mut images = proposals.iter().map(|(&input, &value)| (input, value)).collect();
            let holds = self.terms.simplify(branch, &mut images);
            let coin = self.terms.variable("", Sort::Bool);
            self.coins.push(coin);
            let is_first = self.terms.rewrite(Op::Not, &[is_settled]);
            let may_win = self.terms.rewrite(Op::Or, &[is_first, coin]);
            let wins = self.terms.rewrite(Op::And, &[holds, may_win]);
            is_settled = self.terms.rewrite(Op::Or, &[is_settled, holds]);
            proposals.keys().for_each(|&input| _ = merged.entry(input).or_insert(input));
            for (input, value) in &mut merged {
                *value = self.terms.rewrite(Op::Ite, &[wins, *proposals.get(input).unwrap_or(input), *value]);
            }
            self.allowance = self.allowance.saturating_sub(merged.len());
        }
        merged
    }
}
