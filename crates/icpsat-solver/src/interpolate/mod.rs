//! Craig interpolants by McMillan's rules.
//!
//! A variable is shared if a leaf above the cut has it; all bounds on it then are. A leaf below the cut
//! gives its shared literals, a leaf above gives true, and resolution gives `and` on a shared variable
//! and `or` on any other. A variable stands for a term of each partition whose leaves have it, so one
//! that reaches the interpolant is over the common symbols.
//!
//! [`interpolate`] starts from these, and spends further searches on making them small.

mod cover;
mod cut;
mod diagram;
mod farkas;
mod limits;
mod nnf;
mod oracle;
mod sequence;
mod shape;
mod strengthen;
mod symbols;
mod vocabulary;
mod work;

use icpsat_term::{IdVec, Term, TermMap, Terms};

use self::nnf::{Formulas, Junction, Node};
pub use self::sequence::{Request, Strength, interpolate};
use crate::encode::Encoder;
use crate::lit::{Lit, Side, Var};
use crate::proof::{Partition, Proof, Step, StepId};
use crate::simplex::Farkas;

/// A formula that the partitions below `cut` imply, and that contradicts the others.
pub(crate) fn interpolant(terms: &mut Terms, encoder: &mut Encoder, proof: &Proof, cut: Partition) -> Term {
    encoder.engine.statistics.interpolants += 1;
    let mut formulas = Formulas::default();
    let mut named = TermMap::from([(Term::TRUE, Node::TRUE), (Term::FALSE, Node::Lit(Lit::FALSE))]);
    let root = apply_rules(proof, cut, &mut formulas, |farkas| {
        let sum = farkas::partial_sum(terms, encoder, farkas, cut);
        *named.entry(sum).or_insert_with(|| Node::Lit(encoder.stand_in(sum)))
    });
    let root = diagram::compact(&mut formulas, root);
    formulas.term(root, terms, |terms, lit| encoder.formula(terms, lit))
}

fn apply_rules(
    proof: &Proof,
    cut: Partition,
    formulas: &mut Formulas,
    mut partial_sum: impl FnMut(&Farkas) -> Node,
) -> Node {
    let mut is_shared = IdVec::<Var, bool>::default();
    for (id, step) in proof.steps.entries() {
        if let Some(farkas) = proof.sums.get(&id) {
            farkas
                .iter()
                .for_each(|(limit, _)| *is_shared.grow_to(limit.lit.var()) |= limit.partition >= cut);
        } else if let Step::Leaf(partition, lits) = step {
            lits.iter().for_each(|lit| *is_shared.grow_to(lit.var()) |= *partition >= cut);
        }
    }

    let mut partial = IdVec::<StepId, Node>::default();
    for (id, step) in proof.steps.entries() {
        let node = match step {
            Step::Leaf(_, lits) if proof.sums.contains_key(&id) => {
                let farkas = &proof.sums[&id];
                let is_below = |lit: Lit| {
                    farkas.iter().any(|(limit, _)| limit.partition < cut && limit.lit.side() == !lit.side())
                };
                let shared = lits
                    .iter()
                    .filter(|&&lit| is_shared[lit.var()] && is_below(lit))
                    .map(|&lit| Node::Lit(lit));
                formulas.join(Junction::Or, shared.chain([partial_sum(farkas)]))
            }
            Step::Leaf(partition, _) if *partition >= cut => Node::TRUE,
            Step::Leaf(_, lits) => {
                let shared = lits.iter().filter(|lit| is_shared[lit.var()]).map(|&lit| Node::Lit(lit));
                formulas.join(Junction::Or, shared)
            }
            Step::Resolution(first, links) => {
                let junction = |&(side, _): &(Side, StepId)| {
                    if is_shared[side.var()] { Junction::And } else { Junction::Or }
                };
                links.chunk_by(|a, b| junction(a) == junction(b)).fold(partial[*first], |so_far, run| {
                    formulas
                        .join(junction(&run[0]), run.iter().map(|&(_, step)| partial[step]).chain([so_far]))
                })
            }
        };
        partial.push(node);
    }
    *partial.last().expect("a proof has a step")
}
