//! Vectors against the definitions of SMT-LIB, written over machine integers.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, IBig, Op, UBig, Value};

use crate::samples::{check, random_bits};

fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

fn vector(width: u32, bits: u128) -> Value {
    BitVec::new(width, bits & mask(width)).into()
}

fn check_binary(width: u32, s: u128, t: u128) {
    let not = |x: u128| !x & mask(width);
    let neg = |x: u128| x.wrapping_neg() & mask(width);
    let udiv = |x: u128, y| x.checked_div(y).unwrap_or(mask(width));
    let urem = |x: u128, y| x.checked_rem(y).unwrap_or(x);
    let lshr = |x: u128| if t < width.into() { x >> t } else { 0 };
    let signs = (s >> (width - 1) == 1, t >> (width - 1) == 1);
    let (sdiv, srem) = match signs {
        (false, false) => (udiv(s, t), urem(s, t)),
        (true, false) => (neg(udiv(neg(s), t)), neg(urem(neg(s), t))),
        (false, true) => (neg(udiv(s, neg(t))), urem(s, neg(t))),
        (true, true) => (udiv(neg(s), neg(t)), neg(urem(neg(s), neg(t)))),
    };
    let results = [
        (Op::BvAnd, s & t),
        (Op::BvOr, s | t),
        (Op::BvXor, s ^ t),
        (Op::BvAdd, s.wrapping_add(t)),
        (Op::BvSub, s.wrapping_add(neg(t))),
        (Op::BvMul, s.wrapping_mul(t)),
        (Op::BvDiv(Unsigned), udiv(s, t)),
        (Op::BvRem(Unsigned), urem(s, t)),
        (Op::BvDiv(Signed), sdiv),
        (Op::BvRem(Signed), srem),
        (Op::BvShl, if t < width.into() { s << t } else { 0 }),
        (Op::BvShr(Unsigned), lshr(s)),
        (Op::BvShr(Signed), if signs.0 { not(lshr(not(s))) } else { lshr(s) }),
    ];
    let operands = [&vector(width, s), &vector(width, t)];
    for (op, bits) in results {
        check(op, &operands, &vector(width, bits));
    }
    check(Op::Eq, &operands, &(s == t).into());
    check(Op::BvLe(Unsigned), &operands, &(s <= t).into());
    check(Op::BvLe(Signed), &operands, &(signs == (true, false) || (signs.0 == signs.1 && s <= t)).into());
}

/// `places` are the bit positions at which to cut, extend and join.
fn check_unary(width: u32, s: u128, places: &[u32]) {
    let (value, plain) = (vector(width, s), BitVec::new(width, s));
    check(Op::BvNot, &[&value], &vector(width, !s));
    assert_eq!(Value::from(plain.neg()), vector(width, s.wrapping_neg()));
    assert_eq!(plain.to_u64(), s as u64);
    let signed = (s << (128 - width)) as i128 >> (128 - width);
    assert_eq!((plain.integer(Unsigned), plain.integer(Signed)), (s.into(), signed.into()));
    assert_eq!(BitVec::wrapping(width, &(IBig::from(s) - (IBig::from(3) << width as usize))), plain);
    for &place in places {
        for &high in places.iter().filter(|&&high| place <= high && high < width) {
            check(Op::Extract { high, low: place }, &[&value], &vector(high - place + 1, s >> place));
        }
        if width + place <= 128 {
            check(Op::Extend(Unsigned, width + place), &[&value], &vector(width + place, s));
            check(Op::Extend(Signed, width + place), &[&value], &vector(width + place, signed as u128));
        }
        if 0 < place && place < width {
            check(Op::Concat, &[&vector(width - place, s >> place), &vector(place, s)], &value);
        }
    }
}

#[test]
fn every_value_of_a_few_bits() {
    for width in 1..=5 {
        for s in 0..=mask(width) {
            check_unary(width, s, &[0, 1, 2, 3, 4]);
            (0..=mask(width)).for_each(|t| check_binary(width, s, t));
        }
    }
}

#[test]
fn boundary_values_at_the_ends_of_words() {
    let mut rng = fastrand::Rng::with_seed(1);
    for width in [31, 32, 33, 63, 64, 65, 127, 128] {
        let places = [0, 1, 31, 32, 63, 64, 65, width - 2, width - 1];
        let centres = places.iter().flat_map(|&place| [1u128 << place, place.into()]);
        let near = centres.flat_map(|x| [x.wrapping_sub(1), x, x + 1]).flat_map(|x| [x, x.wrapping_neg()]);
        let mut values: Vec<_> = near.map(|x| x & mask(width)).collect();
        values.extend((0..12).map(|_| u128::try_from(random_bits(&mut rng, width)).unwrap()));
        values.sort_unstable();
        values.dedup();
        for &s in &values {
            check_unary(width, s, &places);
            values.iter().for_each(|&t| check_binary(width, s, t));
        }
    }
}

#[test]
fn identities_beyond_machine_integers() {
    let mut rng = fastrand::Rng::with_seed(2);
    for width in [129, 192, 256, 1000].into_iter().cycle().take(1000) {
        let [s, t] = [(); 2].map(|()| BitVec::new(width, random_bits(&mut rng, width)));
        assert_eq!(s.sub(&t), s.add(&t.not()).add(&BitVec::new(width, 1u8)));
        assert_eq!(s.concat(&t).extract(2 * width - 1, width), s);
        let distance = rng.u32(..width);
        let amount = BitVec::new(width, distance);
        assert_eq!(s.shl(&amount), s.mul(&BitVec::new(width, UBig::ONE << distance as usize)));
        for sign in [Unsigned, Signed] {
            assert_eq!(s.div(&t, sign).mul(&t).add(&s.rem(&t, sign)), s);
            let shifted = s.shr(&amount, sign);
            let fill = sign == Signed && s.bit(width - 1);
            let source = |bit| if bit + distance < width { s.bit(bit + distance) } else { fill };
            assert!((0..width).all(|bit| shifted.bit(bit) == source(bit)), "{s:?} >> {distance}");
        }
    }
}
