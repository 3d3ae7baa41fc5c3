//! Polynomials with rational coefficients over atoms, which are irrational numbers known by their origin.
//!
//! Atoms of one origin are one object, so equal polynomials are equal numbers, and no comparison looks inside an
//! atom. The table that sees to this is shared by all threads, and forgets the atoms that nothing else holds.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use dashu_ratio::RBig;

use super::{Elementary, Enclosure, Real};

/// The table is not searched for unused atoms while it has fewer.
const LEAST_PURGE: usize = 1024;

/// What an atom is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    /// The value of a function.
    Application(Elementary, Real),
    /// A number whose polynomials are too long to be multiplied out.
    Bracket(Real),
}

#[derive(Debug)]
struct Details {
    serial: u64,
    /// None for a number of which only the enclosure is known.
    origin: Option<Origin>,
    enclosure: Enclosure,
}

#[derive(Clone, Debug)]
pub(super) struct Atom(Arc<Details>);

#[derive(Default)]
struct Table {
    atoms: HashMap<Origin, Atom>,
    serials: u64,
    /// The number of atoms after the last search for unused ones.
    kept: usize,
    /// Polynomials that were shown to be zero, each with a first coefficient of one.
    zeros: HashSet<Polynomial>,
}

fn table() -> MutexGuard<'static, Table> {
    static TABLE: LazyLock<Mutex<Table>> = LazyLock::new(Mutex::default);
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Atom {
    /// The atom of an origin, or without one a new atom.
    pub(super) fn new(origin: Option<Origin>, enclosure: Enclosure) -> Self {
        let mut table = table();
        if table.atoms.len() > LEAST_PURGE.max(2 * table.kept) {
            table.atoms.retain(|_, atom| Arc::strong_count(&atom.0) > 1);
            table.kept = table.atoms.len();
        }
        table.serials += 1;
        let new = Self(Arc::new(Details { serial: table.serials, origin: origin.clone(), enclosure }));
        match origin {
            Some(origin) => table.atoms.entry(origin).or_insert(new).clone(),
            None => new,
        }
    }

    pub(super) fn origin(&self) -> Option<&Origin> {
        self.0.origin.as_ref()
    }
}

impl PartialEq for Atom {
    fn eq(&self, other: &Self) -> bool {
        self.0.serial == other.0.serial
    }
}

impl Eq for Atom {}

impl PartialOrd for Atom {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Atom {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.serial.cmp(&other.0.serial)
    }
}

impl Hash for Atom {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.serial.hash(state);
    }
}

/// Atoms with their exponents.
type Monomial = BTreeMap<Atom, u16>;

/// Monomials with their coefficients, none of which is zero.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Polynomial(BTreeMap<Monomial, RBig>);

impl Polynomial {
    pub(super) fn constant(value: RBig) -> Self {
        let mut polynomial = Self::default();
        polynomial.accumulate(Monomial::new(), value);
        polynomial
    }

    pub(super) fn atom(atom: Atom) -> Self {
        Self([([(atom, 1)].into(), RBig::ONE)].into())
    }

    pub(super) fn as_constant(&self) -> Option<RBig> {
        self.0.keys().all(Monomial::is_empty).then(|| self.first_coefficient())
    }

    pub(super) fn as_atom(&self) -> Option<&Atom> {
        let atom = self.0.keys().next()?.keys().next()?;
        (*self == Self::atom(atom.clone())).then_some(atom)
    }

    pub(super) fn first_coefficient(&self) -> RBig {
        self.0.values().next().cloned().unwrap_or_default()
    }

    pub(super) fn coefficients(&self) -> impl ExactSizeIterator<Item = &RBig> {
        self.0.values()
    }

    fn accumulate(&mut self, monomial: Monomial, coefficient: RBig) {
        let sum = self.0.remove(&monomial).unwrap_or_default() + coefficient;
        self.0.extend((!sum.is_zero()).then_some((monomial, sum)));
    }

    pub(super) fn add(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(monomial, coefficient)| self.accumulate(monomial, coefficient));
        self
    }

    /// The polynomial times a factor other than zero.
    pub(super) fn scaled(mut self, factor: &RBig) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient *= factor);
        self
    }

    /// The product, unless an exponent overflows. A root of a rational, raised to its degree, is that rational.
    pub(super) fn mul(&self, other: &Self) -> Option<Self> {
        let mut product = Self::default();
        for ((left, a), (right, b)) in
            self.0.iter().flat_map(|it| other.0.iter().map(move |other| (it, other)))
        {
            let (mut monomial, mut coefficient) = (left.clone(), a * b);
            for (atom, exponent) in right {
                let mut exponent = monomial.remove(atom).unwrap_or(0).checked_add(*exponent)?;
                if let Some(Origin::Application(Elementary::Root(degree), radicand)) = atom.origin()
                    && let Some(radicand) = radicand.as_ratio().filter(|_| exponent >= *degree)
                {
                    (exponent, coefficient) = (exponent - degree, coefficient * radicand);
                }
                monomial.extend((exponent > 0).then(|| (atom.clone(), exponent)));
            }
            product.accumulate(monomial, coefficient);
        }
        Some(product)
    }

    pub(super) fn enclosure(&self) -> Enclosure {
        let summand = |(monomial, coefficient): (&Monomial, &RBig)| {
            let powers = monomial.iter().map(|(atom, &exponent)| atom.0.enclosure.pow(exponent));
            powers.fold(Enclosure::of_ratio(coefficient), |product, power| product * power)
        };
        self.0.iter().map(summand).fold(Enclosure::ZERO, |sum, summand| sum + summand)
    }

    fn monic(&self) -> Self {
        self.clone().scaled(&(RBig::ONE / self.first_coefficient()))
    }

    /// Whether this is a multiple of one that was shown to be zero. It must have a monomial.
    pub(super) fn vanishes(&self) -> bool {
        table().zeros.contains(&self.monic())
    }

    /// Notes that this was shown to be zero. It must have a monomial.
    pub(super) fn note_zero(&self) {
        table().zeros.insert(self.monic());
    }
}
