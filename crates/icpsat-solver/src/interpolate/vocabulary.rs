//! What guesses are made of: formulas to test and terms to bound, all over the shared symbols.

use hashbrown::HashSet;
use icpsat_num::{BitVec, Op, RoundingMode, Scale, Signedness, Sort};
use icpsat_term::{Kind, Term, TermMap, TermSet, Terms};

use super::symbols::{Symbol, shared_terms};
use super::work::Work;

/// The most words of one sort that are compared in pairs.
const MAX_PAIRED: usize = 8;
/// The most nodes, counted as a tree, of a subterm that is taken from the input.
const MAX_NODES: usize = 48;
/// The most subterms that are taken from the input, as tests and again as terms to bound.
const MAX_SUBTERMS: usize = 200;

/// Each list has formulas, which a model makes true or false, or other terms, which it gives a value.
pub(super) struct Vocabulary {
    /// The variables, calls and reads of one bit.
    flags: Vec<Term>,
    /// The other variables, calls and reads.
    pub(super) words: Vec<Term>,
    /// Equalities and orders between words, and their lowest bits.
    relations: Vec<Term>,
    /// The comparisons in the input.
    atoms: Vec<Term>,
    /// The other subterms of the input, and the differences of words.
    derived: Vec<Term>,
    /// How vectors are ordered.
    view: Signedness,
}

impl Vocabulary {
    pub(super) fn new(work: &mut Work, formulas: &[Term], is_shared: impl Fn(Symbol) -> bool) -> Self {
        let cone = work.terms.cone(formulas);
        work.visit(cone.len());
        let is_signed = cone.iter().any(|&it| work.terms.kind(it) == Kind::Op(Op::BvLe(Signedness::Signed)));
        let view = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        let shared = shared_terms(work.terms, formulas, &is_shared);
        let (mut leaves, inner): (Vec<_>, Vec<_>) = small_subterms(work.terms, &cone, &shared)
            .into_iter()
            .partition(|&it| work.terms.application(it).is_none_or(|(op, _)| op == Op::Select));
        leaves.extend(applications(work.terms, &cone, &leaves, is_shared));

        let (flags, words) = leaves.into_iter().partition(|&it| work.terms.sort(it).width() == 1);
        let (mut atoms, mut derived): (Vec<_>, Vec<_>) =
            inner.into_iter().partition(|&it| work.terms.sort(it) == Sort::Bool);
        atoms.truncate(MAX_SUBTERMS);
        derived.truncate(MAX_SUBTERMS);
        let mut this = Self { flags, words, relations: Vec::new(), atoms, derived, view };
        this.relate(work.terms);
        this.compare_wide_words(work.terms, &cone);
        for list in
            [&mut this.flags, &mut this.words, &mut this.relations, &mut this.atoms, &mut this.derived]
        {
            let mut seen = TermSet::new();
            list.retain(|&term| seen.insert(term) && is_usable(work, term));
        }
        this
    }

    fn relate(&mut self, terms: &mut Terms) {
        let mut words = self.words.clone();
        words.sort_by_key(|&word| terms.sort(word));
        let groups = words.chunk_by(|&a, &b| terms.sort(a) == terms.sort(b));
        let groups = Vec::from_iter(groups.map(|group| &group[..group.len().min(MAX_PAIRED)]));
        let mut others = Vec::new();
        for group in groups {
            for (position, &a) in group.iter().enumerate() {
                let difference = match terms.sort(a) {
                    Sort::BitVec(_) => {
                        others.push(terms.rewrite(Op::Extract { high: 0, low: 0 }, &[a]));
                        Some(Op::BvSub)
                    }
                    Sort::Float(_) => Some(Op::FpSub(RoundingMode::NearestEven)),
                    _ => None,
                };
                for &b in &group[..position] {
                    self.relations.push(terms.rewrite(Op::Eq, &[a, b]));
                    others.extend(self.comparisons(terms, a, b));
                    self.derived.extend(difference.map(|op| terms.rewrite(op, &[a, b])));
                }
            }
        }
        self.relations.extend(others);
    }

    /// Words without a scale cannot be bounded by a search, so they are compared with the input's constants.
    fn compare_wide_words(&mut self, terms: &mut Terms, cone: &[Term]) {
        let is_wide = |&it: &Term| !terms.sort(it).is_narrow();
        let constants = cone.iter().copied().filter(|it| is_wide(it) && terms.value(*it).is_some());
        let constants = Vec::from_iter(constants.take(MAX_PAIRED));
        for &word in &self.words {
            for &constant in &constants {
                if terms.sort(word) == terms.sort(constant) {
                    self.relations.extend(self.comparisons(terms, word, constant));
                }
            }
        }
    }

    fn comparisons(&self, terms: &mut Terms, a: Term, b: Term) -> Vec<Term> {
        let orders: &[Op] = match terms.sort(a) {
            Sort::BitVec(_) => &[Op::BvLe(self.view)],
            Sort::Float(_) => &[Op::FpLe, Op::FpLt],
            Sort::Int | Sort::Real => &[Op::NumLe],
            _ => &[],
        };
        orders.iter().flat_map(|&op| [[a, b], [b, a]].map(|pair| terms.rewrite(op, &pair))).collect()
    }

    /// The orders in which the lists are worth drawing on. None suits all problems.
    pub(super) fn orders(&self) -> Vec<Vec<&[Term]>> {
        let Self { flags, words, relations, atoms, derived, .. } = self;
        let mut orders = Vec::new();
        for order in [
            &[flags, relations, words, derived][..],
            &[flags, atoms, relations, words, derived],
            &[flags, words, derived],
            &[flags, derived, relations, words],
        ] {
            let order = Vec::from_iter(order.iter().map(|&list| &list[..]).filter(|list| !list.is_empty()));
            if !orders.contains(&order) {
                orders.push(order);
            }
        }
        orders
    }

    /// The scale on which a term is bounded. One without it is compared with single values.
    pub(super) fn scale(&self, terms: &Terms, term: Term) -> Option<Scale> {
        let sort = terms.sort(term);
        // A difference is mostly near zero, where the unsigned scale has its ends.
        let view = if terms.kind(term) == Kind::Op(Op::BvSub) { Signedness::Signed } else { self.view };
        Scale::of(sort, view).filter(|_| sort.width() > 1 && sort != Sort::Mode)
    }
}

/// The small shared terms that are neither constants nor connectives, the smallest first.
fn small_subterms(terms: &Terms, cone: &[Term], shared: &TermSet) -> Vec<Term> {
    let (mut nodes, mut small) = (TermMap::<usize>::new(), Vec::new());
    for &term in cone.iter().filter(|&term| shared.contains(term)) {
        let count = terms.operands(term).iter().fold(1, |sum, it| nodes[it].saturating_add(sum));
        nodes.insert(term, count);
        if count <= MAX_NODES && !matches!(terms.kind(term), Kind::Constant(_) | Kind::Op(Op::Not | Op::And))
        {
            small.push(term);
        }
    }
    small.sort_by_key(|term| nodes[term]);
    small
}

/// The shared arrays and unary functions at the first few leaves, which the input need not apply them to.
fn applications(
    terms: &mut Terms,
    cone: &[Term],
    leaves: &[Term],
    is_shared: impl Fn(Symbol) -> bool,
) -> Vec<Term> {
    let (mut seen, mut applications) = (HashSet::new(), Vec::new());
    for &term in cone {
        let symbol = match terms.kind(term) {
            Kind::Call(function) => Symbol::Function(function),
            Kind::Variable(_) if terms.sort(term).array().is_some() => Symbol::Variable(term),
            _ => continue,
        };
        if is_shared(symbol) && seen.insert(symbol) {
            let apply = |&leaf| match symbol {
                Symbol::Function(function) => terms.call(function, &[leaf]),
                Symbol::Variable(array) => terms.try_apply(Op::Select, &[array, leaf]),
            };
            applications.extend(leaves.iter().take(MAX_SUBTERMS).filter_map(apply).take(MAX_PAIRED));
        }
    }
    applications
}

/// Whether a formula may be said, or another term be compared with a constant.
fn is_usable(work: &mut Work, term: Term) -> bool {
    let sample = match work.terms.sort(term) {
        Sort::Array(_) => return false,
        Sort::BitVec(width) => {
            let zero = work.terms.constant(BitVec::zero(width));
            work.terms.apply(Op::Eq, &[term, zero])
        }
        Sort::Bool => term,
        Sort::Mode | Sort::Float(_) | Sort::Int | Sort::Real => work.terms.apply(Op::Eq, &[term, term]),
    };
    work.terms.value(term).is_none() && work.is_expressible(sample)
}
