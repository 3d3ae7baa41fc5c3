//! Assumptions on single inputs become rules, which the engines draw the inputs by.
//!
//! An assumption is any branch of which one side can only halt. If all the runs that read an input come to
//! it, a value that breaks it leads nowhere, so the input may as well never have that value. Only goals on
//! the way to that halt are lost; they are listed as exposed.

use icpsat_num::Signedness::Signed;
use icpsat_num::{BitVec, Op, RoundingMode, Sort, Value};
use icpsat_term::{Model, Term};

use super::Executor;
use super::paths::PathId;
use crate::graph::Fate;
use crate::ir::{BlockId, Instruction};

/// Where and when an input was read.
pub(super) struct Unsettled {
    pub(super) index: usize,
    pub(super) path: PathId,
    pub(super) marks: usize,
    pub(super) strays: usize,
}

impl Executor<'_> {
    /// What is left of the condition of a branch when the rules in it are taken out.
    pub(super) fn absorb(&mut self, path: PathId, condition: Term, successors: [BlockId; 2]) -> Term {
        let halts = successors.map(|next| self.context.graph.fates[next] == Fate::Halts);
        if halts[0] == halts[1] || self.unsettled.is_empty() || self.context.request.is_literal {
            return condition;
        }
        let assumed = if halts[0] { self.not(condition) } else { condition };
        let mut conjuncts = self.terms.conjuncts(&[assumed]);
        let count = conjuncts.len();
        conjuncts.retain(|&conjunct| !self.add_rule(path, conjunct));
        if conjuncts.len() == count {
            return condition;
        }
        self.expose_from(successors[usize::from(halts[1])]);
        let rest = self.terms.rewrite(Op::And, &conjuncts);
        if halts[0] { self.not(rest) } else { rest }
    }

    fn add_rule(&mut self, path: PathId, formula: Term) -> bool {
        let [variable] = self.terms.variables(&[formula])[..] else { return false };
        let is_fresh = |it: &&Unsettled| it.path == path && it.strays == self.result.strays.len();
        let Some(&Unsettled { index, marks, .. }) = self.unsettled.get(&variable).filter(is_fresh) else {
            return false;
        };
        let rule = self.terms.rewrite(Op::And, &[self.result.inputs[index].rule, formula]);
        if !self.is_satisfiable(variable, rule) {
            return false;
        }
        self.result.inputs[index].rule = rule;
        self.ranges.learn(self.terms, formula);
        for &(goal, mark) in &self.result.marks[marks..] {
            if self.terms.cone_until(&[mark], |term| term < variable).contains(&variable) {
                self.result.exposed.push(goal);
            }
        }
        true
    }

    /// Whether a value next to one of the constants of a rule meets it.
    fn is_satisfiable(&self, variable: Term, rule: Term) -> bool {
        let (sort, cone) = (self.terms.sort(variable), self.terms.cone(&[rule]));
        let near = |constant: &Value| match (constant, sort) {
            (Value::BitVec(bits), Sort::BitVec(width)) => {
                [0, 1, -1].map(|step| BitVec::wrapping(width, &(bits.integer(Signed) + step)).into()).to_vec()
            }
            (Value::Float(float), Sort::Float(format)) => {
                let scaled = |factor: f64| {
                    float.mul(
                        &icpsat_num::Float::from(factor).convert(float.format(), RoundingMode::Up),
                        RoundingMode::Up,
                    )
                };
                [1.0, 0.999, 1.001]
                    .map(|factor| scaled(factor).convert(format, RoundingMode::NearestEven).into())
                    .to_vec()
            }
            _ => Vec::new(),
        };
        let constants = cone.iter().rev().filter_map(|&term| self.terms.value(term)).flat_map(near);
        constants.chain([sort.default_value()]).any(|value| {
            Model { variables: [(variable, value)].into_iter().collect(), ..Model::default() }
                .satisfies(self.terms, &[rule])
        })
    }

    /// Lists the goals of the blocks from one that halts.
    fn expose_from(&mut self, start: BlockId) {
        let mut waiting = std::collections::BTreeSet::from([start]);
        while let Some(block) = waiting.pop_first().map(|block| &self.context.graph.blocks[block]) {
            waiting.extend(block.exit.successors());
            for instruction in &block.instructions {
                if let &Instruction::Mark(goal, _) = instruction {
                    self.result.exposed.push(goal);
                }
            }
        }
    }
}
