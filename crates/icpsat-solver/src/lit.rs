//! Variables and literals.
//!
//! Every variable ranges over an interval of ranks, a Boolean over 0 and 1. A literal is an upper bound
//! on a variable or on its mirror image, and is stored inline: no atom exists apart from it.

use std::ops::Not;

use icpsat_num::Rank;
use icpsat_term::{Id, id};

id!(
    /// A variable of the search.
    pub Var
);
id!(
    /// A variable or its mirror image `!rank`, whose upper bound is the variable's lower bound.
    pub Side
);

impl Var {
    /// The variable that is always zero.
    pub(crate) const ZERO: Self = Self(0);

    /// The side that is bounded from above.
    #[inline]
    pub fn upper(self) -> Side {
        Side(self.0 << 1)
    }

    /// The side that is bounded from below.
    #[inline]
    pub fn lower(self) -> Side {
        !self.upper()
    }
}

impl Side {
    /// The variable.
    #[inline]
    pub fn var(self) -> Var {
        Var(self.0 >> 1)
    }

    /// Whether this is the mirror image.
    #[inline]
    pub fn is_lower(self) -> bool {
        self.0 & 1 == 1
    }

    /// Turns a rank of the variable into one of this side, and back.
    #[inline]
    pub fn orient(self, rank: Rank) -> Rank {
        if self.is_lower() { !rank } else { rank }
    }
}

impl Not for Side {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The statement `side <= bound`. Unless it is a constant, it splits the range of its variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[repr(C, packed(4))]
pub struct Lit {
    side: Side,
    bound: Rank,
}

const _: () = assert!(size_of::<Lit>() == 12);

impl Lit {
    /// The literal that always holds.
    pub const TRUE: Self = Self { side: Side(0), bound: Rank::ZERO };
    /// The literal that never holds.
    pub const FALSE: Self = Self { side: Side(1), bound: Rank(-2) };

    /// `side <= bound`.
    #[inline]
    pub fn new(side: Side, bound: Rank) -> Self {
        Self { side, bound }
    }

    /// That a Boolean variable is true.
    #[inline]
    pub fn holds(var: Var) -> Self {
        Self::new(var.lower(), !Rank::ONE)
    }

    /// The side that is bounded.
    #[inline]
    pub fn side(self) -> Side {
        self.side
    }

    /// The variable that is bounded.
    #[inline]
    pub fn var(self) -> Var {
        self.side.var()
    }

    /// The greatest rank that the side may take.
    #[inline]
    pub fn bound(self) -> Rank {
        self.bound
    }

    /// Whether this literal alone implies the other.
    #[inline]
    pub fn implies(self, other: Self) -> bool {
        self.side == other.side && self.bound() <= other.bound()
    }

    /// Two words of other data in the space of a literal.
    pub(crate) fn from_raw(small: usize, large: u64) -> Self {
        Self::new(Side::from_index(small), Rank(large as i64))
    }

    /// The inverse of [`Self::from_raw`].
    #[inline]
    pub(crate) fn into_raw(self) -> (usize, u64) {
        (self.side.index(), self.bound().0 as u64)
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self::new(!self.side, !self.bound().next())
    }
}

/// Sorts a disjunction and keeps the weakest literal of each side. Returns whether it always holds.
pub(crate) fn normalize_clause(lits: &mut Vec<Lit>) -> bool {
    lits.retain(|&lit| lit != Lit::FALSE);
    lits.sort_unstable_by_key(|lit| (lit.side(), !lit.bound()));
    lits.dedup_by_key(|lit| lit.side());
    lits.first() == Some(&Lit::TRUE) || lits.windows(2).any(|pair| (!pair[0]).implies(pair[1]))
}
