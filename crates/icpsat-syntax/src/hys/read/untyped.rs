//! Expressions that take their type from their use.
//!
//! Arithmetic on literals, formulas and classic variables is kept as a graph until it meets a use, which reads
//! it in a `cl_` type, as a formula, exactly, or as a classic number. Each node is read at most once in each
//! way, so shared definitions stay shared.

use hashbrown::{HashMap, HashSet};
use icpsat_num::{Elementary, Op};
use icpsat_term::{IdVec, Term, TermMap, Terms, id};

use super::Result;
use crate::Diagnostic;
use crate::hys::ast::{Arithmetic, Place};
use crate::hys::classic::Classic;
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
    /// An `int` or a `float`.
    Variable(Term),
    Function(Elementary, Pending),
    /// An operation with a single operand has it twice.
    Arithmetic(Arithmetic, [Pending; 2]),
    Ite(Term, [Pending; 2]),
    Primed(Pending),
}

impl Shape<'_> {
    fn operands(&self) -> &[Pending] {
        match self {
            Self::Literal(_) | Self::Formula(_) | Self::Variable(_) => &[],
            Self::Arithmetic(_, operands) | Self::Ite(_, operands) => operands,
            Self::Primed(operand) | Self::Function(_, operand) => std::slice::from_ref(operand),
        }
    }
}

struct Node<'s> {
    shape: Shape<'s>,
    place: Place,
    passes_as_formula: bool,
    /// Whether it has a classic variable or a function of reals.
    is_classic: bool,
}

#[derive(Default)]
pub(super) struct Untyped<'s> {
    nodes: IdVec<Pending, Node<'s>>,
    typed: HashMap<(Pending, Type), Term>,
    exact: HashMap<Pending, Exact>,
    classic: HashMap<Pending, Classic>,
    /// Models repeat a few literals very often, and rounding one is slow.
    literals: HashMap<(Literal<'s>, Type), Term>,
}

impl<'s> Untyped<'s> {
    pub(super) fn push(&mut self, shape: Shape<'s>, place: Place) -> Pending {
        let passes_as_formula = match shape {
            Shape::Literal(literal) => literal.truth().is_some(),
            Shape::Arithmetic(..) | Shape::Variable(_) | Shape::Function(..) => false,
            _ => shape.operands().iter().all(|&operand| self.passes_as_formula(operand)),
        };
        let is_classic = matches!(shape, Shape::Variable(_) | Shape::Function(..))
            || shape.operands().iter().any(|&operand| self.is_classic(operand));
        self.nodes.push(Node { shape, place, passes_as_formula, is_classic })
    }

    /// Whether it can only be read as a classic number.
    pub(super) fn is_classic(&self, pending: Pending) -> bool {
        self.nodes[pending].is_classic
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
                Shape::Variable(_) | Shape::Function(..) => {
                    return Err(place.error(format!(
                        "expected a {wanted}, but this is a classic number, and the two do not mix"
                    )));
                }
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

    /// An expression that is not classic as a mathematical number, which needs only vectors.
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
                Shape::Variable(_) | Shape::Function(..) => unreachable!("the expression is not classic"),
                Shape::Primed(operand) => Ok(known[&operand].map(|term| terms.substitute(term, primed))),
            };
            self.exact.insert(pending, number.map_err(|refusal| place.error(refusal.message()))?);
        }
        Ok(self.exact[&root].clone())
    }

    /// The expression as an integer or a real.
    pub(super) fn classic(
        &mut self,
        terms: &mut Terms,
        primed: &mut TermMap<Term>,
        root: Pending,
    ) -> Result<Classic> {
        for pending in self.cone_until(root, |pending| self.classic.contains_key(&pending)) {
            let Node { shape, place, .. } = self.nodes[pending];
            let known = &self.classic;
            let number = match shape {
                Shape::Literal(literal) => {
                    literal.exact().ok_or(Refusal::TooLarge).map(|it| Classic::constant(terms, it))
                }
                Shape::Formula(formula) => Ok(Classic::count(terms, formula)),
                Shape::Variable(variable) => Ok(Classic::total(variable)),
                Shape::Function(function, a) => Ok(known[&a].apply(terms, function)),
                Shape::Arithmetic(what, [a, b]) => Classic::calculate(terms, what, known[&a], known[&b]),
                Shape::Ite(condition, [a, b]) => Ok(Classic::select(terms, condition, known[&a], known[&b])),
                Shape::Primed(a) => {
                    let [term, defined] =
                        [known[&a].term, known[&a].defined].map(|it| terms.substitute(it, primed));
                    Ok(Classic { term, defined })
                }
            };
            self.classic.insert(pending, number.map_err(|refusal| place.error(refusal.message()))?);
        }
        Ok(self.classic[&root])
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
