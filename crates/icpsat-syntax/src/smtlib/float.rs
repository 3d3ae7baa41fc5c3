//! The derived operators on floats, symbolic rounding modes, and unspecified results.
//!
//! Where the standard leaves a result open it is still a function of the arguments. So each such
//! operator is `ite(specified, total operator, call)`, with one uninterpreted function for each operator
//! and sorts. `specified` only compares arguments with constants, which bounds can decide.

use hashbrown::HashMap;
use icpsat_num::{Float, Format, IBig, Op, RBig, RoundingMode, Signedness, Sort, Value};
use icpsat_term::{Function, Signature, Term, Terms};

/// What `make` builds for the mode: for a symbolic one, a choice among all five.
pub(super) fn by_mode(
    terms: &mut Terms,
    mode: Term,
    mut make: impl FnMut(&mut Terms, RoundingMode) -> Term,
) -> Term {
    if let Some(&Value::Mode(mode)) = terms.value(mode) {
        return make(terms, mode);
    }
    let [others @ .., last] = RoundingMode::ALL;
    others.into_iter().rfold(make(terms, last), |otherwise, case| {
        let constant = terms.constant(case);
        let operands = [terms.apply(Op::Eq, &[mode, constant]), make(terms, case), otherwise];
        terms.apply(Op::Ite, &operands)
    })
}

/// `fp`, unless the fields fit no format. On constants it is a literal.
pub(super) fn from_fields(terms: &mut Terms, fields: [Term; 3]) -> Option<Term> {
    let [Sort::BitVec(1), Sort::BitVec(exponent), Sort::BitVec(fraction)] = fields.map(|x| terms.sort(x))
    else {
        return None;
    };
    let format = Format::new(exponent, fraction + 1)?;
    if let [Some(sign), Some(exponent), Some(fraction)] = fields.map(|x| terms.value(x)?.as_bitvec()) {
        let literal = Float::from_bits(format, &sign.concat(exponent).concat(fraction));
        return Some(terms.constant(literal));
    }
    let high = terms.apply(Op::Concat, &fields[..2]);
    let bits = terms.apply(Op::Concat, &[high, fields[2]]);
    Some(terms.apply(Op::FromBits(format), &[bits]))
}

pub(super) fn is_zero(terms: &mut Terms, x: Term) -> Term {
    let zero = terms.constant(Float::zero(terms.format(x), false));
    terms.apply(Op::FpEq, &[x, zero])
}

pub(super) fn is_subnormal(terms: &mut Terms, x: Term) -> Term {
    let format = terms.format(x);
    let (zero, normal) =
        (terms.constant(Float::zero(format, false)), terms.constant(Float::least_normal(format)));
    let magnitude = terms.apply(Op::FpAbs, &[x]);
    let bounds = [terms.apply(Op::FpLt, &[zero, magnitude]), terms.apply(Op::FpLt, &[magnitude, normal])];
    terms.all(&bounds)
}

pub(super) fn is_positive(terms: &mut Terms, x: Term) -> Term {
    let excluded = [terms.apply(Op::FpIsNegative, &[x]), terms.is_nan(x)].map(|case| terms.not(case));
    terms.all(&excluded)
}

/// One end of the floats that round into a range of integers.
pub(super) struct Limit {
    /// [`Op::FpLt`] or [`Op::FpLe`], with the lesser side first.
    pub(super) comparison: Op,
    pub(super) value: Float,
}

/// The lower and the upper limit of the floats whose conversion to a vector is specified.
pub(super) fn limits(format: Format, signedness: Signedness, width: u32, mode: RoundingMode) -> [Limit; 2] {
    let (least, greatest) = signedness.range(width);
    let mirrored = upper_limit(format, -least, mode.mirrored());
    [Limit { value: mirrored.value.neg(), ..mirrored }, upper_limit(format, greatest, mode)]
}

/// The limit of the floats that round to at most `greatest`, which is not negative.
fn upper_limit(format: Format, greatest: IBig, mode: RoundingMode) -> Limit {
    let (halves_beyond, inclusive) = match mode {
        RoundingMode::Up => (0, true),
        RoundingMode::NearestEven => (1, &greatest % 2 == 0),
        RoundingMode::NearestAway => (1, false),
        RoundingMode::Down | RoundingMode::TowardZero => (2, false),
    };
    let exact = RBig::from_parts(greatest * 2 + halves_beyond, 2u8.into());
    let [below, above] =
        [RoundingMode::Down, RoundingMode::Up].map(|mode| Float::from_ratio(format, mode, &exact));
    Limit { comparison: if inclusive || below != above { Op::FpLe } else { Op::FpLt }, value: below }
}

/// The functions that stand for unspecified results, by name, last argument and result.
#[derive(Clone, Debug, Default)]
pub(super) struct Unspecified(HashMap<(String, Sort, Sort), Function>);

/// If a function stands for an unspecified result, standard operators that agree with it wherever it
/// matters, the outermost first.
pub(super) fn standard_heads(signature: &Signature) -> Option<Vec<String>> {
    Some(match signature.name.strip_suffix(".unspecified")? {
        "fp.min" => vec!["fp.isPositive".to_owned(), "fp.min".to_owned()],
        "fp.max" => vec!["fp.isNegative".to_owned(), "fp.max".to_owned()],
        name @ "fp.to_ieee_bv" => vec![name.to_owned()],
        name @ ("fp.to_sbv" | "fp.to_ubv") => vec![format!("(_ {name} {})", signature.result.width())],
        name if signature.result.is_number() => vec![name.to_owned()],
        _ => return None,
    })
}

impl Unspecified {
    /// `fp.min` or `fp.max`. On opposite zeros the function says whether to take the unusual one.
    pub(super) fn extremum(&mut self, terms: &mut Terms, op: Op, a: Term, b: Term) -> Term {
        let (name, negative) =
            if op == Op::FpMin { ("fp.min.unspecified", true) } else { ("fp.max.unspecified", false) };
        let [usual, unusual] =
            [negative, !negative].map(|sign| terms.constant(Float::zero(terms.format(a), sign)));
        let opposite = [[usual, unusual], [unusual, usual]].map(|zeros| {
            let both = [terms.apply(Op::Eq, &[a, zeros[0]]), terms.apply(Op::Eq, &[b, zeros[1]])];
            terms.all(&both)
        });
        let opposite = terms.any(&opposite);
        let choice = self.call(terms, name, &[a, b], Sort::Bool);
        let either = terms.apply(Op::Ite, &[choice, unusual, usual]);
        let operands = [terms.not(opposite), terms.apply(op, &[a, b]), either];
        terms.apply(Op::Ite, &operands)
    }

    /// `fp.to_sbv` or `fp.to_ubv`.
    pub(super) fn integer(
        &mut self,
        terms: &mut Terms,
        signedness: Signedness,
        width: u32,
        mode: Term,
        x: Term,
    ) -> Term {
        let name = match signedness {
            Signedness::Signed => "fp.to_sbv.unspecified",
            Signedness::Unsigned => "fp.to_ubv.unspecified",
        };
        let unspecified = self.call(terms, name, &[mode, x], Sort::BitVec(width));
        by_mode(terms, mode, |terms, mode| {
            let [lower, upper] = limits(terms.format(x), signedness, width, mode);
            let (low, high) = (terms.constant(lower.value), terms.constant(upper.value));
            let within =
                [terms.apply(lower.comparison, &[low, x]), terms.apply(upper.comparison, &[x, high])];
            let total = terms.apply(Op::FpToInt(signedness, width, mode), &[x]);
            let specified = terms.all(&within);
            terms.apply(Op::Ite, &[specified, total, unspecified])
        })
    }

    /// `fp.to_ieee_bv`. For NaN it is any one of the encodings of NaN.
    pub(super) fn encoding(&mut self, terms: &mut Terms, x: Term) -> Term {
        let format = terms.format(x);
        let choice = self.call(terms, "fp.to_ieee_bv.unspecified", &[x], Sort::BitVec(format.width()));
        let decoded = terms.apply(Op::FromBits(format), &[choice]);
        let operands = [terms.is_nan(decoded), choice, terms.constant(Float::nan(format).to_bits())];
        let (some_nan, is_nan) = (terms.apply(Op::Ite, &operands), terms.is_nan(x));
        let operands = [terms.not(is_nan), terms.apply(Op::ToBits, &[x]), some_nan];
        terms.apply(Op::Ite, &operands)
    }

    pub(super) fn call(&mut self, terms: &mut Terms, name: &str, arguments: &[Term], result: Sort) -> Term {
        let float = terms.sort(arguments[arguments.len() - 1]);
        let function = *self.0.entry((name.to_owned(), float, result)).or_insert_with(|| {
            let arguments = arguments.iter().map(|&argument| terms.sort(argument)).collect();
            terms.function(Signature { name: name.to_owned(), arguments, result })
        });
        terms.call(function, arguments).expect("the key determines the signature")
    }
}
