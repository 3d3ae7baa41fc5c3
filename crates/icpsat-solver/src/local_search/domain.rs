//! The space that is searched: variables, their bounds, and ways to draw and move their values.
//!
//! A value is a rank, and every rank that a [`Domain`] returns lies within its bounds. A variable that is
//! not narrow is searched over the doubles or the 64-bit integers, converted to its sort.

use fastrand::Rng;
use icpsat_num::{Format, Interval, Op, Rank, RoundingMode, Scale, Signedness, Sort, Value};
use icpsat_term::lanes::word;
use icpsat_term::{IdVec, Model, Term, Terms, id};

id!(
    /// A variable of the search, and its position among the evaluator's inputs.
    pub(super) Input
);

/// A value for each variable.
pub(super) type Point = IdVec<Input, Rank>;

/// Where bounds are of no help, numbers are drawn below a power of two with a lesser exponent than this.
const MODERATE_ORDERS: u32 = 8;
/// Bounds that are closer than this are taken as a sign that the whole range matters.
const MODERATE_SPAN: f64 = 4096.0;

#[derive(Clone, Debug)]
pub(super) struct Space {
    pub(super) domains: IdVec<Input, Domain>,
    /// The constants of the assertions, and a few that are always worth a try.
    floats: Vec<f64>,
    integers: Vec<i64>,
}

impl Space {
    pub(super) fn new(
        terms: &Terms,
        cone: &[Term],
        bounds: impl Fn(Term) -> Option<(Scale, Interval)>,
    ) -> Self {
        let mut space = Self { domains: IdVec::default(), floats: vec![0.0, 1.0], integers: vec![0, 1] };
        for &term in cone {
            match terms.value(term).filter(|value| value.sort().is_narrow()) {
                Some(value @ Value::Float(_)) => space.floats.push(f64::from_bits(word::from_value(value))),
                Some(Value::BitVec(vector)) => {
                    space.integers.push(word::signed(vector.width(), vector.to_u64()));
                }
                _ if terms.is_variable(term) => {
                    space.domains.push(Domain::new(term, terms.sort(term), bounds(term)));
                }
                _ => {}
            }
        }
        space
    }

    pub(super) fn model(&self, point: &Point) -> Model {
        let values = self
            .domains
            .iter()
            .zip(point.iter())
            .map(|(domain, &rank)| (domain.variable, domain.value(rank)));
        Model { variables: values.collect(), ..Model::default() }
    }

    /// A value drawn without regard to the current one.
    pub(super) fn draw(&self, input: Input, rng: &mut Rng) -> Rank {
        let domain = &self.domains[input];
        let Interval { lo, hi } = domain.bounds;
        match rng.u8(..8) {
            _ if domain.is_discrete() => Rank(rng.i64(lo.0..=hi.0)),
            0 => Rank(rng.i64(lo.0..=hi.0)),
            1 => domain.jitter(if rng.bool() { lo } else { hi }, rng),
            2..5 => domain.jitter(self.constant(domain, rng), rng),
            _ => domain.spread(rng),
        }
    }

    fn constant(&self, domain: &Domain, rng: &mut Rng) -> Rank {
        let negate = rng.u8(..4) == 0;
        if let Scale::Float(_) = domain.scale {
            let constant = self.floats[rng.usize(..self.floats.len())];
            domain.nearest(if negate { -constant } else { constant })
        } else {
            let constant = i128::from(self.integers[rng.usize(..self.integers.len())]);
            domain.bounds.clamp(domain.scale.wrap(if negate { -constant } else { constant }))
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Domain {
    pub(super) variable: Term,
    sort: Sort,
    /// Whether the scale is that of the sort, and no stand-in.
    pub(super) narrow: bool,
    pub(super) scale: Scale,
    pub(super) bounds: Interval,
}

impl Domain {
    fn new(variable: Term, sort: Sort, known: Option<(Scale, Interval)>) -> Self {
        let stand_in = match sort {
            Sort::Float(_) => Scale::Float(Format::DOUBLE),
            _ => Scale::Integer(Signedness::Signed, u64::BITS),
        };
        let scale = Scale::of(sort, Signedness::Signed).unwrap_or(stand_in);
        let known = known.map(|(scale, bounds)| (scale, bounds.meet(scale.range())));
        let (scale, bounds) =
            known.filter(|(_, bounds)| !bounds.is_empty()).unwrap_or((scale, scale.range()));
        Self { variable, sort, narrow: sort.is_narrow(), scale, bounds }
    }

    /// Whether the values have no meaningful distances.
    pub(super) fn is_discrete(&self) -> bool {
        matches!(self.scale, Scale::Bool | Scale::Mode)
    }

    pub(super) fn value(&self, rank: Rank) -> Value {
        convert(&self.scale.value(rank), self.sort)
    }

    pub(super) fn rank(&self, value: &Value) -> Rank {
        self.bounds.clamp(self.scale.rank(&convert(value, self.scale.sort())))
    }

    /// The value closest to a number.
    #[inline]
    pub(super) fn nearest(&self, number: f64) -> Rank {
        match self.scale {
            Scale::Float(format) => self.bounds.clamp(format.nearest_rank(number)),
            _ => self.offset(Rank::ZERO, number.round() as i128 - self.scale.offset()),
        }
    }

    /// The number that a rank stands for.
    #[inline]
    pub(super) fn number(&self, rank: Rank) -> f64 {
        match self.scale {
            Scale::Float(format) => format.to_f64(rank),
            _ => rank.0 as f64 + self.scale.offset() as u64 as f64,
        }
    }

    /// The value closest to that of `rank` plus `amount`.
    #[inline]
    pub(super) fn shifted(&self, rank: Rank, amount: f64) -> Rank {
        match self.scale {
            Scale::Float(_) => self.nearest(self.number(rank) + amount),
            _ => self.offset(rank, (amount.round() as i64).into()),
        }
    }

    /// The value so many ranks away.
    #[inline]
    pub(super) fn offset(&self, rank: Rank, ranks: i128) -> Rank {
        let moved = i128::from(rank.0).saturating_add(ranks);
        Rank(moved.clamp(self.bounds.lo.0.into(), self.bounds.hi.0.into()) as i64)
    }

    /// The value itself or a neighbour, which is what a strict comparison with it needs.
    pub(super) fn jitter(&self, rank: Rank, rng: &mut Rng) -> Rank {
        self.offset(rank, [0, 0, 1, -1][rng.usize(..4)])
    }

    /// A value at a distance in ranks whose every order of magnitude is equally likely.
    pub(super) fn leap(&self, rank: Rank, rng: &mut Rng) -> Rank {
        let orders = (self.bounds.width() | 1).ilog2();
        let distance = i128::from((rng.u64(..) | 1 << 63) >> (63 - rng.u32(..=orders)));
        self.offset(rank, if rng.bool() { distance } else { -distance })
    }

    /// A number uniform between the bounds, if they are moderate, and otherwise often a moderate one.
    pub(super) fn spread(&self, rng: &mut Rng) -> Rank {
        let (lo, hi) = (self.number(self.bounds.lo), self.number(self.bounds.hi));
        let span = hi - lo;
        if span < MODERATE_SPAN || (span.is_finite() && rng.bool()) {
            return self.shifted(self.bounds.lo, span * rng.f64());
        }
        let size = f64::from(1 << rng.u32(..MODERATE_ORDERS));
        let centre = self.nearest(0.0);
        let amount = size * (2.0 * rng.f64() - 1.0);
        let drawn = self.shifted(centre, amount);
        if drawn == centre { self.shifted(centre, -amount) } else { drawn }
    }
}

/// Converts between a sort that is not narrow and its stand-in.
fn convert(value: &Value, sort: Sort) -> Value {
    match sort {
        _ if value.sort() == sort => value.clone(),
        Sort::Float(format) => Op::FpToFp(format, RoundingMode::NearestEven).apply(&[value]),
        _ => value.as_bitvec().expect("a vector").extend(Signedness::Signed, sort.width()).into(),
    }
}
