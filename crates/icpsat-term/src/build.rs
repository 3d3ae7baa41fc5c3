//! Derived operators that more than one input language has. Nothing is rewritten here.

use icpsat_num::{BitVec, Float, Format, Op};

use crate::{Term, Terms};

impl Terms {
    /// `not a`.
    pub fn not(&mut self, a: Term) -> Term {
        self.apply(Op::Not, &[a])
    }

    /// The conjunction; a single conjunct stands for itself.
    pub fn all(&mut self, conjuncts: &[Term]) -> Term {
        match conjuncts {
            [] => Term::TRUE,
            [only] => *only,
            _ => self.apply(Op::And, conjuncts),
        }
    }

    /// The disjunction; a single disjunct stands for itself.
    pub fn any(&mut self, disjuncts: &[Term]) -> Term {
        match disjuncts {
            [] => Term::FALSE,
            [only] => *only,
            _ => self.apply(Op::Or, disjuncts),
        }
    }

    /// `premise => conclusion`.
    pub fn implies(&mut self, premise: Term, conclusion: Term) -> Term {
        let excuse = self.not(premise);
        self.apply(Op::Or, &[excuse, conclusion])
    }

    /// `a` and `b` are not the same value; on truth values, exclusive or.
    pub fn differ(&mut self, a: Term, b: Term) -> Term {
        let same = self.apply(Op::Eq, &[a, b]);
        self.not(same)
    }

    /// The two's complement of a vector.
    pub fn bv_neg(&mut self, a: Term) -> Term {
        let zero = self.constant(BitVec::zero(self.sort(a).width()));
        self.apply(Op::BvSub, &[zero, a])
    }

    /// Whether a float is NaN.
    pub fn is_nan(&mut self, x: Term) -> Term {
        let nan = self.constant(Float::nan(self.format(x)));
        self.apply(Op::Eq, &[x, nan])
    }

    /// Whether a float is an infinity.
    pub fn is_infinite(&mut self, x: Term) -> Term {
        let infinity = self.constant(Float::infinity(self.format(x), false));
        let magnitude = self.apply(Op::FpAbs, &[x]);
        self.apply(Op::Eq, &[magnitude, infinity])
    }

    /// Whether a float is normal.
    pub fn is_normal(&mut self, x: Term) -> Term {
        let least = self.constant(Float::least_normal(self.format(x)));
        let largest = self.constant(Float::largest(self.format(x), false));
        let magnitude = self.apply(Op::FpAbs, &[x]);
        let bounds = [self.apply(Op::FpLe, &[least, magnitude]), self.apply(Op::FpLe, &[magnitude, largest])];
        self.all(&bounds)
    }

    /// The format of a term that is known to be a float.
    pub fn format(&self, x: Term) -> Format {
        self.sort(x).format().expect("a float term")
    }
}
