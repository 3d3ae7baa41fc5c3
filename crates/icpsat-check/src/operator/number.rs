//! Whether an operator on numbers can have a solution in a box.
//!
//! Each operand is cut into its negative part, zero and its positive part. On those every operator but the
//! transcendental ones is monotone, and its image is worked out from the ends in exact rationals. Only for the
//! transcendental functions does the checker rely on the enclosures that the solver uses too.

use std::cmp::Ordering;

use icpsat_num::{
    Elementary, Enclosure, Float, Interval, Op, RBig, Rank, Real, Scale, Signedness, Sort, UBig, Value,
};
use icpsat_term::{Term, Terms};

use super::survives_shaving;
use crate::cell::Cell;

/// An end of a span: its value unless it is infinite, and whether the span lacks it.
#[derive(Clone)]
struct End(Option<RBig>, bool);

/// The numbers between two ends.
#[derive(Clone)]
struct Span([End; 2]);

impl Span {
    fn point(value: RBig) -> Self {
        Self([End(Some(value.clone()), false), End(Some(value), false)])
    }

    fn of(enclosure: Enclosure) -> Self {
        Self(
            [enclosure.lower(), enclosure.upper()]
                .map(|end| End(RBig::try_from(end.value).ok(), end.is_open)),
        )
    }

    fn neg(&self) -> Self {
        Self([1, 0].map(|side| End(self.0[side].0.as_ref().map(|it| -it), self.0[side].1)))
    }

    /// The image under an operation that grows with both operands.
    fn zip(&self, other: &Self, operation: impl Fn(&RBig, &RBig) -> RBig) -> Self {
        Self([0, 1].map(|side| {
            let (End(a, a_is_open), End(b, b_is_open)) = (&self.0[side], &other.0[side]);
            End(a.as_ref().zip(b.as_ref()).map(|(a, b)| operation(a, b)), *a_is_open || *b_is_open)
        }))
    }

    /// Whether some number of it is below, or unless `strictly` equal to, some number of the other.
    fn reaches(&self, other: &Self, strictly: bool) -> bool {
        let (End(least, lacks_least), End(greatest, lacks_greatest)) = (&self.0[0], &other.0[1]);
        match least.as_ref().zip(greatest.as_ref()).map(|(least, greatest)| least.cmp(greatest)) {
            Some(Ordering::Equal) => !(strictly || *lacks_least || *lacks_greatest),
            order => order != Some(Ordering::Greater),
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.reaches(other, false) && other.reaches(self, false)
    }

    /// The sign of one that has a single sign.
    fn sign(&self) -> Ordering {
        let zero = Self::point(RBig::ZERO);
        zero.reaches(self, true).cmp(&self.reaches(&zero, true))
    }

    fn abs(&self) -> Self {
        if self.sign().is_lt() { self.neg() } else { self.clone() }
    }

    fn times(&self, other: &Self) -> Self {
        match (self.sign(), other.sign()) {
            (Ordering::Equal, _) | (_, Ordering::Equal) => Self::point(RBig::ZERO),
            (a, b) if a == b => self.abs().zip(&other.abs(), |a, b| a * b),
            _ => self.abs().zip(&other.abs(), |a, b| a * b).neg(),
        }
    }

    fn pow(&self, exponent: u16) -> Option<Self> {
        let is_short = self
            .0
            .iter()
            .flat_map(|end| &end.0)
            .all(|it| Real::bits(it) * usize::from(exponent) <= 16 * Real::MAX_BITS);
        let power = is_short.then(|| self.abs().zip(&self.abs(), |it, _| it.pow(exponent as isize)))?;
        Some(if self.sign().is_lt() && exponent % 2 == 1 { power.neg() } else { power })
    }
}

fn scale_of(terms: &Terms, number: Term) -> Scale {
    if terms.sort(number) == Sort::Int { Scale::Whole } else { Scale::Real }
}

/// The ranks of a number in the box, in parts of one sign.
fn signed_ranks(terms: &Terms, cell: &Cell, term: Term) -> Vec<Interval> {
    let signs = [Interval::at_most(Rank(-1)), Interval::point(Rank::ZERO), Interval::at_least(Rank::ONE)];
    let ranks = cell.ranks(terms, term, scale_of(terms, term));
    signs.into_iter().map(|sign| sign.meet(ranks)).filter(|part| !part.is_empty()).collect()
}

/// The parts of one sign. Those of an integer end in integers.
fn parts(terms: &Terms, cell: &Cell, term: Term) -> Vec<Span> {
    let span = |ranks| Span::of(scale_of(terms, term).enclosure(ranks));
    match terms.ratio(term) {
        Some(value) => vec![Span::point(value)],
        None => signed_ranks(terms, cell, term).into_iter().map(span).collect(),
    }
}

/// False only if a term cannot equal its operator's result in the box. A formula must have this `truth`.
pub(super) fn has_solution(terms: &Terms, cell: &Cell, term: Term, truth: Option<bool>) -> bool {
    let Some((op, operands)) = terms.application(term) else { return true };
    let of = |term| parts(terms, cell, term);
    let any_pair =
        |a, b, test: &dyn Fn(&Span, &Span) -> bool| of(a).iter().any(|a| of(b).iter().any(|b| test(a, b)));
    let hits = |image: Span| of(term).iter().any(|part| part.meets(&image));
    let zero = || Span::point(RBig::ZERO);
    match (op, operands) {
        (Op::NumLe, &[a, b]) if truth == Some(true) => any_pair(a, b, &|a, b| a.reaches(b, false)),
        (Op::NumLe, &[a, b]) if truth == Some(false) => any_pair(a, b, &|a, b| b.reaches(a, true)),
        (Op::Ite, &[condition, then, otherwise]) => {
            [(true, then), (false, otherwise)].into_iter().any(|(truth, branch)| {
                cell.truth(terms, condition) != Some(!truth) && any_pair(term, branch, &Span::meets)
            })
        }
        (Op::NumMul | Op::NumPow(_), _) if terms.sort(term) == Sort::Int => {
            let span = |ranks: &[Interval], position: usize| match terms.ratio(operands[position]) {
                Some(value) => Span::point(value),
                None => Span::of(Scale::Whole.enclosure(ranks[position])),
            };
            let may_hit = |ranks: &[Interval]| match op {
                Op::NumPow(exponent) => span(ranks, 0).pow(exponent).is_none_or(hits),
                _ => hits(span(ranks, 0).times(&span(ranks, 1))),
            };
            let [left, right] =
                [0, operands.len() - 1].map(|position| signed_ranks(terms, cell, operands[position]));
            let survives =
                |a, b| survives_shaving([a, b].into_iter().take(operands.len()).collect(), may_hit);
            left.iter().any(|&a| right.iter().any(|&b| survives(a, b)))
        }
        (Op::NumAdd, &[a, b]) => any_pair(a, b, &|a, b| hits(a.zip(b, |a, b| a + b))),
        (Op::NumMul, &[a, b]) => any_pair(a, b, &|a, b| hits(a.times(b))),
        (Op::RealDiv, &[a, b]) => any_pair(a, b, &|a, b| match b.sign() {
            Ordering::Equal => hits(zero()),
            _ => of(term).iter().any(|quotients| quotients.times(b).meets(a)),
        }),
        (Op::NumPow(exponent), &[a]) => of(a).iter().any(|a| a.pow(exponent).is_none_or(hits)),
        (Op::Elementary(Elementary::Root(degree)), &[a]) => any_pair(a, term, &|a, roots| match a.sign() {
            Ordering::Less if degree % 2 == 0 => roots.meets(&zero()),
            sign => sign == roots.sign() && roots.pow(degree).is_none_or(|powers| powers.meets(a)),
        }),
        (Op::Elementary(function), &[a]) => {
            let [arguments, results] = [a, term].map(|it| Enclosure(cell.ranks(terms, it, Scale::Real)));
            let (inside, outside) =
                (arguments.meet(function.domain()), arguments.meet(function.domain().below()));
            let backward = match function {
                Elementary::Exp(base) => Elementary::Log(base).image(results.meet(Enclosure::POSITIVE)),
                Elementary::Log(base) => Elementary::Exp(base).image(results),
                _ => Enclosure::ALL,
            };
            !outside.is_empty() && results.has_zero()
                || !function.image(inside.meet(backward)).meet(results).is_empty()
        }
        (Op::ToReal, &[a]) => has_integer(terms, cell, a, &of(term)),
        (Op::Floor, &[a]) => {
            let fractions = Span([End(Some(RBig::ZERO), false), End(Some(RBig::ONE), true)]);
            any_pair(term, a, &|floors, a| floors.zip(&fractions, |a, b| a + b).meets(a))
        }
        (Op::FpToReal, &[float]) => float_ranks(terms, cell, float).is_none_or(|(scale, ranks)| {
            let last = scale.rank(&Float::largest(terms.format(float), false).into());
            let finite = ranks.meet(Interval::new(!last, last));
            let end = |rank| End(Op::FpToReal.apply(&[&scale.value(rank)]).to_ratio(), false);
            finite != ranks && hits(zero())
                || !finite.is_empty() && hits(Span([end(finite.lo), end(finite.hi)]))
        }),
        (Op::RealToFp(format, _), &[a]) => float_ranks(terms, cell, term).is_none_or(|(scale, ranks)| {
            // No float of a narrow format, and no point between two, lies this close to a double.
            let round = |End(value, is_open): &End, inward: i8| {
                let step = RBig::from_parts((inward * i8::from(*is_open)).into(), UBig::ONE << 1100);
                let rounded = value.as_ref().map(|value| op.apply(&[&(value + step).into()]));
                scale.rank(&rounded.unwrap_or_else(|| Value::from(Float::infinity(format, inward > 0))))
            };
            of(a)
                .iter()
                .any(|Span([lo, hi])| !Interval::new(round(lo, 1), round(hi, -1)).meet(ranks).is_empty())
        }),
        _ => true,
    }
}

/// Whether one of the spans has an integer that the box allows a term.
fn has_integer(terms: &Terms, cell: &Cell, term: Term, spans: &[Span]) -> bool {
    let inward = |End(value, is_open): &End| {
        End(value.as_ref().map(|it| (if *is_open { it.floor() + 1 } else { it.ceil() }).into()), false)
    };
    spans.iter().any(|span| {
        let upper = Span([inward(&span.neg().0[0]), End(None, true)]).neg().0[1].clone();
        let integers = Span([inward(&span.0[0]), upper]);
        integers.meets(&integers) && parts(terms, cell, term).iter().any(|part| part.meets(&integers))
    })
}

fn float_ranks(terms: &Terms, cell: &Cell, float: Term) -> Option<(Scale, Interval)> {
    Scale::of(terms.sort(float), Signedness::Signed).map(|scale| (scale, cell.ranks(terms, float, scale)))
}
