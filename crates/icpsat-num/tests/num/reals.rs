//! Enclosures against exact rationals and against series in long fixed-point numbers, and exact irrationals.

use std::cmp::Ordering;
use std::sync::LazyLock;

use dashu_int::ops::BitTest;
use fastrand::Rng;
use icpsat_num::{Base, Elementary, Enclosure, IBig, Interval, RBig, Rank, Real, UBig};

/// The bits after the point: enough to reduce the largest double by pi, and to tell `sin x` from a tiny `x`.
const PLACES: usize = 1400;

fn ratio(value: f64) -> RBig {
    RBig::try_from(value).unwrap()
}

fn double(rng: &mut Rng) -> f64 {
    let magnitude = match rng.u8(..6) {
        0 => rng.u8(..9).into(),
        1 => f64::from_bits(rng.u64(..f64::MAX.to_bits())),
        2 => f64::from_bits(rng.u64(..8) + [0, f64::MAX.to_bits() - 7][rng.usize(..2)]),
        _ => rng.f64() * 10f64.powi(rng.i32(-3..4)),
    };
    if rng.bool() { magnitude } else { -magnitude }
}

/// A rational, and an enclosure that has it, often at an end.
fn sample(rng: &mut Rng) -> (RBig, Enclosure) {
    let value =
        ratio(double(rng)) * if rng.bool() { RBig::ONE } else { RBig::from_parts(4.into(), 3u8.into()) };
    let own = Enclosure::of_ratio(&value);
    let enclosure = (0..rng.u8(..3)).fold(own, |hull, _| hull.join(Enclosure::of_double(double(rng))));
    (value, enclosure)
}

fn has(enclosure: Enclosure, value: &RBig) -> bool {
    let passes = |end: icpsat_num::End, outside: Ordering| {
        RBig::try_from(end.value).is_ok_and(|it| value.cmp(&it) == outside || end.is_open && *value == it)
    };
    !enclosure.is_empty()
        && !passes(enclosure.lower(), Ordering::Less)
        && !passes(enclosure.upper(), Ordering::Greater)
}

#[test]
fn arithmetic_encloses_exact_results_tightly() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4000 {
        let [(a, x), (b, y)] = [0; 2].map(|_| sample(&mut rng));
        let exponent = rng.u16(1..6);
        let power = a.pow(exponent as isize);
        assert!(
            has(x, &a) && has(-x, &-&a) && has(x + y, &(&a + &b)) && has(x * y, &(&a * &b)),
            "{x:?} {y:?}"
        );
        assert!(b.is_zero() || has(x.divided(y, Enclosure::ALL), &(&a / &b)), "{x:?} {y:?}");
        assert!(has(x.pow(exponent), &power), "{x:?} {exponent}");
        let root = if exponent.is_multiple_of(2) && a < RBig::ZERO { -&a } else { a.clone() };
        assert!(has(Enclosure::of_ratio(&power).root(exponent), &root), "{x:?} {exponent}");
        if x.length() == 0.0 && y.length() == 0.0 {
            assert_eq!(x + y, Enclosure::of_ratio(&(&a + &b)));
            assert!((x * y).0.width() <= 2);
        }
    }
    assert_eq!(Enclosure::of_double(-343.0).root(3), Enclosure::of_double(-7.0));
}

fn fixed(value: &RBig) -> IBig {
    (value.numerator() << PLACES) / value.denominator()
}

/// The sum of a series from its first term, each next one being the last times `x` over `divisor(n)`.
fn series(first: IBig, x: &IBig, divisor: impl Fn(i64) -> i64) -> IBig {
    let (mut term, mut sum) = (first, IBig::ZERO);
    for n in 1.. {
        if term.is_zero() {
            break;
        }
        sum += &term;
        term = ((term * x) >> PLACES) / divisor(n);
    }
    sum
}

/// `atan(1/n)`, or with a positive sign `atanh(1/n)`.
fn arc(n: i64, sign: i64) -> IBig {
    let powers = std::iter::successors(Some((IBig::ONE << PLACES) / n), |power| Some(power / (sign * n * n)));
    powers.take_while(|power| !power.is_zero()).zip(0..).map(|(power, k)| power / (2 * k + 1)).sum()
}

static PI: LazyLock<IBig> = LazyLock::new(|| 16 * arc(5, -1) - 4 * arc(239, -1));
static LOG_TWO: LazyLock<IBig> = LazyLock::new(|| 2 * arc(3, 1));
static LOG_TEN: LazyLock<IBig> = LazyLock::new(|| 3 * &*LOG_TWO + 2 * arc(9, 1));

fn unfixed(value: IBig) -> RBig {
    RBig::from_parts(value, UBig::ONE << PLACES)
}

fn power(base: Base, exponent: f64) -> RBig {
    let x = match base {
        Base::E => fixed(&ratio(exponent)),
        Base::Two => (fixed(&ratio(exponent)) * &*LOG_TWO) >> PLACES,
        Base::Ten => (fixed(&ratio(exponent)) * &*LOG_TEN) >> PLACES,
    };
    let twos = isize::try_from(&x / &*LOG_TWO).unwrap();
    unfixed(series(IBig::ONE << PLACES, &(x % &*LOG_TWO), |n| n)) * RBig::from(2).pow(twos)
}

fn wave(function: Elementary, x: f64) -> RBig {
    let x = fixed(&ratio(x)) % (2 * &*PI);
    let square = (&x * &x) >> PLACES;
    unfixed(match function {
        Elementary::Sin => series(x, &square, |n| -2 * n * (2 * n + 1)),
        _ => series(IBig::ONE << PLACES, &square, |n| -2 * n * (2 * n - 1)),
    })
}

/// An argument whose result the series give to far more places than a double has, and that is no special case.
fn argument(rng: &mut Rng) -> f64 {
    std::iter::repeat_with(|| double(rng)).find(|x| x.abs() > 1e-100 && x.abs() < 1e308).unwrap()
}

#[test]
fn sines_are_enclosed_at_any_size() {
    let mut rng = Rng::with_seed(2);
    assert_eq!(PI.bit_len(), PLACES + 2);
    // The double that is closest to a multiple of pi/2.
    let hardest = 6_381_956_970_095_103.0 * 2f64.powi(797);
    for round in 0..400 {
        let x =
            [hardest, std::f64::consts::PI, 1e22].get(round).copied().unwrap_or_else(|| argument(&mut rng));
        let [below, above] = [-1.0, 1.0].map(|side| Enclosure::of_double(x + side * 4.0 * rng.f64().powi(2)));
        for function in [Elementary::Sin, Elementary::Cos] {
            let (value, own) = (wave(function, x), Enclosure::of_double(x));
            assert!(has(function.image(own), &value), "{function:?} {x:?}");
            assert!(own.length() > 0.0 || function.image(own).0.width() <= 2, "{function:?} {x:?}");
            for hull in [below.join(own), own.join(above), below.join(above)] {
                assert!(has(function.image(hull), &value), "{function:?} {x:?} in {hull}");
            }
        }
    }
}

#[test]
fn powers_and_logarithms_are_enclosed_at_any_size() {
    let mut rng = Rng::with_seed(3);
    for base in [Base::E, Base::Two, Base::Ten].repeat(120) {
        let x = f64::from_bits((argument(&mut rng) % 1200.0).to_bits() & !1);
        let image = Elementary::Exp(base).image(Enclosure::of_double(x));
        let exact = base.integer().filter(|_| x.fract() == 0.0).map(|base| RBig::from(base).pow(x as isize));
        assert!(
            has(image, &exact.unwrap_or_else(|| power(base, x))) && image.0.width() <= 2,
            "{base:?} {x:?}"
        );

        let y = f64::from_bits(double(&mut rng).abs().to_bits().max(2) & !1);
        let image = Elementary::Log(base).image(Enclosure::of_double(y));
        let [least, greatest] = [image.lower(), image.upper()].map(|end| power(base, end.value));
        let is_exact = image.length() == 0.0
            && Enclosure::of_ratio(&least).0.lo.distance(Enclosure::of_double(y).0.lo) <= 1;
        assert!(
            is_exact || least < ratio(y) && ratio(y) < greatest && image.0.width() <= 2,
            "{base:?} {y:?}"
        );
    }
    let last = Enclosure(Interval::point(Enclosure::ALL.0.hi));
    assert_eq!(Elementary::Exp(Base::E).image(last).0.hi, last.0.hi);
    assert_eq!(Elementary::Exp(Base::Ten).image(-last).0.lo, Rank::ONE);
}

#[test]
fn irrationals_cancel_or_differ_or_have_no_answer() -> Result<(), &'static str> {
    let whole = |n: i32| Real::from(RBig::from(n));
    let test = || {
        let (root, e) = (whole(2).apply(Elementary::Root(2))?, whole(1).apply(Elementary::Exp(Base::E))?);
        let product = root.add(&e)?.mul(&root.add(&e.neg())?)?;
        assert_eq!(product.compare(&whole(2).add(&e.pow(2)?.neg())?), Some(Ordering::Equal));
        assert_eq!(e.mul(&root.add(&e)?.inverse()?)?.mul(&root.add(&e)?)?.compare(&e), Some(Ordering::Equal));
        assert_eq!(root.compare(&e), Some(Ordering::Less));
        assert_eq!(e.pow(2)?.compare(&whole(2).apply(Elementary::Exp(Base::E))?), None);

        let excess = |x: Real| x.apply(Elementary::Cos)?.add(&x.neg());
        let fixed_point = Real::zero_of([0.7, 0.8], excess)?;
        assert_eq!(fixed_point.apply(Elementary::Cos)?.compare(&fixed_point), Some(Ordering::Equal));
        assert_eq!(fixed_point.compare(&RBig::from_parts(3.into(), 4u8.into()).into()), None);
        assert!(Real::zero_of([0.8, 0.9], excess).is_none());
        // A pole changes the sign too.
        assert!(Real::zero_of([-1.0, 1.0], |x| x.inverse()).is_none());
        Some(())
    };
    test().ok_or("an operation had no result")
}
