//! The functions of `math.h` whose results C does not fix: what is known of each, and the host's version.

use std::f64::consts::{FRAC_PI_2, LN_2, PI};

use icpsat_num::{Float, Format, RoundingMode};

const INFINITY: f64 = f64::INFINITY;
const ALL: (f64, f64) = (-INFINITY, INFINITY);
const FINITE: (f64, f64) = (-f64::MAX, f64::MAX);
/// How far the result of another library is taken to lie from the host's, in units of the last place.
const ULPS: f64 = 4.0;

/// A way in which the results of another library may differ from the host's.
#[derive(Clone, Copy)]
pub(crate) struct Deviation {
    is_up: bool,
    /// Whether the direction is reversed for about half of all results.
    is_mixed: bool,
}

impl Deviation {
    pub(crate) const ALL: [Self; 4] = [
        Self { is_up: false, is_mixed: false },
        Self { is_up: true, is_mixed: false },
        Self { is_up: false, is_mixed: true },
        Self { is_up: true, is_mixed: true },
    ];
}

#[derive(Debug)]
pub(crate) struct Inexact {
    pub(crate) name: &'static str,
    pub(crate) arity: usize,
    /// Arguments between these bounds never give NaN.
    pub(crate) domain: (f64, f64),
    /// The bounds of the other results, before they are rounded outward.
    pub(crate) range: (f64, f64),
    single: fn(&[f32]) -> f32,
    double: fn(&[f64]) -> f64,
}

macro_rules! inexact {
    ($($name:literal: $method:ident($($second:literal)?), $domain:expr, $range:expr;)*) => {
        [$(Inexact {
            name: $name,
            arity: 1 $(+ $second)?,
            domain: $domain,
            range: $range,
            single: |x| x[0].$method($(x[$second])?),
            double: |x| x[0].$method($(x[$second])?),
        }),*]
    };
}

/// From here on, `asinh(x)` and `acosh(x)` are `log(2 * x)` to the last digit.
const LARGE: f64 = 1e9;

/// Inverse hyperbolic functions. Those of the standard library overflow, or lose digits near 1 or -1.
trait Area: Into<f64> {
    fn rounded(value: f64) -> Self;

    fn area_sinh(self) -> Self {
        let x: f64 = self.into();
        Self::rounded(if x.abs() > LARGE { (x.abs().ln() + LN_2).copysign(x) } else { x.asinh() })
    }

    fn area_cosh(self) -> Self {
        let x: f64 = self.into();
        Self::rounded(match x {
            ..1.0 => f64::NAN,
            LARGE.. => x.ln() + LN_2,
            _ => (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p(),
        })
    }

    fn area_tanh(self) -> Self {
        let x: f64 = self.into();
        Self::rounded(x.abs().atanh().copysign(x))
    }
}

impl Area for f64 {
    fn rounded(value: f64) -> Self {
        value
    }
}

impl Area for f32 {
    fn rounded(value: f64) -> Self {
        value as f32
    }
}

static FUNCTIONS: [Inexact; 23] = inexact! {
    "sin": sin(), FINITE, (-1.0, 1.0);
    "cos": cos(), FINITE, (-1.0, 1.0);
    "tan": tan(), FINITE, FINITE;
    "asin": asin(), (-1.0, 1.0), (-FRAC_PI_2, FRAC_PI_2);
    "acos": acos(), (-1.0, 1.0), (0.0, PI);
    "atan": atan(), ALL, (-FRAC_PI_2, FRAC_PI_2);
    "atan2": atan2(1), ALL, (-PI, PI);
    "sinh": sinh(), ALL, ALL;
    "cosh": cosh(), ALL, (1.0, INFINITY);
    "tanh": tanh(), ALL, (-1.0, 1.0);
    "asinh": area_sinh(), ALL, ALL;
    "acosh": area_cosh(), (1.0, INFINITY), (0.0, INFINITY);
    "atanh": area_tanh(), (-1.0, 1.0), ALL;
    "exp": exp(), ALL, (0.0, INFINITY);
    "exp2": exp2(), ALL, (0.0, INFINITY);
    "expm1": exp_m1(), ALL, (-1.0, INFINITY);
    "log": ln(), (0.0, INFINITY), ALL;
    "log2": log2(), (0.0, INFINITY), ALL;
    "log10": log10(), (0.0, INFINITY), ALL;
    "log1p": ln_1p(), (-1.0, INFINITY), ALL;
    "pow": powf(1), (0.0, INFINITY), ALL;
    "cbrt": cbrt(), ALL, ALL;
    "hypot": hypot(1), ALL, (0.0, INFINITY);
};

impl Inexact {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// The host's result, or a deviating one. All libraries agree on zeros, infinities and NaN, and at zero.
    pub(crate) fn result(&self, arguments: &[&Float], deviation: Option<Deviation>) -> Float {
        let own = self.on_host(arguments);
        let (value, format) = (own.to_f64(), own.format());
        let is_open = value.is_finite() && value != 0.0 && !arguments.iter().any(|it| it.is_zero());
        let Some(Deviation { is_up, is_mixed }) = deviation.filter(|_| is_open) else { return own };
        let (epsilon, least) = match format {
            Format::SINGLE => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
            _ => (f64::EPSILON, f64::MIN_POSITIVE),
        };
        let distance = ULPS * epsilon * value.abs().max(least);
        let is_reversed = is_mixed && value.to_bits().count_ones() % 2 == 1;
        let moved = if is_up != is_reversed { value + distance } else { value - distance };
        Float::from(moved.clamp(self.range.0, self.range.1)).convert(format, RoundingMode::NearestEven)
    }

    /// The result on this machine, for arguments of type `float` or `double`.
    fn on_host(&self, arguments: &[&Float]) -> Float {
        let doubles = Vec::from_iter(arguments.iter().map(|argument| argument.to_f64()));
        if arguments[0].format() == Format::SINGLE {
            (self.single)(&Vec::from_iter(doubles.iter().map(|&double| double as f32))).into()
        } else {
            (self.double)(&doubles).into()
        }
    }
}
