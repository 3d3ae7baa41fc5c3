//! What a Boolean assignment asks of the reals: conditions on expressions without choices.
//!
//! Only the comparisons that the formulas need for their truth become conditions. All that is not real keeps the
//! value that the search has for it.

use icpsat_num::{Elementary, Op, RBig, Real, Sort, Value};
use icpsat_term::{IdVec, Model, Term, TermMap, TermSet, Terms, id};

use crate::encode::Encoder;

id!(pub(super) NodeId);
id!(
    /// A real variable.
    pub(super) Input
);

pub(super) enum Node {
    Constant(Real, f64),
    Input(Input),
    Add([NodeId; 2]),
    Mul([NodeId; 2]),
    Div([NodeId; 2]),
    Pow(u16, NodeId),
    Apply(Elementary, NodeId),
}

impl Node {
    pub(super) fn operands(&self) -> &[NodeId] {
        match self {
            Self::Constant(..) | Self::Input(_) => &[],
            Self::Add(pair) | Self::Mul(pair) | Self::Div(pair) => pair,
            Self::Pow(_, operand) | Self::Apply(_, operand) => std::slice::from_ref(operand),
        }
    }
}

/// How an expression must compare with zero.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Zero,
    NotZero,
    AtMostZero,
    Negative,
}

pub(super) struct Condition {
    pub(super) demand: Demand,
    /// The expression's nodes, operands first.
    pub(super) nodes: Vec<NodeId>,
}

#[derive(Default)]
pub(super) struct Tape {
    /// Operands first.
    pub(super) nodes: IdVec<NodeId, Node>,
    pub(super) inputs: IdVec<Input, Term>,
    pub(super) conditions: Vec<Condition>,
    /// The terms that were looked at.
    pub(super) relevant: TermSet,
}

impl Tape {
    /// The search has the values of `model` for the variables, and of `leaves` for the leaves of sums.
    pub(super) fn new(
        terms: &Terms,
        encoder: &Encoder,
        formulas: &[Term],
        model: &Model,
        leaves: &TermMap<Value>,
    ) -> Self {
        let mut tape = Self { relevant: relevant(terms, encoder, formulas), ..Self::default() };
        let mut order = Vec::from_iter(tape.relevant.iter().copied());
        order.sort_unstable();
        let (mut nodes, minus_one) = (TermMap::<NodeId>::new(), tape.constant(RBig::NEG_ONE.into()));
        for term in order {
            let operand = |position: usize| nodes[&terms.operands(term)[position]];
            let mut require = |demand, a: NodeId, b: NodeId| {
                let negative = tape.nodes.push(Node::Mul([b, minus_one]));
                let difference = tape.nodes.push(Node::Add([a, negative]));
                tape.conditions.push(Condition { demand, nodes: tape.cone(difference) });
            };
            let node = match terms.application(term) {
                Some((op @ (Op::Eq | Op::NumLe), &[a, _])) if terms.sort(a).is_number() => {
                    match (op, encoder.is_true(term)) {
                        (Op::Eq, true) => require(Demand::Zero, operand(0), operand(1)),
                        (Op::Eq, false) => require(Demand::NotZero, operand(0), operand(1)),
                        (_, true) => require(Demand::AtMostZero, operand(0), operand(1)),
                        (_, false) => require(Demand::Negative, operand(1), operand(0)),
                    }
                    continue;
                }
                _ if !terms.sort(term).is_number() => continue,
                Some((Op::ToReal, _)) => operand(0),
                Some((Op::Ite, &[condition, ..])) => operand(if encoder.is_true(condition) { 1 } else { 2 }),
                Some((Op::NumAdd, _)) => tape.nodes.push(Node::Add([operand(0), operand(1)])),
                Some((Op::NumMul, _)) => tape.nodes.push(Node::Mul([operand(0), operand(1)])),
                Some((Op::RealDiv, _)) => tape.nodes.push(Node::Div([operand(0), operand(1)])),
                Some((Op::NumPow(exponent), _)) => tape.nodes.push(Node::Pow(exponent, operand(0))),
                Some((Op::Elementary(function), _)) => tape.nodes.push(Node::Apply(function, operand(0))),
                Some((Op::Floor, _)) => {
                    let floor = leaves[&term].to_ratio().expect("an integer");
                    let [floor, ceiling] =
                        [floor.clone(), floor + RBig::ONE].map(|it| tape.constant(it.into()));
                    let negative = tape.nodes.push(Node::Mul([ceiling, minus_one]));
                    let excess = tape.nodes.push(Node::Add([operand(0), negative]));
                    let negative = tape.nodes.push(Node::Mul([operand(0), minus_one]));
                    let lack = tape.nodes.push(Node::Add([floor, negative]));
                    for (demand, node) in [(Demand::Negative, excess), (Demand::AtMostZero, lack)] {
                        tape.conditions.push(Condition { demand, nodes: tape.cone(node) });
                    }
                    floor
                }
                None if terms.is_variable(term) && terms.sort(term) == Sort::Real => {
                    tape.nodes.push(Node::Input(tape.inputs.push(term)))
                }
                _ => {
                    let value = Value::to_real(&model.value(terms, term));
                    tape.constant(value.unwrap_or_else(|| RBig::ZERO.into()))
                }
            };
            nodes.insert(term, node);
        }
        tape
    }

    fn constant(&mut self, value: Real) -> NodeId {
        let nearby = value.enclosure().middle();
        self.nodes.push(Node::Constant(value, nearby))
    }

    fn cone(&self, root: NodeId) -> Vec<NodeId> {
        let (mut open, mut cone) = (std::collections::BTreeSet::from([root]), Vec::new());
        while let Some(node) = open.pop_last() {
            open.extend(self.nodes[node].operands());
            cone.push(node);
        }
        cone.reverse();
        cone
    }

    /// The number of nodes in all conditions, each counted for each that has it.
    pub(super) fn size(&self) -> u64 {
        self.conditions.iter().map(|condition| condition.nodes.len() as u64).sum()
    }
}

/// The terms whose values on the trail make the formulas true.
fn relevant(terms: &Terms, encoder: &Encoder, formulas: &[Term]) -> TermSet {
    let mut seen = TermSet::new();
    // Asserted connectives may have no literal, so each formula comes with the truth that it has.
    let mut stack = Vec::from_iter(formulas.iter().map(|&formula| (formula, true)));
    while let Some((term, truth)) = stack.pop() {
        let Some((op, operands)) = seen.insert(term).then(|| terms.application(term)).flatten() else {
            continue;
        };
        let with_truth = |&operand: &Term| (operand, encoder.is_true(operand));
        match (op, operands) {
            (Op::Not, &[inner]) => stack.push((inner, !truth)),
            (Op::And | Op::Or, _) if truth == (op == Op::Or) => {
                let causes = operands.iter().filter(|&&operand| encoder.is_true(operand) == truth);
                stack.extend(
                    causes
                        .min_by_key(|&cause| !seen.contains(cause) && !terms.is_variable(*cause))
                        .map(with_truth),
                );
            }
            (Op::Ite, &[condition, then, otherwise]) => {
                stack.extend(
                    [condition, if encoder.is_true(condition) { then } else { otherwise }]
                        .iter()
                        .map(with_truth),
                );
            }
            _ => stack.extend(operands.iter().map(with_truth)),
        }
    }
    seen
}
