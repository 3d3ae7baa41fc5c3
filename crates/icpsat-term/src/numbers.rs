//! Building blocks for integers and reals. Constants are worked out, and nothing else is rewritten.

use icpsat_num::{Elementary, Enclosure, Op, RBig, Sort, Value};

use crate::{Term, Terms};

impl Terms {
    /// A rational as a constant of a sort of numbers; among the integers, its floor.
    pub fn number(&mut self, sort: Sort, value: RBig) -> Term {
        self.constant(Value::number(sort, value))
    }

    /// The value of a constant that is a number.
    pub fn ratio(&self, term: Term) -> Option<RBig> {
        self.value(term)?.to_ratio()
    }

    /// The operand and the factor of a product with a constant.
    pub fn multiple(&self, term: Term) -> Option<(Term, RBig)> {
        let (Op::NumMul, &[a, b]) = self.application(term)? else { return None };
        self.ratio(b).map(|factor| (a, factor)).or_else(|| Some((b, self.ratio(a)?)))
    }

    /// A number as a real.
    pub fn to_real(&mut self, term: Term) -> Term {
        match (self.sort(term), self.ratio(term)) {
            (Sort::Int, Some(value)) => self.constant(value),
            (Sort::Int, None) => self.apply(Op::ToReal, &[term]),
            _ => term,
        }
    }

    /// Two numbers in one sort: as reals, unless both are integers.
    pub fn alike(&mut self, pair: [Term; 2]) -> [Term; 2] {
        if self.sort(pair[0]) == self.sort(pair[1]) { pair } else { pair.map(|it| self.to_real(it)) }
    }

    /// A multiple of a number, in its own sort or among the reals.
    pub fn times(&mut self, term: Term, factor: RBig, sort: Sort) -> Term {
        let term = if sort == Sort::Real { self.to_real(term) } else { term };
        match self.ratio(term) {
            Some(value) => self.number(sort, value * factor),
            None if factor.is_one() => term,
            None => {
                let factor = self.number(sort, factor);
                self.apply(Op::NumMul, &[term, factor])
            }
        }
    }

    /// `-a`, for a number.
    pub fn negative(&mut self, a: Term) -> Term {
        self.times(a, RBig::NEG_ONE, self.sort(a))
    }

    /// `a < b`, for numbers of one sort.
    pub fn less(&mut self, a: Term, b: Term) -> Term {
        let opposite = self.apply(Op::NumLe, &[b, a]);
        self.not(opposite)
    }

    /// The absolute value of a number.
    pub fn magnitude(&mut self, a: Term) -> Term {
        let zero = self.constant(self.sort(a).default_value());
        let operands = [self.fold_or_apply(Op::NumLe, &[zero, a]), a, self.negative(a)];
        self.fold_or_apply(Op::Ite, &operands)
    }

    /// That mathematics defines a function at a real.
    pub fn in_domain(&mut self, function: Elementary, argument: Term) -> Term {
        let zero = self.constant(RBig::ZERO);
        match function.domain() {
            Enclosure::ALL => Term::TRUE,
            Enclosure::POSITIVE => {
                let is_outside = self.fold_or_apply(Op::NumLe, &[argument, zero]);
                self.fold_or_apply(Op::Not, &[is_outside])
            }
            _ => self.fold_or_apply(Op::NumLe, &[zero, argument]),
        }
    }

    /// The remainder of two integers that is not negative.
    pub fn modulo(&mut self, [a, b]: [Term; 2]) -> Term {
        let magnitude = self.magnitude(b);
        let factors = [self.floor_of_quotient([a, magnitude]), self.negative(magnitude)];
        let negative = self.fold_or_apply(Op::NumMul, &factors);
        self.fold_or_apply(Op::NumAdd, &[a, negative])
    }

    /// The floor of the quotient of two integers.
    pub fn floor_of_quotient(&mut self, pair: [Term; 2]) -> Term {
        let reals = pair.map(|it| self.to_real(it));
        let quotient = self.fold_or_apply(Op::RealDiv, &reals);
        self.fold_or_apply(Op::Floor, &[quotient])
    }
}
