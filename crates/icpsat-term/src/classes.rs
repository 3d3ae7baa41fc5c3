//! Disjoint sets of terms. A term without a parent stands for its set, and is the oldest in it.

use crate::{Term, TermMap};

/// A partition of terms, in which each starts alone.
#[derive(Default)]
pub struct Classes {
    parents: TermMap<Term>,
}

impl Classes {
    /// The term that stands for the set of this one.
    pub fn find(&mut self, mut term: Term) -> Term {
        while let Some(&parent) = self.parents.get(&term) {
            let Some(&grandparent) = self.parents.get(&parent) else { return parent };
            self.parents.insert(term, grandparent);
            term = grandparent;
        }
        term
    }

    /// Joins the sets of two terms.
    pub fn unite(&mut self, a: Term, b: Term) {
        let (a, b) = (self.find(a), self.find(b));
        if a != b {
            self.parents.insert(a.max(b), a.min(b));
        }
    }
}
