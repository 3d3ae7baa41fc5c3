//! Relations among numbers: linear contradictions in exact rationals, identities and mean values.

use icpsat_num::{Enclosure, Op, RBig, Scale, Signedness, Sort};
use icpsat_term::{Expansion, Linear, MeanValue, Term, TermMap, Terms};

use crate::cell::Cell;
use crate::format::Source;
use crate::logic::{Formulas, TRUTHS};

/// An expression, as multiples of terms, with a bound on one side and whether that is strict.
type Bounded = (Vec<(Term, RBig)>, RBig, bool);

/// Whether the sum of the multiples is a constant that their bounds in the box rule out.
pub(crate) fn is_contradiction(
    terms: &Terms,
    formulas: &Formulas,
    cell: &mut Cell,
    multiples: &[(Source, RBig)],
) -> bool {
    let (mut summands, mut greatest, mut is_strict) = (Vec::new(), RBig::ZERO, false);
    for (source, factor) in multiples.iter().filter(|(_, factor)| !factor.is_zero()) {
        let Some((expression, bound, strict)) = bounded(terms, formulas, cell, *source, *factor > RBig::ZERO)
        else {
            return false;
        };
        summands.extend(expression.into_iter().map(|(term, coefficient)| (term, coefficient * factor)));
        greatest += bound * factor;
        is_strict |= strict;
    }
    let sum = Linear::of(terms, summands);
    sum.summands.is_empty() && (sum.constant > greatest || is_strict && sum.constant == greatest)
}

fn bounded(
    terms: &Terms,
    formulas: &Formulas,
    cell: &mut Cell,
    source: Source,
    from_above: bool,
) -> Option<Bounded> {
    let mut must_be =
        |formula, truth: bool| !cell.tentatively(|cell| formulas.assume(terms, cell, formula, !truth));
    let difference = |a: Term, b: Term, bound: u8, is_strict| {
        terms.sort(a).is_number().then(|| (vec![(a, RBig::ONE), (b, RBig::NEG_ONE)], bound.into(), is_strict))
    };
    let (Source::Comparison(term) | Source::Bounds(term) | Source::Branch(term) | Source::Fraction(term)) =
        source;
    match (source, terms.application(term)) {
        (Source::Comparison(_), Some((Op::Eq, &[a, b]))) if must_be(term, true) => difference(a, b, 0, false),
        (Source::Comparison(_), Some((Op::NumLe, &[a, b]))) if must_be(term, from_above) => {
            match terms.sort(a) {
                _ if from_above => difference(a, b, 0, false),
                Sort::Int => difference(a, b, 1, false),
                _ => difference(a, b, 0, true),
            }
        }
        (Source::Branch(_), Some((Op::Ite, &[condition, then, otherwise]))) => {
            let truth = TRUTHS.into_iter().find(|&truth| must_be(condition, truth))?;
            difference(term, if truth { then } else { otherwise }, 0, false)
        }
        (Source::Fraction(_), Some((Op::Floor, &[operand]))) => {
            difference(operand, term, from_above.into(), from_above)
        }
        (Source::Bounds(_), _) => {
            let scale =
                Scale::for_bounds(terms.sort(term), Signedness::Signed).filter(|scale| scale.is_number())?;
            let enclosure =
                Some(scale.enclosure(cell.ranks(terms, term, scale))).filter(|it| !it.is_empty())?;
            let end = if from_above { enclosure.upper() } else { enclosure.lower() };
            Some((vec![(term, RBig::ONE)], RBig::try_from(end.value).ok()?, end.is_open))
        }
        _ => None,
    }
}

/// Whether the box makes `a = b` differ from `a <= b and b <= a`.
pub(crate) fn splits_wrongly(
    terms: &Terms,
    formulas: &Formulas,
    cell: &mut Cell,
    equation: Term,
    halves: [Term; 2],
) -> bool {
    let Some((Op::Eq, &[a, b])) = terms.application(equation) else { return false };
    let mut allows = |truths: [bool; 2]| {
        let parts = [(halves[0], truths[0]), (halves[1], truths[1]), (equation, truths[0] && truths[1])];
        cell.tentatively(|cell| {
            parts.into_iter().all(|(formula, truth)| formulas.assume(terms, cell, formula, truth))
        })
    };
    terms.application(halves[0]) == Some((Op::NumLe, &[a, b]))
        && terms.application(halves[1]) == Some((Op::NumLe, &[b, a]))
        && ![[true, true], [true, false], [false, true]].into_iter().any(&mut allows)
}

/// Whether a formula equates two forms of one polynomial.
pub(crate) fn is_identity(terms: &Terms, formula: Term) -> bool {
    let Some((Op::Eq, &[a, b])) = terms.application(formula) else { return false };
    let [left, right] = [a, b].map(|side| Expansion::of(terms, side, &mut TermMap::new()));
    terms.sort(a).is_number() && left.is_some() && left == right
}

/// Whether the mean-value form of a comparison rules out the truth that it has in the box.
pub(crate) fn misses_mean_values(terms: &Terms, cell: &Cell, formula: Term) -> bool {
    let (Some((Op::NumLe, &[a, b])), Some(truth)) = (terms.application(formula), cell.truth(terms, formula))
    else {
        return false;
    };
    let range = |leaf| {
        let scale = Scale::for_bounds(terms.sort(leaf), Signedness::Signed).expect("a number");
        scale.enclosure(cell.ranks(terms, leaf, scale))
    };
    let (function, allowed) = (
        MeanValue::new(terms, [a, b]),
        if truth { Enclosure::POSITIVE.below() } else { Enclosure::POSITIVE },
    );
    function.leaves().any(|leaf| range(leaf).is_empty())
        || function.enclosure(range).is_some_and(|values| values.meet(allowed).is_empty())
}
