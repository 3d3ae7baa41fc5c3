//! Seeded random values and terms, and enumeration of small sorts, for tests.

use fastrand::Rng;
use icpsat_num::{Array, BitVec, Float, Format, Op, RoundingMode, Scale, Signedness, Sort, UBig, Value};

use crate::{Model, Term, Terms};

/// The seeds of a test. The environment variable `ICPSAT_TEST_SCALE` multiplies their number.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("ICPSAT_TEST_SCALE").map_or(1, |scale| scale.parse().expect("a whole number"))
}

/// Every value of a small sort.
pub fn all_values(sort: Sort) -> Vec<Value> {
    if let Sort::Array(sort) = sort {
        let elements = all_values(sort.element());
        let start = Array::constant(sort, sort.element().default_value());
        return all_values(sort.index()).iter().fold(vec![start.into()], |arrays, index| {
            let stores =
                |array| elements.iter().map(move |element| Op::Store.apply(&[array, index, element]));
            arrays.iter().flat_map(stores).collect()
        });
    }
    let scale = Scale::of(sort, Signedness::Unsigned).expect("a narrow sort");
    scale.range().ranks().map(|rank| scale.value(rank)).collect()
}

/// Every model of some variables of small sorts.
pub fn all_models(terms: &Terms, variables: &[Term]) -> impl Iterator<Item = Model> + use<> {
    let choices: Vec<_> =
        variables.iter().map(|&variable| (variable, all_values(terms.sort(variable)))).collect();
    let count = choices.iter().map(|(_, values)| values.len()).product();
    (0..count).map(move |mut code: usize| {
        let mut model = Model::default();
        for (variable, values) in &choices {
            model.variables.insert(*variable, values[code % values.len()].clone());
            code /= values.len();
        }
        model
    })
}

/// A value of any sort; boundary values and small integers are likely.
pub fn value(rng: &mut Rng, sort: Sort) -> Value {
    match sort {
        Sort::Bool => rng.bool().into(),
        Sort::Mode => pick(rng, &RoundingMode::ALL).into(),
        Sort::BitVec(width) => bits(rng, width).into(),
        Sort::Int | Sort::Real => {
            Value::number(sort, icpsat_num::RBig::from_parts(rng.i8(-12..=12).into(), rng.u8(1..=4).into()))
        }
        Sort::Array(sort) => {
            let mut array = Array::constant(sort, value(rng, sort.element()));
            for _ in 0..rng.u8(..4) {
                array.set(&value(rng, sort.index()), value(rng, sort.element()));
            }
            array.into()
        }
        Sort::Float(format) => {
            let negative = rng.bool();
            let float = match rng.u8(..16) {
                0 => Float::nan(format),
                1 => Float::infinity(format, negative),
                2 => Float::zero(format, negative),
                3..8 => Float::from(f64::from(rng.i8(..)) / 4.0).convert(format, RoundingMode::NearestEven),
                _ => {
                    let fraction = bits(rng, format.significand_bits() - 1);
                    let fields = BitVec::new(1, negative).concat(&bits(rng, format.exponent_bits()));
                    Float::from_bits(format, &fields.concat(&fraction))
                }
            };
            float.into()
        }
    }
}

fn bits(rng: &mut Rng, width: u32) -> BitVec {
    let near = match rng.u8(..6) {
        0 => UBig::ZERO,
        1 => UBig::ONE << (width as usize - 1),
        2 => UBig::ONE << rng.usize(..width as usize),
        _ => {
            return BitVec::new(
                width,
                UBig::from_le_bytes(&Vec::from_iter((0..width.div_ceil(8)).map(|_| rng.u8(..)))),
            );
        }
    };
    BitVec::wrapping(width, &(near.as_ibig() + rng.i8(-2..=2)))
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Every operator with every list of operand sorts that stays within `sorts`, which must include `Bool`.
pub fn all_applications(sorts: &[Sort]) -> Vec<(Op, Vec<Sort>)> {
    let mut lists: Vec<Vec<Sort>> = Vec::new();
    for &a in sorts {
        lists.extend([vec![a], vec![a; 3]]);
        lists.extend(sorts.iter().map(|&b| vec![a, b]));
        lists.extend(a.array().map(|sort| vec![a, sort.index(), sort.element()]));
        lists.extend((a != Sort::Bool).then(|| vec![Sort::Bool, a, a]));
    }
    let fits = |op: Op, list: &[Sort]| op.result_sort(list).is_some_and(|result| sorts.contains(&result));
    let pairs =
        all_operators(sorts).into_iter().flat_map(|op| lists.iter().map(move |list| (op, list.clone())));
    pairs.filter(|(op, list)| fits(*op, list)).collect()
}

fn all_operators(sorts: &[Sort]) -> Vec<Op> {
    use Op::*;
    let formats: Vec<Format> = sorts.iter().filter_map(|sort| sort.format()).collect();
    let widths: Vec<u32> =
        sorts.iter().filter(|sort| matches!(sort, Sort::BitVec(_))).map(|sort| sort.width()).collect();
    let mut ops = vec![Not, And, Or, Ite, Eq, BvNot, BvAnd, BvOr, BvXor, BvAdd, BvSub, BvMul, BvShl, Concat];
    ops.extend([FpNeg, FpAbs, FpRem, FpMin, FpMax, FpLe, FpLt, FpEq, FpIsNegative, ToBits]);
    ops.extend(formats.iter().map(|&format| FromBits(format)));
    ops.extend(
        sorts.iter().filter_map(|sort| sort.array()).flat_map(|sort| [Select, Store, ConstArray(sort)]),
    );
    for &width in &widths {
        ops.extend([0, 1, 3, width].map(|low| Extract { high: low + width - 1, low }));
    }
    for mode in RoundingMode::ALL {
        ops.extend([FpAdd, FpSub, FpMul, FpDiv, FpFma, FpSqrt, FpRound].map(|op| op(mode)));
        ops.extend(formats.iter().map(|&format| FpToFp(format, mode)));
    }
    for signedness in [Signedness::Unsigned, Signedness::Signed] {
        ops.extend([BvDiv, BvRem, BvShr, BvLe].map(|op| op(signedness)));
        ops.extend(widths.iter().map(|&width| Extend(signedness, width)));
        for mode in RoundingMode::ALL {
            ops.extend(formats.iter().map(|&format| IntToFp(signedness, format, mode)));
            ops.extend(widths.iter().map(|&width| FpToInt(signedness, width, mode)));
        }
    }
    ops
}

/// A source of random terms over some sorts.
pub struct Generator {
    /// The source of all choices.
    pub rng: Rng,
    /// The applications, grouped by operator so that one with many variants is no more likely.
    families: Vec<Vec<(Op, Vec<Sort>)>>,
}

impl Generator {
    /// A generator of terms whose subterms all have one of `sorts`, which must include `Bool`.
    pub fn new(seed: u64, sorts: &[Sort]) -> Self {
        let mut applications = all_applications(sorts);
        applications.sort();
        applications.dedup();
        let same_family =
            |a: &(Op, _), b: &(Op, _)| std::mem::discriminant(&a.0) == std::mem::discriminant(&b.0);
        Self {
            rng: Rng::with_seed(seed),
            families: applications.chunk_by(same_family).map(<[_]>::to_vec).collect(),
        }
    }

    /// A term of `sort` over `leaves` and constants, with at most about `size` operators, some shared.
    pub fn term(&mut self, terms: &mut Terms, leaves: &[Term], sort: Sort, size: usize) -> Term {
        // Enough draws to meet an operator with the wanted result, if there is one.
        const DRAWS_FOR_ROOT: usize = 200;
        let mut pool = leaves.to_vec();
        for made in 1..size + DRAWS_FOR_ROOT {
            let family = self.rng.usize(..self.families.len());
            let variant = self.rng.usize(..self.families[family].len());
            let (op, sorts) = self.families[family][variant].clone();
            if made < size || op.result_sort(&sorts) == Some(sort) {
                let operands: Vec<Term> =
                    sorts.iter().map(|&sort| self.operand(terms, &pool, sort)).collect();
                let term = terms.apply(op, &operands);
                if made >= size {
                    return term;
                }
                pool.push(term);
            }
        }
        self.operand(terms, &pool, sort)
    }

    /// A constant, or a term from the pool with a bias toward the young ones.
    fn operand(&mut self, terms: &mut Terms, pool: &[Term], sort: Sort) -> Term {
        let fitting: Vec<Term> = pool.iter().copied().filter(|&term| terms.sort(term) == sort).collect();
        if fitting.is_empty() || (sort != Sort::Bool && self.rng.u8(..4) == 0) {
            return terms.constant(value(&mut self.rng, sort));
        }
        fitting[self.rng.usize(..fitting.len()).max(self.rng.usize(..fitting.len()))]
    }
}
