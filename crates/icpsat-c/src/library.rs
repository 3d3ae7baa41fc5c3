//! The functions of `math.h` whose results C does not fix: what is known of each, and the host's version.

use std::f64::consts::{FRAC_PI_2, PI};

use icpsat_num::{Float, Format};

const INFINITY: f64 = f64::INFINITY;
const ALL: (f64, f64) = (-INFINITY, INFINITY);
const FINITE: (f64, f64) = (-f64::MAX, f64::MAX);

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
    "asinh": asinh(), ALL, ALL;
    "acosh": acosh(), (1.0, INFINITY), (0.0, INFINITY);
    "atanh": atanh(), (-1.0, 1.0), ALL;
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

    /// The result on this machine, for arguments of type `float` or `double`.
    pub(crate) fn on_host(&self, arguments: &[&Float]) -> Float {
        let doubles = Vec::from_iter(arguments.iter().map(|argument| argument.to_f64()));
        if arguments[0].format() == Format::SINGLE {
            (self.single)(&Vec::from_iter(doubles.iter().map(|&double| double as f32))).into()
        } else {
            (self.double)(&doubles).into()
        }
    }
}
