//! The values that chance gives to a variable: ends of its range, constants of the system, and any between.

use fastrand::Rng;
use icpsat_num::{Interval, Op, Rank, Scale, Signedness};
use icpsat_solver::{Options, Solver};
use icpsat_term::lanes::word;
use icpsat_term::{Term, Terms};

/// A variable whose values are drawn.
pub(super) struct Source {
    scale: Scale,
    /// Its likely range. That of a float leaves NaN out.
    range: Interval,
    may_be_nan: bool,
    /// The constants that it is compared with, and others of its sort.
    landmarks: Vec<Rank>,
}

/// The sources for the narrow ones among some variables, with the ranges that `conditions` give them.
pub(super) fn sources(
    terms: &mut Terms,
    variables: &[(usize, Term)],
    conditions: &[Term],
    outputs: &[Term],
) -> Vec<(usize, Source)> {
    let [mut all_values, mut numbers] = [0; 2].map(|_| Solver::new(Options::default()));
    for &(_, variable) in variables {
        if terms.sort(variable).format().is_some() && terms.sort(variable).is_narrow() {
            let nan = terms.is_nan(variable);
            let number = terms.rewrite(Op::Not, &[nan]);
            numbers.assert(terms, number);
        }
    }
    for solver in [&mut all_values, &mut numbers] {
        conditions.iter().for_each(|&condition| solver.assert(terms, condition));
        solver.propagate(terms);
    }
    let constants: Vec<_> =
        terms.cone(outputs).into_iter().filter_map(|term| terms.value(term).cloned()).collect();
    let source = |&(position, variable): &(usize, Term)| {
        let (scale, range) = numbers.range(terms, variable, Signedness::Signed)?;
        let may_be_nan = matches!(scale, Scale::Float(format) if all_values.range(terms, variable, Signedness::Signed)?.1.contains(format.nan_rank()));
        let ranks =
            constants.iter().filter(|value| value.sort() == scale.sort()).map(|value| scale.rank(value));
        Some((
            position,
            Source {
                scale,
                range,
                may_be_nan,
                landmarks: ranks.filter(|&rank| range.contains(rank)).collect(),
            },
        ))
    };
    variables.iter().filter_map(source).collect()
}

impl Source {
    /// A value, which is an end of the range with a chance of `boldness` in 256.
    pub(super) fn draw(&self, rng: &mut Rng, boldness: u8) -> u64 {
        word::from_rank(self.scale, self.draw_rank(rng, boldness))
    }

    /// The upper or the lower end of its range.
    pub(super) fn extreme(&self, is_upper: bool) -> u64 {
        word::from_rank(self.scale, if is_upper { self.range.hi } else { self.range.lo })
    }

    /// Another value than `old`, if chance allows: a new one, or one at any scale of distance from it.
    pub(super) fn mutate(&self, rng: &mut Rng, boldness: u8, old: u64) -> u64 {
        let Interval { lo, hi } = self.range;
        let rank = word::to_rank(self.scale, old);
        let near = match self.scale {
            Scale::Bool => Rank(1 - rank.0),
            _ if rng.u8(..3) > 0 => {
                let mut draws = std::iter::repeat_with(|| self.draw(rng, boldness)).take(3);
                return draws.find(|&word| word != old).unwrap_or(old);
            }
            Scale::Float(format) if rng.u8(..4) > 0 => {
                let value = f64::from_bits(old);
                let span = (format.to_f64(hi) - format.to_f64(lo)).min(1e4 * (1.0 + value.abs()));
                format.nearest_rank(value + span * (rng.f64() - 0.5) / f64::from(1 << rng.u8(..14)))
            }
            _ => {
                let reach = 1 << rng.u32(..self.range.width().max(2).ilog2());
                Rank(rank.0.saturating_add(rng.i64(-reach..=reach)))
            }
        };
        word::from_rank(self.scale, self.range.clamp(near))
    }

    fn draw_rank(&self, rng: &mut Rng, boldness: u8) -> Rank {
        let Interval { lo, hi } = self.range;
        if rng.u8(..) < boldness {
            return if rng.bool() { lo } else { hi };
        }
        let rank = match (rng.u8(..16), self.scale) {
            (0, Scale::Float(format)) if self.may_be_nan && rng.bool() => return format.nan_rank(),
            (_, Scale::Bool | Scale::Mode) | (0, _) => Rank(rng.i64(lo.0..=hi.0)),
            (1, Scale::Float(_)) => Rank::ZERO,
            (2..5, _) if !self.landmarks.is_empty() => {
                Rank(self.landmarks[rng.usize(..self.landmarks.len())].0.saturating_add(rng.i64(-1..=1)))
            }
            (_, Scale::Float(format)) => {
                // Without a range, sizes from a thousandth to a million.
                let (lo, hi, size) =
                    (format.to_f64(lo), format.to_f64(hi), f64::from(rng.i8(-10..=20)).exp2());
                let (lo, hi) = if hi - lo < 1e12 {
                    (lo, hi)
                } else {
                    (lo.max(hi.min(0.0) - size), hi.min(lo.max(0.0) + size))
                };
                format.nearest_rank(lo + (hi - lo) * rng.f64())
            }
            (5..11, scale) => scale.wrap(rng.i8(-4..=16).into()),
            (11, _) => Rank(lo.0.saturating_add(rng.i64(1..=4))),
            (12, _) => Rank(hi.0.saturating_sub(rng.i64(1..=4))),
            _ => Rank(rng.i64(lo.0..=hi.0)),
        };
        self.range.clamp(rank)
    }
}
