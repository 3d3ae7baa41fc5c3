//! The sort rules agree with the values that the operators give.

use icpsat_num::{BitVec, Format, Op, RoundingMode, Signedness, Sort, Value};

use crate::samples::{SIGNEDNESSES, all_floats, check, float_operators, format};

fn operators() -> Vec<Op> {
    use Op::*;
    let mut ops = float_operators(&[format(3, 2)], &[3]);
    ops.extend([Not, And, Or, Ite, BvNot, BvAnd, BvOr, BvXor, BvAdd, BvSub, BvMul, BvShl, Concat, ToBits]);
    ops.extend([Extract { high: 3, low: 1 }, FromBits(format(2, 2))]);
    for sign in SIGNEDNESSES {
        ops.extend([BvDiv, BvRem, BvShr, BvLe].map(|op| op(sign)));
        ops.extend([Extend(sign, 3), IntToFp(sign, format(2, 2), RoundingMode::Up)]);
    }
    ops
}

#[test]
fn results_have_the_promised_sort() {
    let floats = [format(2, 2), Format::HALF].map(Sort::Float);
    let sorts = [Sort::Bool, Sort::Mode, Sort::BitVec(2), Sort::BitVec(4), floats[0], floats[1]];
    for op in operators() {
        let mut accepted = false;
        for (count, tuple) in (0..=3).flat_map(|n| (0..sorts.len().pow(n)).map(move |tuple| (n, tuple))) {
            let operands: Vec<_> =
                (0..count).map(|i| sorts[tuple / sorts.len().pow(i) % sorts.len()]).collect();
            if let Some(sort) = op.result_sort(&operands) {
                let values: Vec<_> = operands.iter().map(|sort| sort.default_value()).collect();
                assert_eq!(
                    op.apply(&values.iter().collect::<Vec<_>>()).sort(),
                    sort,
                    "{op:?} of {operands:?}"
                );
                accepted = true;
            }
        }
        assert!(accepted, "{op:?} takes nothing");
    }
}

#[test]
fn ill_sorted_applications_are_refused() {
    use Sort::{BitVec as Bv, Bool, Float as Fp};
    let cases: [(Op, &[Sort]); 10] = [
        (Op::And, &[Bool, Bv(1)]),
        (Op::Eq, &[Fp(Format::HALF), Fp(Format::SINGLE)]),
        (Op::Ite, &[Bool, Bv(1), Bv(2)]),
        (Op::BvAdd, &[Bv(1), Bv(2)]),
        (Op::Concat, &[Bv(BitVec::MAX_WIDTH), Bv(1)]),
        (Op::Extract { high: 4, low: 0 }, &[Bv(4)]),
        (Op::Extract { high: 0, low: 1 }, &[Bv(4)]),
        (Op::Extend(Signedness::Signed, 3), &[Bv(4)]),
        (Op::FpToInt(Signedness::Signed, 0, RoundingMode::Up), &[Fp(Format::HALF)]),
        (Op::FromBits(Format::HALF), &[Bv(15)]),
    ];
    for (op, operands) in cases {
        assert_eq!(op.result_sort(operands), None, "{op:?} of {operands:?}");
    }
    for (exponent, significand) in [(1, 2), (2, 1), (61, 2), (2, Format::MAX_SIGNIFICAND_BITS + 1)] {
        assert_eq!(Format::new(exponent, significand), None);
    }
}

#[test]
fn commutative_operators_commute() {
    let domains: [Vec<Value>; 3] = [
        vec![false.into(), true.into()],
        (0..8u8).map(|bits| BitVec::new(3, bits).into()).collect(),
        all_floats(format(2, 3)).into_iter().map(Value::Float).collect(),
    ];
    for op in operators().into_iter().filter(|op| op.is_commutative()) {
        for values in domains.iter().filter(|values| op.result_sort(&[values[0].sort(); 2]).is_some()) {
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                check(op, &[a, b], &op.apply(&[b, a]));
            }
        }
    }
}

#[test]
fn truth_tables() {
    check(Op::And, &[], &true.into());
    check(Op::Or, &[], &false.into());
    for [a, b, c] in (0..8).map(|row| [row & 1 != 0, row & 2 != 0, row & 4 != 0]) {
        let operands = [&a.into(), &b.into(), &c.into()];
        check(Op::Not, &operands[..1], &(!a).into());
        check(Op::Eq, &operands[..2], &(a == b).into());
        check(Op::And, &operands, &(a && b && c).into());
        check(Op::Or, &operands, &(a || b || c).into());
        check(Op::Ite, &operands, &if a { b } else { c }.into());
    }
}
