//! The variables and functions of formulas, and which of them a cut shares.

use hashbrown::{HashMap, HashSet};
use icpsat_term::{Function, Kind, Simplified, Term, TermSet, Terms};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Symbol {
    Variable(Term),
    Function(Function),
}

impl Symbol {
    fn at(terms: &Terms, term: Term) -> Option<Self> {
        match terms.kind(term) {
            Kind::Variable(_) => Some(Self::Variable(term)),
            Kind::Call(function) => Some(Self::Function(function)),
            Kind::Constant(_) | Kind::Op(_) => None,
        }
    }
}

pub(super) fn symbols(terms: &Terms, roots: &[Term]) -> HashSet<Symbol> {
    terms.cone(roots).into_iter().filter_map(|term| Symbol::at(terms, term)).collect()
}

/// The terms under the roots that have only shared symbols.
pub(super) fn shared_terms(terms: &Terms, roots: &[Term], is_shared: impl Fn(Symbol) -> bool) -> TermSet {
    let mut shared = TermSet::new();
    for term in terms.cone(roots) {
        if Symbol::at(terms, term).is_none_or(&is_shared)
            && terms.operands(term).iter().all(|operand| shared.contains(operand))
        {
            shared.insert(term);
        }
    }
    shared
}

/// A conjunction without the local variables that it defines. It says the same of the shared symbols.
pub(super) struct Projection {
    pub(super) conjuncts: Vec<Term>,
    /// Those of the conjuncts that have only shared symbols.
    pub(super) shared: Vec<Term>,
}

impl Projection {
    pub(super) fn new(terms: &mut Terms, formulas: &[Term], is_shared: impl Fn(Symbol) -> bool) -> Self {
        let conjuncts = Simplified::new(terms, formulas, |it| !is_shared(Symbol::Variable(it))).assertions;
        let known = shared_terms(terms, &conjuncts, is_shared);
        Self { shared: conjuncts.iter().copied().filter(|it| known.contains(it)).collect(), conjuncts }
    }

    /// Whether no local symbol is left, which makes it the strongest consequence over the shared ones.
    pub(super) fn is_exact(&self) -> bool {
        self.shared.len() == self.conjuncts.len()
    }
}

/// For each symbol, the first and the last part that has it.
pub(super) struct Spans(HashMap<Symbol, (usize, usize)>);

impl Spans {
    pub(super) fn new(terms: &Terms, parts: &[Term]) -> Self {
        let mut spans = HashMap::new();
        for (index, &part) in parts.iter().enumerate() {
            for symbol in symbols(terms, &[part]) {
                spans.entry(symbol).or_insert((index, index)).1 = index;
            }
        }
        Self(spans)
    }

    /// Whether more than one part has the symbol.
    pub(super) fn is_shared(&self, symbol: Symbol) -> bool {
        self.0.get(&symbol).is_some_and(|(first, last)| first < last)
    }

    /// Whether the symbol is on both sides of the cut after this part.
    pub(super) fn crosses(&self, symbol: Symbol, part: usize) -> bool {
        self.0.get(&symbol).is_some_and(|&(first, last)| (first..last).contains(&part))
    }
}
