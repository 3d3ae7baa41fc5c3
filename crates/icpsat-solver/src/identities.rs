//! Lemmas that two forms of a polynomial are equal.
//!
//! Multiplied out, a polynomial shares its monomials with others, and the simplex method can cancel them.
//! Factored, it has each variable less often, and its bounds are tighter. The product of a comparison with a
//! variable or with another comparison has a sign that bounds can see, and passes it on to its monomials.

use std::collections::{BTreeMap, BTreeSet};

use icpsat_num::{Op, RBig};
use icpsat_term::{Expansion, Linear, Monomial, Term, TermMap, Terms};

/// The most comparisons of one query that get lemmas.
const MAX_COMPARISONS: usize = 150;
/// The most products that get lemmas.
const MAX_PRODUCTS: usize = 48;

/// Valid equations about the comparisons among some terms, the youngest first.
pub(crate) fn lemmas(terms: &mut Terms, cone: &[Term]) -> Vec<Term> {
    let (mut known, mut equations) = (TermMap::new(), Vec::new());
    // Each comparison as a term that it compares with zero, and that term's polynomial.
    let mut differences = BTreeMap::<Expansion, Term>::new();
    for &term in cone.iter().rev() {
        let Some((Op::NumLe | Op::Eq, &[a, b])) = terms.application(term) else { continue };
        if !terms.sort(a).is_number() || differences.len() == MAX_COMPARISONS {
            continue;
        }
        let [form, limit] =
            if terms.value(a).is_some() { [b, a] } else { [a, b] }.map(|it| terms.to_real(it));
        let Some(polynomial) = Expansion::of(terms, form, &mut known) else { continue };
        if polynomial.degree() > 1 {
            equations.extend([[form, polynomial.term(terms)], [form, factored(terms, polynomial)]]);
        }
        let negative = terms.negative(limit);
        let difference = terms.rewrite(Op::NumAdd, &[form, negative]);
        let is_sum = |it: &Expansion| it.0.keys().filter(|monomial| !monomial.is_empty()).count() > 1;
        differences
            .extend(Expansion::of(terms, difference, &mut known).filter(is_sum).map(|it| (it, difference)));
    }
    equations.extend(products(terms, &differences));
    // A checker must be able to multiply both sides out, and what is linear needs no lemma.
    equations.retain(|&[a, b]| {
        Linear::difference(terms, a, b) != Linear::default()
            && [a, b].iter().all(|&side| Expansion::of(terms, side, &mut known).is_some())
    });
    equations.sort_unstable();
    equations.dedup();
    equations.into_iter().map(|sides| terms.apply(Op::Eq, &sides)).collect()
}

/// The products that have a monomial of the comparisons, and at most one other.
fn products(terms: &mut Terms, differences: &BTreeMap<Expansion, Term>) -> Vec<[Term; 2]> {
    let monomials =
        BTreeSet::from_iter(differences.keys().flat_map(|it| it.0.keys()).filter(|it| it.len() > 1));
    let leaves = BTreeSet::from_iter(monomials.iter().copied().flatten().copied());
    let leaves = leaves
        .into_iter()
        .take(MAX_COMPARISONS)
        .map(|leaf| (Expansion::default().plus(vec![leaf], RBig::ONE), terms.to_real(leaf)));
    let linear = differences
        .iter()
        .filter(|(it, _)| it.degree() == 1 && !monomials.is_empty())
        .map(|(it, &term)| (it.clone(), term));
    let factors = Vec::from_iter(leaves.chain(linear));
    let mut products = Vec::new();
    for (polynomial, &term) in differences {
        for (other, factor) in factors
            .iter()
            .filter(|(other, _)| polynomial.degree() > 1 || other.0.len() == 1 || other <= polynomial)
        {
            let Some(product) = polynomial.times(other) else { continue };
            let (old, new): (Vec<&Monomial>, _) =
                product.0.keys().filter(|it| it.len() > 1).partition(|it| monomials.contains(it));
            products.extend((!old.is_empty() && new.len() <= 1).then_some((
                new.len(),
                [term, *factor],
                product,
            )));
        }
    }
    products.sort_by_key(|(new, ..)| *new);
    let sides = |(_, factors, product): (_, [Term; 2], Expansion)| {
        [terms.rewrite(Op::NumMul, &factors), product.term(terms)]
    };
    products.into_iter().take(MAX_PRODUCTS).map(sides).collect()
}

/// Horner's form, with the leaf that most monomials have drawn out first. It nests no deeper than the degree.
fn factored(terms: &mut Terms, mut rest: Expansion) -> Term {
    let mut summands = Vec::new();
    loop {
        let mut counts = BTreeMap::<Term, usize>::new();
        for leaf in rest.0.keys().flat_map(|monomial| monomial.chunk_by(Term::eq)) {
            *counts.entry(leaf[0]).or_default() += 1;
        }
        let Some((leaf, 2..)) = counts.into_iter().max_by_key(|&(_, count)| count) else { break };
        let (with, without): (BTreeMap<_, _>, _) =
            rest.0.into_iter().partition(|(monomial, _)| monomial.contains(&leaf));
        let divided = with.into_iter().map(|(mut monomial, coefficient): (Monomial, _)| {
            monomial.remove(monomial.partition_point(|&it| it < leaf));
            (monomial, coefficient)
        });
        let factors = [terms.to_real(leaf), factored(terms, Expansion(divided.collect()))];
        summands.push(terms.rewrite(Op::NumMul, &factors));
        rest = Expansion(without);
    }
    summands.into_iter().fold(rest.term(terms), |sum, summand| terms.rewrite(Op::NumAdd, &[sum, summand]))
}
