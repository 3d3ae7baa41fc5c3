//! Guessing an interpolant as a disjunction of cubes.
//!
//! Each cube describes one model of the inner side, and is then widened for as long as the outer side
//! contradicts it. The cubes are an interpolant once the inner side has no model outside them.

use icpsat_num::{Interval, Op};
use icpsat_term::{Model, Term, TermMap};

use super::limits::Gap;
use super::oracle::{Oracle, Reply};
use super::shape::size;
use super::vocabulary::Vocabulary;
use super::work::Work;
use crate::Bound;

/// A cover is given up at this many times the size that it must beat. Later cubes can replace earlier ones.
const SLACK: usize = 2;

#[derive(Clone, Copy)]
enum Literal {
    Fact(Term),
    Bound(Bound),
}

impl Literal {
    fn formula(self, work: &mut Work) -> Term {
        match self {
            Self::Fact(formula) => formula,
            Self::Bound(bound) => bound_formula(work, bound),
        }
    }
}

pub(super) fn bound_formula(work: &mut Work, bound: Bound) -> Term {
    let formula = bound.formula(work.terms);
    work.simplify(formula)
}

type Cube = Vec<Literal>;

pub(super) struct Cover<'a> {
    pub(super) inner: &'a mut Oracle,
    pub(super) outer: &'a mut Oracle,
    pub(super) vocabulary: &'a Vocabulary,
    /// The lists of the vocabulary. A cube draws on one only if those before it do not suffice.
    pub(super) order: &'a [&'a [Term]],
}

impl Cover<'_> {
    /// A formula that the inner side implies and the outer one contradicts, unless it gets far above `most`.
    pub(super) fn find(&mut self, work: &mut Work, most: usize) -> Option<Term> {
        let (mut cubes, mut denials) = (TermMap::new(), Vec::new());
        let needed = loop {
            match self.inner.ask(work, &denials) {
                Reply::Refuted(needed) => break needed,
                Reply::Model(model) if size(work.terms, &denials) / SLACK <= most => {
                    let cube = self.generalize(work, &model)?;
                    denials.push(denial(work, &cube));
                    cubes.insert(denials[denials.len() - 1], cube);
                }
                Reply::Model(_) | Reply::Open => return None,
            }
        };
        let mut denials = self.inner.minimize(work, needed);
        for (index, cube) in Vec::from_iter(denials.iter().map(|it| &cubes[it])).into_iter().enumerate() {
            self.round(work, cube.clone(), &mut denials, index);
        }
        let outside = work.all(&denials);
        Some(work.not(outside))
    }

    /// A cube that holds in the model and that the outer side contradicts.
    fn generalize(&mut self, work: &mut Work, model: &Model) -> Option<Cube> {
        let (mut literals, mut formulas) = (TermMap::new(), Vec::new());
        let mut lists = self.order.iter();
        let core = loop {
            if let Reply::Refuted(core) = self.outer.ask(work, &formulas) {
                break core;
            }
            for literal in self.describe(work, model, lists.next()?) {
                formulas.push(literal.formula(work));
                literals.insert(formulas[formulas.len() - 1], literal);
            }
        };
        let mut formulas = self.outer.minimize(work, core);
        let mut cube = Vec::from_iter(formulas.iter().map(|formula| literals[formula]));
        for (index, literal) in cube.iter_mut().enumerate() {
            if let Literal::Bound(bound) = literal {
                let wider = Gap::beyond(*bound, true).furthest(work, |work, wider| {
                    formulas[index] = bound_formula(work, wider);
                    self.outer.ask(work, &formulas)
                });
                *bound = wider.unwrap_or(*bound);
                formulas[index] = literal.formula(work);
            }
        }
        Some(cube)
    }

    /// The literals that fix the terms to their values in the model, as far as constants can.
    fn describe(&self, work: &mut Work, model: &Model, list: &[Term]) -> Cube {
        let (values, mut cube) = (model.values(work.terms, list), Cube::new());
        work.visit(values.len());
        for &term in list.iter().filter(|&term| values[term].is_plain()) {
            if let Some(scale) = self.vocabulary.scale(work.terms, term) {
                let point = Interval::point(scale.rank(&values[&term]));
                cube.extend(Bound::around(term, scale, point).map(Literal::Bound));
            } else {
                let value = work.terms.constant(values[&term].clone());
                cube.push(Literal::Fact(work.terms.rewrite(Op::Eq, &[term, value])));
            }
        }
        cube
    }

    /// Narrows the bounds of one cube to round limits, where the inner side stays covered.
    fn round(&mut self, work: &mut Work, mut cube: Cube, denials: &mut [Term], index: usize) {
        for position in 0..cube.len() {
            if let Literal::Bound(bound) = cube[position] {
                let rounder = Gap::beyond(bound, false).rounder(work, |work, narrower| {
                    cube[position] = Literal::Bound(narrower);
                    denials[index] = denial(work, &cube);
                    self.inner.ask(work, denials)
                });
                cube[position] = Literal::Bound(rounder.unwrap_or(bound));
                denials[index] = denial(work, &cube);
            }
        }
    }
}

/// That the cube does not hold. Neighbouring bounds that leave one value become an equation.
fn denial(work: &mut Work, mut cube: &[Literal]) -> Term {
    let mut conjuncts = Vec::new();
    loop {
        let (conjunct, rest) = match cube {
            [] => break,
            [Literal::Bound(low), Literal::Bound(high), rest @ ..]
                if high.at_most && *high == !Bound { limit: low.limit.next(), ..*low } =>
            {
                let value = work.terms.constant(high.scale.value(high.limit));
                (work.terms.rewrite(Op::Eq, &[high.term, value]), rest)
            }
            [literal, rest @ ..] => (literal.formula(work), rest),
        };
        conjuncts.push(conjunct);
        cube = rest;
    }
    let inside = work.all(&conjuncts);
    work.not(inside)
}
