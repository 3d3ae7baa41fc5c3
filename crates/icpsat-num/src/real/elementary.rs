//! Roots and transcendental functions, and their enclosures.
//!
//! `pxfm` rounds correctly, so a result widened by one unit in the last place has the true value. Where that
//! value is known to be rational, it is not widened.

use super::Enclosure;
use crate::Interval;

/// No two extrema of a sine lie within this distance, which is a little less than pi.
const BETWEEN_EXTREMA: f64 = 3.1;
/// Integer exponents up to this size give powers by multiplication, which is exact where it can be.
const EXACT_EXPONENTS: f64 = 1074.0;

/// The base of an exponential function or a logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Base {
    /// Euler's number.
    E,
    /// Two.
    Two,
    /// Ten.
    Ten,
}

/// A function from the reals to the reals. Outside its domain it is zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Elementary {
    /// The root of this degree, from two on: the signed one if that is odd, else the one that is not negative.
    Root(u16),
    /// The exponential function.
    Exp(Base),
    /// The logarithm.
    Log(Base),
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
}

impl Base {
    /// The base, if it is an integer.
    pub fn integer(self) -> Option<u8> {
        match self {
            Self::E => None,
            Self::Two => Some(2),
            Self::Ten => Some(10),
        }
    }

    fn power(self, exponent: f64) -> Enclosure {
        let one = Enclosure::of_double(1.0);
        let approximation = Enclosure::near(match self {
            Self::E => pxfm::f_exp(exponent),
            Self::Two => pxfm::f_exp2(exponent),
            Self::Ten => pxfm::f_exp10(exponent),
        });
        match self.integer() {
            _ if exponent == 0.0 => one,
            Some(base) if exponent.fract() == 0.0 && exponent.abs() <= EXACT_EXPONENTS => {
                let power = Enclosure::of_double(base.into()).pow(exponent.abs() as u16);
                approximation.meet(if exponent > 0.0 { power } else { one.divided(power, Enclosure::ALL) })
            }
            _ => approximation,
        }
    }

    fn logarithm(self, value: f64) -> Enclosure {
        let nearest = match self {
            Self::E => pxfm::f_log(value),
            Self::Two => pxfm::f_log2(value),
            Self::Ten => pxfm::f_log10(value),
        };
        let is_exact = nearest.fract() == 0.0 && self.power(nearest) == Enclosure::of_double(value);
        if is_exact { Enclosure::of_double(nearest) } else { Enclosure::near(nearest) }
    }
}

impl Elementary {
    /// The transcendental functions with their usual names.
    const NAMED: [(&str, Self); 8] = [
        ("exp", Self::Exp(Base::E)),
        ("exp2", Self::Exp(Base::Two)),
        ("exp10", Self::Exp(Base::Ten)),
        ("log", Self::Log(Base::E)),
        ("log2", Self::Log(Base::Two)),
        ("log10", Self::Log(Base::Ten)),
        ("sin", Self::Sin),
        ("cos", Self::Cos),
    ];

    /// The transcendental function with this name.
    pub fn named(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|&(own, _)| own == name).map(|(_, function)| function)
    }

    /// The usual name of a transcendental function, or else the degree of the root.
    pub fn name(self) -> Result<&'static str, u16> {
        match self {
            Self::Root(degree) => Err(degree),
            _ => Ok(Self::NAMED.into_iter().find(|&(_, own)| own == self).expect("each has a name").0),
        }
    }

    /// The arguments on which it is defined in mathematics.
    pub fn domain(self) -> Enclosure {
        match self {
            Self::Root(degree) if degree % 2 == 0 => Enclosure::POSITIVE.join(Enclosure::ZERO),
            Self::Log(_) => Enclosure::POSITIVE,
            _ => Enclosure::ALL,
        }
    }

    /// An enclosure of its values on the arguments.
    pub fn image(self, arguments: Enclosure) -> Enclosure {
        let inside = arguments.meet(self.domain());
        let outside = if inside == arguments { Enclosure::EMPTY } else { Enclosure::ZERO };
        if inside.is_empty() {
            return outside;
        }
        let increasing = |at: &dyn Fn(f64) -> Enclosure| {
            let [lower, upper] = [inside.lower(), inside.upper()].map(|end| (at(end.value), end.is_open));
            Enclosure::spanning(lower, upper)
        };
        outside.join(match self {
            Self::Root(degree) => inside.root(degree),
            Self::Exp(base) => increasing(&|x| base.power(x)).meet(Enclosure::POSITIVE),
            Self::Log(base) => increasing(&|x| base.logarithm(x)),
            Self::Sin => wave(inside, sine, cosine),
            Self::Cos => wave(inside, cosine, |x| -sine(x)),
        })
    }

    /// An enclosure of its derivative on arguments inside its domain.
    pub fn slope(self, arguments: Enclosure) -> Enclosure {
        let over = |a: Enclosure, b: Enclosure| {
            if b.has_zero() { Enclosure::ALL } else { a.divided(b, Enclosure::ALL) }
        };
        let logarithm = |base: Base| match base.integer() {
            Some(base) => Base::E.logarithm(base.into()),
            None => Enclosure::of_double(1.0),
        };
        match self {
            Self::Root(degree) => {
                over(self.image(arguments), arguments * Enclosure::of_double(degree.into()))
            }
            Self::Exp(base) => self.image(arguments) * logarithm(base),
            Self::Log(base) => over(Enclosure::of_double(1.0), arguments * logarithm(base)),
            Self::Sin => Self::Cos.image(arguments),
            Self::Cos => -Self::Sin.image(arguments),
        }
    }
}

fn sine(x: f64) -> Enclosure {
    if x == 0.0 { Enclosure::ZERO } else { Enclosure::near(pxfm::f_sin(x)) }
}

fn cosine(x: f64) -> Enclosure {
    if x == 0.0 { Enclosure::of_double(1.0) } else { Enclosure::near(pxfm::f_cos(x)) }
}

/// The image of a sine or a cosine. On each third of the arguments it has at most one extremum, and the
/// slopes at the ends of the third show which.
fn wave(arguments: Enclosure, at: fn(f64) -> Enclosure, slope: fn(f64) -> Enclosure) -> Enclosure {
    let top = Enclosure::of_double(1.0);
    let (lower, upper, whole) = (arguments.lower(), arguments.upper(), top.join(-top));
    let third = (upper.value - lower.value) / 3.0;
    let points = [lower.value, lower.value + third, upper.value - third, upper.value];
    if !points.windows(2).all(|pair| (0.0..=BETWEEN_EXTREMA).contains(&(pair[1] - pair[0]))) {
        return whole;
    }
    let slopes = points.map(slope);
    let [rises, falls] = [Enclosure::POSITIVE, -Enclosure::POSITIVE]
        .map(|sign| slopes.map(|slope| !slope.meet(sign).is_empty()));
    let turns = |from: [bool; 4], to: [bool; 4]| (1..4).any(|it| from[it - 1] && to[it..].contains(&true));
    let ends = [lower, upper].map(|end| (at(end.value), end.is_open));
    if lower == upper {
        return ends[0].0.meet(whole);
    }
    // Without a minimum between the ends the least value is at one of them, and likewise the greatest.
    let [least, greatest] = [(turns(falls, rises), -top), (turns(rises, falls), top)]
        .map(|(turns, extremum)| if turns { [(extremum, false); 2] } else { ends });
    let [a, b] = [0, 1].map(|end| Enclosure::spanning(least[end], greatest[end]).0);
    Enclosure(Interval::new(a.lo.min(b.lo), a.hi.max(b.hi))).meet(whole)
}
