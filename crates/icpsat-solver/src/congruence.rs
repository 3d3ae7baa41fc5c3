//! Uninterpreted functions, by lemmas on demand.
//!
//! The search takes each call for a free variable. A candidate model in which two calls have equal
//! arguments and different results is answered with the one lemma that forbids it.

use hashbrown::HashMap;
use icpsat_num::{Op, Value};
use icpsat_term::{Kind, Model, Term, Terms};

/// The model that these values of variables and calls describe, or the pairs of calls that clash.
///
/// The values of the calls' arguments come from `value_of`.
pub(crate) fn assemble(
    terms: &Terms,
    inputs: impl Iterator<Item = Term>,
    value_of: impl Fn(Term) -> Value,
) -> Result<Model, Vec<(Term, Term)>> {
    let mut model = Model::default();
    let mut first_calls = HashMap::new();
    let mut clashes = Vec::new();
    for input in inputs {
        let value = value_of(input);
        let Kind::Call(function) = terms.kind(input) else {
            model.variables.insert(input, value);
            continue;
        };
        let arguments: Vec<Value> =
            terms.operands(input).iter().map(|&argument| value_of(argument)).collect();
        let first = *first_calls.entry((function, arguments.clone())).or_insert(input);
        if value_of(first) == value {
            model.functions.set(function, arguments, value);
        } else {
            clashes.push((first, input));
        }
    }
    if clashes.is_empty() { Ok(model) } else { Err(clashes) }
}

/// Equal arguments give equal results.
pub(crate) fn lemma(terms: &mut Terms, (a, b): (Term, Term)) -> Term {
    let pairs: Vec<[Term; 2]> =
        terms.operands(a).iter().zip(terms.operands(b)).map(|(&x, &y)| [x, y]).collect();
    let mut violation: Vec<Term> = pairs.iter().map(|pair| terms.rewrite(Op::Eq, pair)).collect();
    violation.push(terms.differ(a, b));
    let violation = terms.all(&violation);
    terms.not(violation)
}
