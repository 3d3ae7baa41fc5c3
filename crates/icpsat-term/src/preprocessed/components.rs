//! Independent parts of a conjunction: no two share a variable or a function.

use std::collections::BTreeMap;

use crate::classes::Classes;
use crate::{Function, Kind, Model, Term, Terms};

/// Assertions that can be solved apart from all others.
#[derive(Clone, Debug, Default)]
pub struct Component {
    /// The conjuncts.
    pub assertions: Vec<Term>,
    functions: Vec<Function>,
    size: usize,
}

impl Component {
    /// Adds a model of this component to a model of others.
    pub fn merge(&self, part: Model, whole: &mut Model) {
        for &function in &self.functions {
            for (arguments, result) in part.functions.table(function) {
                whole.functions.set(function, arguments.to_vec(), result.clone());
            }
        }
        whole.variables.extend(part.variables);
    }
}

/// The components, the smallest first.
pub(super) fn split(terms: &Terms, assertions: &[Term]) -> Vec<Component> {
    let cone = terms.cone(assertions);
    let mut classes = Classes::default();
    let mut first_calls = BTreeMap::new();
    for &term in &cone {
        if let Kind::Call(function) = terms.kind(term) {
            classes.unite(term, *first_calls.entry(function).or_insert(term));
        }
        for &operand in terms.operands(term).iter().filter(|&&operand| terms.value(operand).is_none()) {
            classes.unite(term, operand);
        }
    }
    let mut components = BTreeMap::<Term, Component>::new();
    for &assertion in assertions {
        components.entry(classes.find(assertion)).or_default().assertions.push(assertion);
    }
    for (function, call) in first_calls {
        components.entry(classes.find(call)).or_default().functions.push(function);
    }
    for term in cone {
        components.entry(classes.find(term)).and_modify(|component| component.size += 1);
    }
    let mut components: Vec<Component> = components.into_values().collect();
    components.sort_by_key(|component| component.size);
    components
}
