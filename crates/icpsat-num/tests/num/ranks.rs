//! Ranks number the values of a sort in order, without gaps, and intervals act as sets of them.

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Float, Format, IBig, Interval, Rank, RoundingMode, Scale, Sort, Value};

use crate::rational::Real;
use crate::samples::{SIGNEDNESSES, all_floats, boundary_floats, format, random_float, tiny_formats};

fn assert_order(scale: Scale, values: Vec<Value>) {
    assert_eq!(scale.range().ranks().map(|rank| scale.value(rank)).collect::<Vec<_>>(), values);
    assert!(values.iter().map(|value| scale.rank(value)).eq(scale.range().ranks()));
}

#[test]
fn small_scales_list_their_values_in_order() {
    assert_order(Scale::Bool, vec![false.into(), true.into()]);
    assert_order(Scale::Mode, RoundingMode::ALL.map(Value::Mode).into());
    for (width, sign) in (1..=4).flat_map(|width| SIGNEDNESSES.map(|sign| (width, sign))) {
        let mut vectors: Vec<_> = (0..1u8 << width).map(|bits| BitVec::new(width, bits)).collect();
        vectors.sort_by_key(|vector| vector.integer(sign));
        assert_order(Scale::Integer(sign, width), vectors.into_iter().map(Value::BitVec).collect());
    }
    for format in tiny_formats() {
        let mut floats = all_floats(format);
        floats.sort_by(|a, b| match Real::of(a).compare(&Real::of(b)) {
            Some(order) => order.then(b.is_negative().cmp(&a.is_negative())),
            None => a.is_nan().cmp(&b.is_nan()),
        });
        assert_order(Scale::Float(format), floats.into_iter().map(Value::Float).collect());
    }
}

#[test]
fn integer_scales_wrap_at_every_width() {
    for (width, sign) in (1..=64).flat_map(|width| SIGNEDNESSES.map(|sign| (width, sign))) {
        let scale = Scale::Integer(sign, width);
        let integer = |rank: Rank| i128::from(rank.0) + scale.offset();
        let least = if sign == Signed { -(1i128 << (width - 1)) } else { 0 };
        let greatest = least + (1 << width) - 1;
        assert_eq!((integer(scale.range().lo), integer(scale.range().hi)), (least, greatest));
        assert_eq!(sign.range(width), (least.into(), greatest.into()));
        for value in [i128::MIN, least - 1, least, -1, 0, 1, greatest, greatest + 1, i128::MAX] {
            let (vector, rank) = (BitVec::wrapping(width, &value.into()), scale.wrap(value));
            assert_eq!(IBig::from(integer(rank)), vector.integer(sign));
            assert_eq!(scale.rank(&vector.clone().into()), rank);
            assert_eq!(scale.value(rank), vector.into());
        }
    }
}

#[test]
fn float_ranks_agree_with_doubles() {
    let mut rng = fastrand::Rng::with_seed(1);
    for format in [format(3, 3), Format::HALF, Format::SINGLE, format(11, 2), format(2, 53), Format::DOUBLE] {
        assert_eq!(Float::nan(format).rank(), format.nan_rank());
        assert_eq!(Float::infinity(format, false).rank(), format.infinity_rank());
        assert_eq!(Float::zero(format, true).rank(), Rank::NEGATIVE_ZERO);
        let random: Vec<_> = (0..1000).map(|_| random_float(&mut rng, format)).collect();
        for float in boundary_floats(format).into_iter().chain(random) {
            let rank = float.rank();
            assert_eq!(Float::from_rank(format, rank), float);
            assert_eq!(Float::from(format.to_f64(rank)), float.convert(Format::DOUBLE, RoundingMode::Up));
            assert_eq!(format.nearest_rank(float.to_f64()), rank);
            assert_eq!(format.numbers().contains(rank), !float.is_nan());
            assert!(float.is_nan() || float.neg().rank() == !rank);

            let double = random_float(&mut rng, Format::DOUBLE);
            let nearest = double.convert(format, RoundingMode::NearestEven);
            assert_eq!(format.nearest_rank(double.to_f64()), nearest.rank());
        }
    }
}

#[test]
fn neighbouring_doubles_have_neighbouring_ranks() {
    for x in [f64::NEG_INFINITY, -1.0, -f64::MIN_POSITIVE, -5e-324, 0.0, 1.0, f64::MAX] {
        assert_eq!(Float::from(x).rank().next(), Float::from(x.next_up()).rank());
    }
}

#[test]
fn only_narrow_sorts_have_a_scale() {
    for sort in [Sort::Bool, Sort::Mode, Sort::BitVec(64), Sort::Float(Format::DOUBLE)] {
        assert_eq!(Scale::of(sort, Unsigned).map(Scale::sort), Some(sort));
    }
    for sort in [Sort::BitVec(65), Sort::Float(format(12, 4)), Sort::Float(format(4, 54))] {
        assert_eq!(Scale::of(sort, Unsigned), None);
    }
}

#[test]
fn intervals_are_sets() {
    let ranks = || (-3..=2).map(Rank);
    let mut intervals: Vec<_> = ranks().flat_map(|lo| ranks().map(move |hi| Interval::new(lo, hi))).collect();
    intervals.push(Interval::EMPTY);
    for &a in &intervals {
        let members: Vec<_> = ranks().filter(|&rank| a.contains(rank)).collect();
        assert!(a.ranks().eq(members.iter().copied()));
        assert!((!a).ranks().eq(members.iter().rev().map(|&rank| !rank)));
        assert_eq!((a.is_empty(), a.is_point()), (members.is_empty(), members.len() == 1));
        if let Some(last) = members.len().checked_sub(1) {
            assert_eq!((a.width(), a.middle()), (last as u64, members[last / 2]));
            for rank in ranks() {
                assert_eq!(Some(&a.clamp(rank)), members.iter().min_by_key(|member| member.distance(rank)));
            }
        }
        for &b in &intervals {
            assert!(a.meet(b).ranks().eq(b.ranks().filter(|rank| members.contains(rank))));
            let union = || a.ranks().chain(b.ranks());
            let between = |&rank: &Rank| union().any(|r| r <= rank) && union().any(|r| r >= rank);
            assert!(a.join(b).ranks().eq(ranks().filter(between)));
        }
    }
}

#[test]
fn the_widest_interval_does_not_overflow() {
    let all = Interval::at_least(Rank::MIN);
    assert_eq!((all.width(), all.middle(), !all), (u64::MAX, Rank(-1), Interval::at_most(Rank::MAX)));
    assert_eq!(Interval::at_least(Rank::MAX.previous()).middle(), Rank::MAX.previous());
}
