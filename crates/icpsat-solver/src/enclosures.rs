//! Lemmas that bound the results of arithmetic on floats too wide for ranks.
//!
//! Such operators become circuits, in which even `1 <= x <= 2 implies x * x <= 4` takes a long search. So
//! the ranges that the assertions give are carried forward once, with exact values, and each step is
//! stated as a lemma: if the operands are in these ranges, the result is in that one.

use icpsat_num::{Float, Op, Value};
use icpsat_term::{Term, TermMap, Terms};

/// The least and the greatest value of a term that is not NaN, where known.
type Range = [Option<Float>; 2];

pub(crate) struct Enclosures {
    ranges: TermMap<Range>,
}

impl Enclosures {
    /// Starts from the comparisons of wide floats with constants among some formulas.
    pub(crate) fn new(terms: &Terms, formulas: impl Iterator<Item = Term>) -> Self {
        let mut ranges = TermMap::<Range>::new();
        for formula in formulas {
            let Some((Op::FpLe | Op::FpLt, &[lesser, greater])) = terms.application(formula) else {
                continue;
            };
            for (term, limit, end) in [(greater, lesser, 0), (lesser, greater, 1)] {
                if let Some(Value::Float(limit)) =
                    terms.value(limit).filter(|limit| !limit.sort().is_narrow())
                {
                    narrow(ranges.entry(term).or_default(), end, limit);
                }
            }
        }
        Self { ranges }
    }

    /// Valid formulas about some terms, which come in the order of evaluation.
    pub(crate) fn lemmas(&mut self, terms: &mut Terms, cone: &[Term]) -> Vec<Term> {
        cone.iter().filter_map(|&term| self.lemma(terms, term)).collect()
    }

    fn lemma(&mut self, terms: &mut Terms, term: Term) -> Option<Term> {
        let (op, operands) = terms.application(term).filter(|_| !self.ranges.is_empty())?;
        let ends = |operand: &Term| match (terms.value(*operand), self.ranges.get(operand)) {
            (Some(Value::Float(value)), _) => Some([value.clone(), value.clone()]),
            (_, Some([Some(lo), Some(hi)])) => Some([lo.clone(), hi.clone()]),
            _ => None,
        };
        let (operands, boxes) = (operands.to_vec(), operands.iter().map(ends).collect::<Option<Vec<_>>>()?);
        let image = image(op, &boxes)?;
        (0..2).for_each(|end| narrow(self.ranges.entry(term).or_default(), end, &image[end]));
        let premises = Vec::from_iter(
            operands.into_iter().zip(boxes).map(|(operand, ends)| within(terms, operand, ends)),
        );
        let (premise, conclusion) = (terms.all(&premises), within(terms, term, image));
        Some(terms.implies(premise, conclusion))
    }
}

fn narrow(range: &mut Range, end: usize, limit: &Float) {
    let tighter = if end == 0 { Float::max } else { Float::min };
    range[end] = Some(range[end].as_ref().map_or(limit.clone(), |known| tighter(known, limit)));
}

fn within(terms: &mut Terms, term: Term, ends: [Float; 2]) -> Term {
    let [lo, hi] = ends.map(|end| terms.constant(end));
    let bounds = [terms.apply(Op::FpLe, &[lo, term]), terms.apply(Op::FpLe, &[term, hi])];
    terms.all(&bounds)
}

/// The range of an operator whose extremes over this box are at its corners, and which is never NaN in it.
fn image(op: Op, boxes: &[[Float; 2]]) -> Option<[Float; 2]> {
    use Op::*;
    let avoids_zero =
        |[lo, hi]: &[Float; 2]| !lo.is_zero() && !hi.is_zero() && lo.is_negative() == hi.is_negative();
    let is_regular = match op {
        FpAdd(_) | FpSub(_) | FpMul(_) | FpFma(_) | FpNeg | FpSqrt(_) | FpRound(_) | FpToFp(..) | FpMin
        | FpMax => true,
        FpDiv(_) => avoids_zero(&boxes[1]),
        _ => false,
    };
    (is_regular && boxes.iter().flatten().all(|end| !end.is_nan() && !end.is_infinite())).then_some(())?;
    let corner = |choice: usize| {
        let operands: Vec<Value> =
            boxes.iter().enumerate().map(|(index, ends)| ends[choice >> index & 1].clone().into()).collect();
        op.apply(&Vec::from_iter(&operands)).as_float().filter(|result| !result.is_nan()).cloned()
    };
    let corners: Vec<Float> = (0..1 << boxes.len()).map(corner).collect::<Option<_>>()?;
    Some(
        [Float::min, Float::max].map(|extreme| {
            corners.iter().fold(corners[0].clone(), |so_far, corner| extreme(&so_far, corner))
        }),
    )
}

#[cfg(test)]
mod tests {
    use icpsat_num::{Format, Sort};
    use icpsat_term::random::{all_applications, all_models, value};

    use super::*;

    #[test]
    fn every_image_has_all_results() {
        let mut rng = fastrand::Rng::with_seed(1);
        let floats = [(2, 2), (2, 3)]
            .map(|(exponent, significand)| Sort::Float(Format::new(exponent, significand).unwrap()));
        let mut checked = 0;
        for (op, sorts) in all_applications(&floats)
            .into_iter()
            .filter(|(_, sorts)| sorts.len() < 3 || sorts[0] == floats[0])
        {
            let mut terms = Terms::default();
            let operands = Vec::from_iter(sorts.iter().map(|&sort| terms.variable("x", sort)));
            let result = terms.apply(op, &operands);
            for _ in 0..12 {
                let boxes =
                    Vec::from_iter(sorts.iter().filter(|sort| sort.format().is_some()).map(|&sort| {
                        let [a, b] = [0; 2].map(|_| value(&mut rng, sort).as_float().unwrap().clone());
                        [Float::min(&a, &b), Float::max(&a, &b)]
                    }));
                let Some(image) = image(op, &boxes) else { continue };
                let premises = Vec::from_iter(
                    operands.iter().zip(boxes).map(|(&operand, ends)| within(&mut terms, operand, ends)),
                );
                let (premise, conclusion) = (terms.all(&premises), within(&mut terms, result, image));
                let lemma = terms.implies(premise, conclusion);
                assert!(
                    all_models(&terms, &operands).all(|model| model.satisfies(&terms, &[lemma])),
                    "{op:?}"
                );
                checked += 1;
            }
        }
        assert!(checked > 200, "{checked}");
    }
}
