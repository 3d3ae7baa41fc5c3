//! Rules for floats.
//!
//! Negations move outward, where they cancel or vanish into a difference or a comparison, and exact
//! widenings vanish from comparisons. Every rule holds for NaN, both zeros and every rounding mode.

use icpsat_num::{Float, Format, Op, RoundingMode};

use super::Rewriter;
use crate::Term;

pub(super) const NEAREST: RoundingMode = RoundingMode::NearestEven;

impl Rewriter<'_> {
    pub(super) fn float(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        use Op::*;
        match (op, operands) {
            (FpNeg, &[x]) => self.under(FpNeg, x),
            (FpAbs, &[x]) => self.under(FpNeg, x).or(self.under(FpAbs, x)).map(|x| self.make(FpAbs, &[x])),
            (FpAdd(mode), &[x, y]) => self.sum(mode, x, y),
            (FpSub(mode), &[x, y]) => self.difference(mode, x, y),
            (FpMul(mode), &[x, y]) => self.scaling(FpMul, mode, x, y),
            (FpDiv(mode), &[x, y]) => {
                self.scaling(FpDiv, mode, x, y).or_else(|| self.exact_reciprocal(mode, x, y))
            }
            (FpRound(_), &[x]) => self.is_rounded(x).then_some(x),
            (FpMin | FpMax, &[x, y]) if x == y => Some(x),
            (FpToFp(format, mode), &[x]) => self.conversion(format, mode, x),
            (FromBits(format), &[bits]) => self
                .under(ToBits, bits)
                .filter(|&x| self.terms.format(x) == format)
                .or_else(|| self.change_of_sign_bit(format, bits)),
            (FpLe | FpLt | FpEq | Eq, &[x, y]) if self.terms.sort(x).format().is_some() => self
                .trivial_comparison(op, x, y)
                .or_else(|| self.comparison_without_zero(op, x, y))
                .or_else(|| self.comparison_of_negations(op, x, y))
                .or_else(|| self.comparison_of_widenings(op, x, y)),
            _ => None,
        }
    }

    pub(super) fn float_constant(&self, term: Term) -> Option<&Float> {
        self.terms.value(term)?.as_float()
    }

    /// Whether `x` was rounded to an integer, perhaps in a choice among the rounding modes.
    fn is_rounded(&self, x: Term) -> bool {
        let rounds = |term| matches!(self.split(term), Some((Op::FpRound(_), [_])));
        let mut rest = x;
        for _ in RoundingMode::ALL {
            match self.matches(Op::Ite, rest) {
                Some([_, then, otherwise]) if rounds(then) => rest = otherwise,
                _ => break,
            }
        }
        rounds(rest)
    }

    /// Clearing the top bit of an encoding is `abs`, and flipping it is negation.
    fn change_of_sign_bit(&mut self, format: Format, bits: Term) -> Option<Term> {
        let (op, [original, mask]) = self.split(bits)?;
        let (mask, sign) = (self.vector_constant(mask)?, Float::zero(format, true).to_bits());
        let change = match op {
            Op::BvAnd if mask.not() == sign => Op::FpAbs,
            Op::BvXor if *mask == sign => Op::FpNeg,
            _ => return None,
        };
        let x = self.make(Op::FromBits(format), &[original]);
        Some(self.make(change, &[x]))
    }

    fn sum(&mut self, mode: RoundingMode, x: Term, y: Term) -> Option<Term> {
        if let Some(constant) = self.float_constant(y) {
            let neutral = constant.is_zero() && constant.is_negative() != (mode == RoundingMode::Down);
            return if constant.is_nan() { Some(y) } else { neutral.then_some(x) };
        }
        let (minuend, subtrahend) = match (self.under(Op::FpNeg, x), self.under(Op::FpNeg, y)) {
            (_, Some(y)) => (x, y),
            (Some(x), None) => (y, x),
            (None, None) => return None,
        };
        Some(self.make(Op::FpSub(mode), &[minuend, subtrahend]))
    }

    fn difference(&mut self, mode: RoundingMode, x: Term, y: Term) -> Option<Term> {
        if x == y {
            return Some(self.difference_with_itself(mode, x));
        }
        let addend = self.free_negation(y)?;
        Some(self.make(Op::FpAdd(mode), &[x, addend]))
    }

    /// `x - x` is a zero if `x` is finite, and otherwise NaN.
    fn difference_with_itself(&mut self, mode: RoundingMode, x: Term) -> Term {
        let format = self.terms.format(x);
        let magnitude = self.make(Op::FpAbs, &[x]);
        let finite = self.with_constant(Op::FpLt, magnitude, Float::infinity(format, false));
        let zero = self.terms.constant(Float::zero(format, mode == RoundingMode::Down));
        let nan = self.terms.constant(Float::nan(format));
        self.make(Op::Ite, &[finite, zero, nan])
    }

    /// Products and quotients: one is neutral, and a negation moves out.
    fn scaling(&mut self, op: fn(RoundingMode) -> Op, mode: RoundingMode, x: Term, y: Term) -> Option<Term> {
        let one = Float::from(1.0).convert(self.terms.format(x), NEAREST);
        let opposite = match (self.under(Op::FpNeg, x), self.under(Op::FpNeg, y)) {
            _ if self.float_constant(y) == Some(&one) => return Some(x),
            _ if self.float_constant(y) == Some(&one.neg()) => x,
            (Some(x), _) => self.make(op(mode.mirrored()), &[x, y]),
            (_, Some(y)) => self.make(op(mode.mirrored()), &[x, y]),
            (None, None) => return None,
        };
        Some(self.make(Op::FpNeg, &[opposite]))
    }

    /// Division by a power of two is a product, which has the smaller circuit.
    fn exact_reciprocal(&mut self, mode: RoundingMode, x: Term, y: Term) -> Option<Term> {
        let divisor = self.float_constant(y)?;
        let one = Float::from(1.0).convert(divisor.format(), NEAREST);
        let [below, above] = [RoundingMode::Down, RoundingMode::Up].map(|mode| one.div(divisor, mode));
        (below == above).then(|| self.with_constant(Op::FpMul(mode), x, below))
    }

    fn conversion(&mut self, format: Format, mode: RoundingMode, x: Term) -> Option<Term> {
        if self.terms.format(x) == format {
            return Some(x);
        }
        if let Some(narrow) = self.before_widening(x) {
            return Some(self.make(Op::FpToFp(format, mode), &[narrow]));
        }
        if let Some(x) = self.under(Op::FpNeg, x) {
            let opposite = self.make(Op::FpToFp(format, mode.mirrored()), &[x]);
            return Some(self.make(Op::FpNeg, &[opposite]));
        }
        let exact = format.includes(self.terms.format(x));
        (exact && mode != NEAREST).then(|| self.make(Op::FpToFp(format, NEAREST), &[x]))
    }

    /// The operand of an exact conversion to a wider format.
    pub(super) fn before_widening(&self, term: Term) -> Option<Term> {
        match self.split(term)? {
            (Op::FpToFp(format, _), [x]) if format.includes(self.terms.format(x)) => Some(x),
            _ => None,
        }
    }

    /// `-x`, if it needs no new operator.
    fn free_negation(&mut self, x: Term) -> Option<Term> {
        self.terms.fold(Op::FpNeg, &[x]).or(self.under(Op::FpNeg, x))
    }

    fn trivial_comparison(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        let against_nan = [x, y].iter().any(|&side| self.float_constant(side).is_some_and(Float::is_nan));
        match op {
            Op::Eq if self.under(Op::FpNeg, y) == Some(x) => Some(self.tests_nan(x)),
            Op::Eq => None,
            _ if against_nan || (op == Op::FpLt && x == y) => Some(Term::FALSE),
            _ if x == y => {
                let nan = self.tests_nan(x);
                Some(self.not(nan))
            }
            Op::FpEq if !self.float_constant(y)?.is_zero() => Some(self.make(Op::Eq, &[x, y])),
            _ => None,
        }
    }

    fn tests_nan(&mut self, x: Term) -> Term {
        self.with_constant(Op::Eq, x, Float::nan(self.terms.format(x)))
    }

    /// Adding a zero changes at most the sign of a zero, which IEEE comparisons do not see.
    fn comparison_without_zero(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        let sides = [x, y].map(|side| match self.split(side) {
            Some((Op::FpAdd(_), [a, b])) if self.float_constant(b).is_some_and(Float::is_zero) => a,
            _ => side,
        });
        (op != Op::Eq && sides != [x, y]).then(|| self.make(op, &sides))
    }

    /// `-x < -y` is `y < x`.
    fn comparison_of_negations(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        self.under(Op::FpNeg, x).or(self.under(Op::FpNeg, y))?;
        let (x, y) = (self.free_negation(x)?, self.free_negation(y)?);
        Some(self.make(op, &[y, x]))
    }

    fn comparison_of_widenings(&mut self, op: Op, x: Term, y: Term) -> Option<Term> {
        match (self.before_widening(x), self.before_widening(y)) {
            (Some(x), Some(y)) if self.terms.sort(x) == self.terms.sort(y) => Some(self.make(op, &[x, y])),
            (Some(x), None) => self.narrow_comparison(op, x, y, false),
            (None, Some(y)) => self.narrow_comparison(op, y, x, true),
            _ => None,
        }
    }

    /// Compares a widened `x` with a constant in the format of `x`.
    fn narrow_comparison(&mut self, op: Op, x: Term, constant: Term, constant_first: bool) -> Option<Term> {
        let wide = self.float_constant(constant)?;
        let inward = if constant_first { RoundingMode::Up } else { RoundingMode::Down };
        let narrow = wide.convert(self.terms.format(x), inward);
        let op = match op {
            _ if narrow.convert(wide.format(), NEAREST) == *wide => op,
            Op::FpLe | Op::FpLt => Op::FpLe,
            _ => return Some(Term::FALSE),
        };
        let narrow = self.terms.constant(narrow);
        Some(self.make(op, &if constant_first { [narrow, x] } else { [x, narrow] }))
    }
}
