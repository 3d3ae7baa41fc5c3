//! Rounded sums, differences, products and quotients.
//!
//! Each splits by signs into pieces that, after mirroring some axes, rise with both operands. In every
//! piece the only NaNs are the two corners where one operand is least and the other greatest, such as
//! `0 * inf`. So the ends of an image come from two evaluations, and those of a preimage from a monotone
//! search that starts where the real inverse meets the edge of the result's rounding interval.

use icpsat_num::{Float, Format, Interval, Op, Rank, RoundingMode};

use super::{Cell, RESULT, Relation, search};

pub(super) fn project(relation: &Relation, mode: RoundingMode, cell: &Cell, position: usize) -> Interval {
    let format = relation.scales[RESULT].sort().format().expect("a float operator");
    match (format, mode) {
        (Format::SINGLE, RoundingMode::NearestEven) => {
            by_pieces(Hardware::<false>, relation.op, cell, position)
        }
        (Format::DOUBLE, RoundingMode::NearestEven) => {
            by_pieces(Hardware::<true>, relation.op, cell, position)
        }
        _ => by_pieces(Software { format, mode }, relation.op, cell, position),
    }
}

/// A function that rises with both operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rising {
    /// `a + b`.
    Sum,
    /// `a * b` of positive operands.
    Product,
    /// `a / -b` of a positive `a` and a negative `b`.
    Quotient,
}

impl Rising {
    #[inline(always)]
    fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Sum => a + b,
            Self::Product => a * b,
            Self::Quotient => a / -b,
        }
    }
}

trait Rounding: Copy {
    fn format(self) -> Format;
    /// The rounding of magnitudes when the result is negative.
    fn mirrored(self) -> Self;
    fn evaluate(self, function: Rising, a: Rank, b: Rank) -> Rank;
}

/// Nearest-even in binary32 or binary64. An `f64` is more than twice as precise as an `f32`, which makes
/// rounding these operators twice harmless.
#[derive(Clone, Copy)]
struct Hardware<const DOUBLE: bool>;

impl<const DOUBLE: bool> Rounding for Hardware<DOUBLE> {
    #[inline(always)]
    fn format(self) -> Format {
        if DOUBLE { Format::DOUBLE } else { Format::SINGLE }
    }

    #[inline(always)]
    fn mirrored(self) -> Self {
        self
    }

    #[inline(always)]
    fn evaluate(self, function: Rising, a: Rank, b: Rank) -> Rank {
        let format = self.format();
        format.nearest_rank(function.apply(format.to_f64(a), format.to_f64(b)))
    }
}

#[derive(Clone, Copy)]
struct Software {
    format: Format,
    mode: RoundingMode,
}

impl Software {
    /// The result from the nearest one in hardware and the sign of its error, which is exact as long as
    /// nothing comes near to underflow or overflow.
    fn correct_nearest(self, function: Rising, a: Rank, b: Rank) -> Option<Rank> {
        let Self { format, mode } = self;
        let (a, b) = (format.to_f64(a), format.to_f64(b));
        let wide = function.apply(a, b);
        let rank = format.nearest_rank(wide);
        let nearest = format.to_f64(rank);
        let rounds_once =
            format == Format::DOUBLE || 2 * format.significand_bits() + 2 <= f64::MANTISSA_DIGITS;
        (rounds_once && [a, b, nearest].iter().all(|x| (1e-100..1e100).contains(&x.abs()))).then_some(())?;
        let error = match function {
            Rising::Sum => (wide - nearest) + ((a - (wide - (wide - a))) + (b - (wide - a))),
            Rising::Product => a.mul_add(b, -nearest),
            Rising::Quotient => nearest.mul_add(b, a),
        };
        let (up, down) = (Rank(rank.0 + i64::from(error > 0.0)), Rank(rank.0 - i64::from(error < 0.0)));
        match mode {
            RoundingMode::NearestEven => Some(rank),
            RoundingMode::NearestAway => None,
            RoundingMode::Up => Some(up),
            RoundingMode::Down => Some(down),
            RoundingMode::TowardZero => Some(if nearest < 0.0 { up } else { down }),
        }
    }
}

impl Rounding for Software {
    fn format(self) -> Format {
        self.format
    }

    fn mirrored(self) -> Self {
        Self { mode: self.mode.mirrored(), ..self }
    }

    fn evaluate(self, function: Rising, a: Rank, b: Rank) -> Rank {
        if let Some(result) = self.correct_nearest(function, a, b) {
            return result;
        }
        let (a, b) = (Float::from_rank(self.format, a), Float::from_rank(self.format, b));
        let result = match function {
            Rising::Sum => a.add(&b, self.mode),
            Rising::Product => a.mul(&b, self.mode),
            Rising::Quotient => a.div(&b.neg(), self.mode),
        };
        result.rank()
    }
}

#[inline(always)]
fn by_pieces<R: Rounding>(rounding: R, op: Op, cell: &Cell, position: usize) -> Interval {
    let nan = rounding.format().nan_rank();
    let mut projection = Interval::EMPTY;
    if cell[RESULT].hi == nan {
        if position != RESULT && cell[3 - position].hi == nan {
            return cell[position];
        }
        if cell[1].hi == nan || cell[2].hi == nan {
            projection = Interval::point(nan);
        }
    }
    match op {
        Op::FpAdd(_) | Op::FpSub(_) => {
            let mirror = [false, false, matches!(op, Op::FpSub(_))];
            projection.join(Piece { rounding, function: Rising::Sum, mirror }.project(cell, position))
        }
        _ => {
            let signs =
                |operand: Interval| u8::from(operand.hi < Rank::ZERO)..1 + u8::from(operand.lo < Rank::ZERO);
            for x in signs(cell[1]).map(|sign| sign == 1) {
                for y in signs(cell[2]).map(|sign| sign == 1) {
                    let rounding = if x == y { rounding } else { rounding.mirrored() };
                    projection = projection.join(match op {
                        Op::FpMul(_) => Piece { rounding, function: Rising::Product, mirror: [x != y, x, y] }
                            .project(cell, position),
                        _ => Piece { rounding, function: Rising::Quotient, mirror: [x != y, x, !y] }
                            .project(cell, position),
                    });
                }
            }
            projection
        }
    }
}

struct Piece<R> {
    rounding: R,
    function: Rising,
    /// The positions that are negated to make the operator `function`.
    mirror: [bool; 3],
}

impl<R: Rounding> Piece<R> {
    #[inline(always)]
    fn project(&self, cell: &Cell, position: usize) -> Interval {
        let format = self.rounding.format();
        let domains = self.domains();
        let orient = |position: usize, part: Interval| if self.mirror[position] { !part } else { part };
        let part =
            |position: usize| orient(position, cell[position].meet(format.numbers())).meet(domains[position]);
        let parts @ [z, a, b] = [part(0), part(1), part(2)];
        if a.is_empty() || b.is_empty() {
            return Interval::EMPTY;
        }

        let numeric = match position {
            _ if z.is_empty() => Interval::EMPTY,
            RESULT => z.meet(Interval::new(self.least(a.lo, b.lo), self.greatest(a.hi, b.hi))),
            _ => self.preimage(parts, position),
        };
        let mut projection = orient(position, numeric);
        if cell[RESULT].hi == format.nan_rank() {
            for corner in [[domains[1].lo, domains[2].hi], [domains[1].hi, domains[2].lo]] {
                if a.contains(corner[0]) && b.contains(corner[1]) {
                    projection = projection.join(match position {
                        RESULT => Interval::point(format.nan_rank()),
                        _ => orient(position, Interval::point(corner[position - 1])),
                    });
                }
            }
        }
        projection
    }

    #[inline(always)]
    fn domains(&self) -> [Interval; 3] {
        let numbers = self.rounding.format().numbers();
        let positive = Interval::new(Rank::ZERO, numbers.hi);
        match self.function {
            Rising::Sum => [numbers; 3],
            Rising::Product => [positive; 3],
            Rising::Quotient => [positive, positive, !positive],
        }
    }

    /// The least number in a box with this lower corner. If the corner is NaN then one operand is stuck
    /// at its greatest value, and so is every result that is a number.
    #[inline(always)]
    fn least(&self, a: Rank, b: Rank) -> Rank {
        self.rounding.evaluate(self.function, a, b).min(self.domains()[RESULT].hi)
    }

    /// The greatest number in a box with this upper corner.
    #[inline(always)]
    fn greatest(&self, a: Rank, b: Rank) -> Rank {
        let result = self.rounding.evaluate(self.function, a, b);
        if result == self.rounding.format().nan_rank() { self.domains()[RESULT].lo } else { result }
    }

    #[inline(always)]
    fn preimage(&self, parts: [Interval; 3], position: usize) -> Interval {
        let (z, other) = (parts[RESULT], parts[3 - position]);
        let order = |own, other| if position == 1 { (own, other) } else { (other, own) };
        let reaches = |own| {
            let (a, b) = order(own, other.hi);
            self.greatest(a, b) >= z.lo
        };
        let stays = |own| {
            let (a, b) = order(own, other.lo);
            self.least(a, b) <= z.hi
        };
        search::between(
            parts[position],
            (reaches, || Some(self.guess(position, z.lo, z.lo.previous(), other.hi))),
            (stays, || Some(self.guess(position, z.hi, z.hi.next(), other.lo))),
        )
    }

    /// The operand that gives a real result halfway from `result` to its neighbour `outside`.
    #[inline(always)]
    fn guess(&self, position: usize, result: Rank, outside: Rank, other: Rank) -> Rank {
        let format = self.rounding.format();
        let finite = Interval::new(format.numbers().lo.next(), format.numbers().hi.previous());
        let z = format.to_f64(finite.clamp(result));
        let half_gap = (format.to_f64(finite.clamp(outside)) - z) / 2.0;
        let other = format.to_f64(other);
        format.nearest_rank(match self.function {
            Rising::Sum => (z - other) + half_gap,
            Rising::Product => (z + half_gap) / other,
            Rising::Quotient if position == 1 => (z + half_gap) * -other,
            Rising::Quotient => -other / (z + half_gap),
        })
    }
}
