//! Expressions that take their type from their use.
//!
//! Arithmetic on literals and formulas is kept as a graph until it meets a use, which reads it in a
//! `cl_` type, as a formula, or exactly. Each node is read at most once in each way, so shared
//! definitions stay shared.

use hashbrown::{HashMap, HashSet};
use icpsat_num::Op;
use icpsat_term::{IdVec, Term, TermMap, Terms, id};

use super::Result;
use crate::Diagnostic;
use crate::hys::ast::{Arithmetic, Place};
use crate::hys::exact::{Exact, Refusal};
use crate::hys::number::Literal;
use crate::hys::operation::Operation;
use crate::hys::types::Type;

id!(
    /// An expression without a type. It is younger than its operands.
    pub(super) Pending
);

#[derive(Clone, Copy)]
pub(super) enum Shape<'s> {
    Literal(Literal<'s>),
    Formula(Term),
    /// An operation with a single operand has it twice.
    Arithmetic(Arithmetic, [Pending; 2]),
    Ite(Term, [Pending; 2]),
    Primed(Pending),
}

impl Shape<'_> {
    fn operands(&self) -> &[Pending] {
        match self {
            Self::Literal(_) | Self::Formula(_) => &[],
            Self::Arithmetic(_, operands) | Self::Ite(_, operands) => operands,
            Self::Primed(operand) => std::slice::from_ref(operand),
        }
    }
}

struct Node<'s> {
    shape: Shape<'s>,
    place: Place,
    passes_as_formula: bool,
}

#[derive(Default)]
pub(super) struct Untyped<'s> {
    nodes: IdVec<Pending, Node<'s>>,
    typed: HashMap<(Pending, Type), Term>,
    exact: HashMap<Pending, Exact>,
    /// Models repeat a few literals very often, and rounding one is slow.
    literals: HashMap<(Literal<'s>, Type), Term>,
}

impl<'s> Untyped<'s> {
    pub(super) fn push(&mut self, shape: Shape<'s>, place: Place) -> Pending {
        let passes_as_formula = match shape {
            Shape::Literal(literal) => literal.truth().is_some(),
            Shape::Arithmetic(..) => false,
            _ => shape.operands().iter().all(|&operand| self.passes_as_formula(operand)),
        };
        self.nodes.push(Node { shape, place, passes_as_formula })
    }

    /// Whether it only chooses among formulas and the literals `0` and `1`.
    pub(super) fn passes_as_formula(&self, pending: Pending) -> bool {
        self.nodes[pending].passes_as_formula
    }

    /// The expression in a type: a `cl_` type, or `boole` if it passes as a formula.
    pub(super) fn typed(
        &mut self,
        terms: &mut Terms,
        primed: &mut TermMap<Term>,
        root: Pending,
        wanted: Type,
    ) -> Result<Term> {
        if let Node { shape: Shape::Literal(literal), place, .. } = self.nodes[root] {
            return self.literal(terms, literal, place, wanted);
        }
        for pending in self.cone_until(root, |pending| self.typed.contains_key(&(pending, wanted))) {
            let Node { shape, place, .. } = self.nodes[pending];
            let typed = |operand| self.typed[&(operand, wanted)];
            let term = match shape {
                Shape::Literal(literal) => self.literal(terms, literal, place, wanted)?,
                Shape::Formula(formula) if wanted == Type::Boole => formula,
                Shape::Formula(_) => return Err(mismatch(place, wanted, Type::Boole)),
                Shape::Arithmetic(arithmetic, operands) => {
                    let operation = Operation::Arithmetic(arithmetic);
                    let operands = &operands.map(typed)[..operation.arity()];
                    operation.apply(terms, wanted, operands).map_err(|message| place.error(message))?
                }
                Shape::Ite(condition, [a, b]) => terms.apply(Op::Ite, &[condition, typed(a), typed(b)]),
                Shape::Primed(operand) => terms.substitute(typed(operand), primed),
            };
            self.typed.insert((pending, wanted), term);
        }
        Ok(self.typed[&(root, wanted)])
    }

    /// The expression as a mathematical number.
    pub(super) fn exact(
        &mut self,
        terms: &mut Terms,
        primed: &mut TermMap<Term>,
        root: Pending,
    ) -> Result<Exact> {
        for pending in self.cone_until(root, |pending| self.exact.contains_key(&pending)) {
            let Node { shape, place, .. } = self.nodes[pending];
            let known = &self.exact;
            let number = match shape {
                Shape::Literal(literal) => literal.exact().ok_or(Refusal::TooLarge).and_then(Exact::constant),
                Shape::Formula(formula) => Ok(Exact::count(terms, formula)),
                Shape::Arithmetic(what, [a, b]) => Exact::calculate(terms, what, &known[&a], &known[&b]),
                Shape::Ite(condition, [a, b]) => Exact::select(terms, condition, &known[&a], &known[&b]),
                Shape::Primed(operand) => Ok(known[&operand].map(|term| terms.substitute(term, primed))),
            };
            self.exact.insert(pending, number.map_err(|refusal| place.error(refusal.message()))?);
        }
        Ok(self.exact[&root].clone())
    }

    fn literal(
        &mut self,
        terms: &mut Terms,
        literal: Literal<'s>,
        place: Place,
        wanted: Type,
    ) -> Result<Term> {
        if let Some(&known) = self.literals.get(&(literal, wanted)) {
            return Ok(known);
        }
        let value = literal.in_type(wanted).ok_or_else(|| {
            let (least, greatest) = wanted.signedness().range(wanted.sort().width());
            place.error(format!(
                "`{literal}` does not fit {wanted}: expected an integer from {least} to {greatest}"
            ))
        })?;
        Ok(*self.literals.entry((literal, wanted)).or_insert(terms.constant(value)))
    }

    /// The root and what lies under it, operands first, without entering what is `known`.
    fn cone_until(&self, root: Pending, known: impl Fn(Pending) -> bool) -> Vec<Pending> {
        let mut seen = HashSet::new();
        let mut stack = vec![root];
        let mut cone = Vec::new();
        while let Some(pending) = stack.pop() {
            if !known(pending) && seen.insert(pending) {
                cone.push(pending);
                stack.extend(self.nodes[pending].shape.operands());
            }
        }
        cone.sort_unstable();
        cone
    }
}

/// The error for a value of one type where another is needed.
pub(super) fn mismatch(place: Place, wanted: Type, found: Type) -> Diagnostic {
    place.error(match (wanted, found) {
        (Type::Boole, _) => format!("expected a formula, but this is a {found}"),
        (_, Type::Boole) => {
            format!("expected a {wanted}, but this is a formula: convert it with `{wanted}_cast`")
        }
        _ => format!("expected a {wanted}, but this is a {found}: convert it with `{wanted}_cast`"),
    })
}
