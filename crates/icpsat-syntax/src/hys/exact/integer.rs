//! Mathematical integers as signed vectors.
//!
//! Each integer knows a range that holds in every model, and each operation is done in a width that
//! holds its operands and its result, so nothing wraps. A range of one value is a constant.

use std::cmp::Ordering;

use dashu_int::ops::{Abs, BitTest};
use icpsat_num::Signedness::Signed;
use icpsat_num::{BitVec, IBig, Op, Value};
use icpsat_term::{Term, Terms};

use crate::hys::ast::Comparison;
use crate::hys::operation;
use crate::hys::types::Type;

#[derive(Clone, Debug)]
pub(super) struct Integer {
    /// None for a constant.
    vector: Option<Term>,
    least: IBig,
    greatest: IBig,
}

impl From<IBig> for Integer {
    fn from(value: IBig) -> Self {
        Self { vector: None, least: value.clone(), greatest: value }
    }
}

impl Integer {
    pub(super) fn value(&self) -> Option<&IBig> {
        self.vector.is_none().then_some(&self.least)
    }

    /// The value, if `value_of` knows the vector.
    pub(super) fn evaluate(&self, value_of: impl FnOnce(Term) -> Option<Value>) -> Option<IBig> {
        match self.vector {
            Some(vector) => Some(value_of(vector)?.as_bitvec()?.integer(Signed)),
            None => Some(self.least.clone()),
        }
    }

    /// The bits that its range takes in two's complement, and so the width of its vector.
    pub(super) fn width(&self) -> u32 {
        let bits = |end: &IBig| if *end < IBig::ZERO { (!end).bit_len() } else { end.bit_len() };
        bits(&self.least).max(bits(&self.greatest)) as u32 + 1
    }

    pub(super) fn map(&self, replace: impl FnMut(Term) -> Term) -> Self {
        Self { vector: self.vector.map(replace), ..self.clone() }
    }

    pub(super) fn add(&self, terms: &mut Terms, other: &Self) -> Self {
        let range = [&self.least + &other.least, &self.greatest + &other.greatest];
        Self::apply(terms, Op::BvAdd, None, [self, other], range)
    }

    pub(super) fn sub(&self, terms: &mut Terms, other: &Self) -> Self {
        let range = [&self.least - &other.greatest, &self.greatest - &other.least];
        Self::apply(terms, Op::BvSub, None, [self, other], range)
    }

    pub(super) fn neg(&self, terms: &mut Terms) -> Self {
        Self::from(IBig::ZERO).sub(terms, self)
    }

    pub(super) fn mul(&self, terms: &mut Terms, other: &Self) -> Self {
        if self.value() == Some(&IBig::ONE) {
            return other.clone();
        }
        if other.value() == Some(&IBig::ONE) {
            return self.clone();
        }
        let (a, b) = (self, other);
        let mut corners =
            [&a.least * &b.least, &a.least * &b.greatest, &a.greatest * &b.least, &a.greatest * &b.greatest];
        corners.sort();
        let [least, _, _, greatest] = corners;
        Self::apply(terms, Op::BvMul, None, [a, b], [least, greatest])
    }

    /// The remainder, with the sign of the dividend. The divisor is never zero.
    pub(super) fn rem(&self, terms: &mut Terms, divisor: &Self) -> Self {
        if let (Some(dividend), Some(divisor)) = (self.value(), divisor.value()) {
            return (dividend % divisor).into();
        }
        let limit = (&divisor.least).abs().max((&divisor.greatest).abs()) - IBig::ONE;
        let range =
            [self.least.clone().clamp(-&limit, IBig::ZERO), self.greatest.clone().clamp(IBig::ZERO, limit)];
        Self::apply(terms, Op::BvRem(Signed), None, [self, divisor], range)
    }

    /// This integer, negated where `other` is negative.
    pub(super) fn times_sign_of(&self, terms: &mut Terms, other: &Self) -> Self {
        let negative = other.compare(terms, Comparison::Less, &IBig::ZERO.into());
        let negated = self.neg(terms);
        Self::select(terms, negative, &negated, self)
    }

    pub(super) fn select(terms: &mut Terms, condition: Term, a: &Self, b: &Self) -> Self {
        match condition {
            Term::TRUE => a.clone(),
            Term::FALSE => b.clone(),
            _ => {
                let range = [(&a.least).min(&b.least).clone(), (&a.greatest).max(&b.greatest).clone()];
                Self::apply(terms, Op::Ite, Some(condition), [a, b], range)
            }
        }
    }

    /// The comparison; a constant if the ranges lie apart or both are constants.
    pub(super) fn compare(&self, terms: &mut Terms, comparison: Comparison, other: &Self) -> Term {
        let extremes = [self.least.cmp(&other.greatest), self.greatest.cmp(&other.least)];
        let holds = |order: Ordering| match comparison {
            Comparison::Less => order.is_lt(),
            Comparison::LessEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterEqual => order.is_ge(),
            Comparison::Same | Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
        };
        let between = Ordering::Equal.clamp(extremes[0], extremes[1]);
        if extremes.into_iter().all(|order| holds(order) == holds(between)) {
            return terms.constant(holds(between));
        }
        let width = self.width().max(other.width());
        let [a, b] = [self, other].map(|operand| operand.widened(terms, width));
        operation::compare(terms, comparison, Type::Integer(Signed, width), a, b)
    }

    /// An operator on a condition, if there is one, and two integers. Its result lies in `range`.
    fn apply(
        terms: &mut Terms,
        op: Op,
        condition: Option<Term>,
        operands: [&Self; 2],
        range: [IBig; 2],
    ) -> Self {
        let [least, greatest] = range;
        let mut result = Self { vector: None, least, greatest };
        if result.least != result.greatest {
            let needed = result.width();
            let width = needed.max(operands[0].width()).max(operands[1].width());
            let [a, b] = operands.map(|operand| operand.widened(terms, width));
            let wide = match condition {
                Some(condition) => terms.apply(op, &[condition, a, b]),
                None => terms.apply(op, &[a, b]),
            };
            result.vector = Some(resize(terms, wide, needed));
        }
        result
    }

    fn widened(&self, terms: &mut Terms, width: u32) -> Term {
        match self.vector {
            Some(vector) => resize(terms, vector, width),
            None => terms.constant(BitVec::wrapping(width, &self.least)),
        }
    }
}

fn resize(terms: &mut Terms, vector: Term, width: u32) -> Term {
    let from = Type::Integer(Signed, terms.sort(vector).width());
    operation::cast(terms, vector, from, Type::Integer(Signed, width))
}
