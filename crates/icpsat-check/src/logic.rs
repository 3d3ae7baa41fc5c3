//! Formulas: which are facts, which literals they have, and what their operands allow them to be.
//!
//! Every test here looks one operator deep, and says no only if no model lies in the box.

use icpsat_num::{Interval, Op, Rank, Sort};
use icpsat_term::{Id, IdVec, Term, Terms};

use crate::cell::Cell;
use crate::format::Literal;
use crate::{Fault, ensure, operator};

pub(crate) const TRUTHS: [bool; 2] = [false, true];

#[derive(Clone, Copy, Default)]
struct Knowledge {
    /// Whether the facts rule out each truth.
    excluded: [bool; 2],
    literal: Option<Literal>,
}

#[derive(Default)]
pub(crate) struct Formulas {
    known: IdVec<Term, Knowledge>,
}

pub(crate) fn rank_of(truth: bool) -> Interval {
    Interval::point(Rank(truth.into()))
}

impl Formulas {
    fn of(&self, formula: Term) -> Knowledge {
        self.known.get(formula.index()).copied().unwrap_or_default()
    }

    /// Makes a formula a fact, and with it those of its parts whose truth it fixes.
    pub(crate) fn require(&mut self, terms: &Terms, formula: Term) {
        let mut stack = vec![(formula, true)];
        while let Some((formula, truth)) = stack.pop() {
            if std::mem::replace(&mut self.known.grow_to(formula).excluded[usize::from(!truth)], true) {
                continue;
            }
            match (terms.application(formula), truth) {
                (Some((Op::Not, &[inner])), _) => stack.push((inner, !truth)),
                (Some((Op::And, parts)), true) | (Some((Op::Or, parts)), false) => {
                    stack.extend(parts.iter().map(|&part| (part, truth)));
                }
                _ => {}
            }
        }
    }

    pub(crate) fn excludes(&self, formula: Term, truth: bool) -> bool {
        self.of(formula).excluded[usize::from(truth)]
    }

    /// Confirms that a formula is equivalent to a literal, and remembers it.
    pub(crate) fn equate(
        &mut self,
        terms: &Terms,
        cell: &mut Cell,
        formula: Term,
        literal: Literal,
    ) -> Result<(), Fault> {
        ensure(terms.sort(formula) == Sort::Bool, "the term is no formula")?;
        let can_differ = TRUTHS.into_iter().any(|truth| {
            cell.tentatively(|cell| {
                cell.assume(literal, truth) && self.can_compute(terms, cell, formula, !truth)
            })
        });
        ensure(!can_differ, "the formula and the literal can differ")?;
        self.known.grow_to(formula).literal = Some(literal);
        Ok(())
    }

    /// Gives a formula a truth in the box. Tells whether it can have it.
    pub(crate) fn assume(&self, terms: &Terms, cell: &mut Cell, formula: Term, truth: bool) -> bool {
        let variable = cell.variables(formula).first().copied();
        !self.excludes(formula, truth)
            && terms.value(formula).is_none_or(|value| value.is_true() == truth)
            && self.of(formula).literal.is_none_or(|literal| cell.assume(literal, truth))
            && variable.is_none_or(|variable| cell.narrow(variable, rank_of(truth)))
    }

    /// Whether the box may leave a term a value that its operator can give.
    pub(crate) fn has_value(&self, terms: &Terms, cell: &mut Cell, term: Term) -> bool {
        if terms.sort(term) != Sort::Bool {
            return operator::has_solution(terms, cell, term, None);
        }
        TRUTHS.into_iter().any(|truth| {
            cell.tentatively(|cell| {
                self.assume(terms, cell, term, truth) && self.can_compute(terms, cell, term, truth)
            })
        })
    }

    /// Whether the operands of a formula may give it this truth.
    fn can_compute(&self, terms: &Terms, cell: &mut Cell, formula: Term, truth: bool) -> bool {
        let Some((op, operands)) = terms.application(formula) else {
            return terms.value(formula).is_none_or(|value| value.is_true() == truth);
        };
        let mut allows = |parts: &[Term], truths: &[bool]| {
            let mut pairs = parts.iter().zip(truths.iter().cycle());
            cell.tentatively(|cell| pairs.all(|(&part, &truth)| self.assume(terms, cell, part, truth)))
        };
        match (op, operands) {
            (Op::Not, _) => allows(operands, &[!truth]),
            (Op::And | Op::Or, _) if truth == (op == Op::And) => allows(operands, &[truth]),
            (Op::And | Op::Or, _) => operands.iter().any(|&operand| allows(&[operand], &[truth])),
            (Op::Ite, &[condition, then, otherwise]) => {
                allows(&[condition, then], &[true, truth]) || allows(&[condition, otherwise], &[false, truth])
            }
            (Op::Eq, &[a, _]) if terms.sort(a) == Sort::Bool => {
                allows(operands, &[true, truth]) || allows(operands, &[false, !truth])
            }
            _ => operator::has_solution(terms, cell, formula, Some(truth)),
        }
    }
}
