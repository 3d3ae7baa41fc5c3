//! Uninterpreted functions, by lemmas on demand.
//!
//! Each call becomes a free variable before the search sees it. A candidate model in which two calls have
//! equal arguments and different results is answered with the one lemma that forbids it.

use hashbrown::HashMap;
use icpsat_num::{Op, Value};
use icpsat_term::{Function, Kind, Model, Term, TermMap, Terms};

/// A call and the variable that stands for it.
struct Call {
    term: Term,
    function: Function,
    /// The arguments, themselves without calls.
    arguments: Vec<Term>,
    result: Term,
}

#[derive(Default)]
pub(crate) struct Theories {
    images: TermMap<Term>,
    calls: Vec<Call>,
}

impl Theories {
    /// The term with a variable for each call.
    pub(crate) fn lower(&mut self, terms: &mut Terms, root: Term) -> Term {
        if !terms.has_functions() {
            return root;
        }
        for term in terms.cone_until(&[root], |term| self.images.contains_key(&term)) {
            let arguments: Vec<Term> =
                terms.operands(term).iter().map(|operand| self.images[operand]).collect();
            let image = match terms.kind(term) {
                Kind::Constant(_) | Kind::Variable(_) => term,
                Kind::Op(op) => terms.apply(op, &arguments),
                Kind::Call(function) => {
                    let result = terms.variable("", terms.sort(term));
                    self.calls.push(Call { term, function, arguments, result });
                    result
                }
            };
            self.images.insert(term, image);
        }
        self.images[&root]
    }

    /// The inverse of [`Self::lower`].
    pub(crate) fn raise(&self, terms: &mut Terms, root: Term) -> Term {
        terms.substitute(root, &mut self.calls.iter().map(|call| (call.result, call.term)).collect())
    }

    /// Makes a model of lowered formulas one of the originals, or fails with lemmas that it violates.
    pub(crate) fn complete(&self, terms: &mut Terms, model: &mut Model) -> Result<(), Vec<Term>> {
        let roots: Vec<Term> =
            self.calls.iter().flat_map(|call| call.arguments.iter().chain([&call.result])).copied().collect();
        let values = model.values(terms, &roots);
        let mut first_calls = HashMap::new();
        let mut lemmas = Vec::new();
        for call in &self.calls {
            let arguments: Vec<Value> =
                call.arguments.iter().map(|argument| values[argument].clone()).collect();
            let first = *first_calls.entry((call.function, arguments.clone())).or_insert(call);
            if values[&first.result] == values[&call.result] {
                model.functions.set(call.function, arguments, values[&call.result].clone());
            } else {
                lemmas.push(congruence(terms, first, call));
            }
        }
        if lemmas.is_empty() { Ok(()) } else { Err(lemmas) }
    }
}

/// Equal arguments give equal results.
fn congruence(terms: &mut Terms, a: &Call, b: &Call) -> Term {
    let mut violation: Vec<Term> =
        a.arguments.iter().zip(&b.arguments).map(|(&x, &y)| terms.rewrite(Op::Eq, &[x, y])).collect();
    violation.push(terms.differ(a.result, b.result));
    let violation = terms.all(&violation);
    terms.not(violation)
}
