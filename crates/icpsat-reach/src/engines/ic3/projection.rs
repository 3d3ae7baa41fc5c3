//! Cubes over integers and reals, by model-based projection.
//!
//! A cube of values would take one step for each number. Instead the comparisons that make a step true in a
//! model are collected, and the inputs eliminated from them as the model suggests. The cube has the model's state,
//! and each of its states has some inputs that take the step.

use hashbrown::HashSet;
use icpsat_num::{Interval, Op, RBig, Rank, Scale, Signedness, Sort, Value};
use icpsat_solver::Bound;
use icpsat_term::{Kind, Linear, Model, Term, TermMap, TermSet, Terms};

use super::frames::Cube;

/// How a sum compares with zero, from the tightest to the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Sign {
    Zero,
    Negative,
    AtMostZero,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Comparison {
    sum: Linear,
    sign: Sign,
}

impl Comparison {
    /// What a bound on a number says.
    pub(super) fn of(terms: &Terms, bound: Bound) -> Option<Self> {
        let Bound { term, scale, limit, at_most } = Some(bound).filter(|bound| bound.scale.is_number())?;
        let ranks = if at_most { Interval::at_most(limit) } else { Interval::at_least(limit.next()) };
        let enclosure = scale.enclosure(ranks.meet(scale.range()));
        let (end, side) =
            if at_most { (enclosure.upper(), RBig::ONE) } else { (enclosure.lower(), RBig::NEG_ONE) };
        let mut sum = Linear::of(terms, [(term, side.clone())]);
        sum.constant -= RBig::try_from(end.value).ok()? * side;
        Some(Self { sum, sign: if end.is_open { Sign::Negative } else { Sign::AtMostZero } })
    }

    /// The comparison plus a multiple of another, which may be negative only for an equation.
    pub(super) fn plus(&self, terms: &Terms, factor: &RBig, other: &Self) -> Self {
        let multiples = other.sum.summands.iter().map(|(leaf, it)| (*leaf, it * factor));
        let constant = &self.sum.constant + &other.sum.constant * factor;
        let sum =
            Linear { constant, ..Linear::of(terms, multiples.chain(self.sum.summands.iter().cloned())) };
        Self { sum, sign: if other.sign == Sign::Zero { self.sign } else { self.sign.min(other.sign) } }
    }

    /// The constant of the sum that it compares with zero.
    pub(super) fn constant(&self) -> &RBig {
        &self.sum.constant
    }

    fn coefficient(&self, leaf: Term) -> Option<&RBig> {
        self.sum.summands.iter().find(|it| it.0 == leaf).map(|it| &it.1)
    }

    /// The bounds that say the same: on its form if ranks can, and otherwise on its truth.
    pub(super) fn bounds(&self, terms: &mut Terms) -> Cube {
        if self.sum.summands.is_empty() {
            return Cube::new();
        }
        let opposite = self.sum.clone().scaled(&RBig::NEG_ONE);
        let halves = match self.sign {
            Sign::Zero => vec![(&self.sum, true), (&opposite, true)],
            Sign::AtMostZero => vec![(&self.sum, true)],
            Sign::Negative => vec![(&opposite, false)],
        };
        let bound = |(sum, holds): (&Linear, bool)| {
            let formula = sum.at_most_zero(terms);
            let bound = as_bound(terms, formula);
            if holds { bound } else { !bound }
        };
        halves.into_iter().map(bound).collect()
    }
}

fn truth_of(formula: Term, truth: bool) -> Bound {
    Bound { term: formula, scale: Scale::Bool, limit: Rank::ZERO, at_most: !truth }
}

/// A comparison of a form with a constant, or its negation, as a bound.
fn as_bound(terms: &Terms, formula: Term) -> Bound {
    let (comparison, holds) = match terms.application(formula) {
        Some((Op::Not, &[inner])) => (inner, false),
        _ => (formula, true),
    };
    let sides = terms.operands(comparison);
    let at_most = terms.value(sides[0]).is_none();
    let (term, value) =
        (sides[usize::from(!at_most)], terms.value(sides[usize::from(at_most)]).expect("a constant"));
    let scale = if terms.sort(term) == Sort::Int { Scale::Whole } else { Scale::Real };
    let rank = scale.rank(value);
    let bound = match scale.enclosure(Interval::point(rank)).length() == 0.0 {
        true => Bound { term, scale, limit: if at_most { rank } else { rank.previous() }, at_most },
        false => truth_of(comparison, true),
    };
    if holds { bound } else { !bound }
}

struct Projection<'a> {
    terms: &'a mut Terms,
    values: TermMap<Value>,
    /// The terms that depend on more than latches.
    open: TermSet,
    /// The formulas whose truth is still to be explained, and the terms that have been.
    stack: Vec<Term>,
    seen: TermSet,
    comparisons: Vec<Comparison>,
    cube: Cube,
}

/// A cube over the latches around the state of a model of the formulas. There is none if a value that matters is
/// irrational or a function is called.
pub(super) fn project(
    terms: &mut Terms,
    formulas: &[Term],
    model: &Model,
    is_latch: impl Fn(Term) -> bool,
) -> Option<Cube> {
    let (cone, mut open) = (terms.cone(formulas), TermSet::new());
    for &term in &cone {
        match terms.kind(term) {
            Kind::Call(_) => return None,
            Kind::Variable(_) if is_latch(term) => {}
            Kind::Variable(_) => _ = open.insert(term),
            _ => open.extend(terms.operands(term).iter().any(|it| open.contains(it)).then_some(term)),
        }
    }
    let values = model.values(terms, formulas);
    let (stack, seen) = (formulas.to_vec(), TermSet::new());
    let mut this =
        Projection { terms, values, open, stack, seen, comparisons: Vec::new(), cube: Cube::new() };
    while let Some(formula) = this.stack.pop() {
        if this.seen.insert(formula) {
            this.explain(formula)?;
        }
    }
    for input in cone.into_iter().rev() {
        if this.terms.is_variable(input) && this.terms.sort(input).is_number() && this.open.contains(&input) {
            this.eliminate(input)?;
        }
    }
    let Projection { terms, comparisons, mut cube, .. } = this;
    cube.extend(comparisons.iter().flat_map(|comparison| comparison.bounds(terms)));
    let mut distinct = HashSet::new();
    cube.retain(|&bound| distinct.insert(bound));
    Some(
        cube.iter()
            .copied()
            .filter(|&bound| !cube.iter().any(|&it| it != bound && it.implies(bound)))
            .collect(),
    )
}

impl Projection<'_> {
    fn truth(&self, formula: Term) -> Option<bool> {
        Some(&self.values[&formula]).filter(|value| value.is_plain()).map(Value::is_true)
    }

    /// Requires enough of the operands of a formula to keep its truth.
    fn explain(&mut self, formula: Term) -> Option<()> {
        let truth = self.truth(formula)?;
        let Some((op, operands)) = self.terms.application(formula) else { return self.pin(formula) };
        match (op, operands) {
            (Op::And | Op::Or, _) if truth == (op == Op::Or) => {
                let causes = operands.iter().filter(|&&operand| self.truth(operand) == Some(truth));
                self.stack
                    .extend(causes.min_by_key(|&it| (!self.seen.contains(it), !self.terms.is_variable(*it))));
            }
            (Op::Ite, &[condition, then, otherwise]) => {
                self.stack.extend([condition, if self.truth(condition)? { then } else { otherwise }]);
            }
            (_, &[first, ..]) if self.terms.sort(first) == Sort::Bool => self.stack.extend(operands),
            (Op::Eq | Op::NumLe, &[a, b]) if self.terms.sort(a).is_number() => {
                let sum = self.straightened(Linear::difference(self.terms, a, b))?;
                let (sum, sign) = match (op, truth) {
                    (_, false) if self.value(&sum)? > RBig::ZERO => {
                        (sum.scaled(&RBig::NEG_ONE), Sign::Negative)
                    }
                    (_, false) => (sum, Sign::Negative),
                    _ => (sum, if op == Op::Eq { Sign::Zero } else { Sign::AtMostZero }),
                };
                self.require(Comparison { sum, sign });
            }
            _ if self.open.contains(&formula) => self.pin(formula)?,
            _ => self.cube.push(truth_of(formula, truth)),
        }
        Some(())
    }

    /// Among integers no comparison is strict.
    fn require(&mut self, mut comparison: Comparison) {
        if comparison.sign == Sign::Negative && comparison.sum.is_integer(self.terms) {
            comparison.sum.constant += RBig::ONE;
            comparison.sign = Sign::AtMostZero;
        }
        self.comparisons.extend((!comparison.sum.summands.is_empty()).then_some(comparison));
    }

    /// A sum with each `ite` replaced by its branch, and by its value all else that is not linear in the inputs.
    fn straightened(&mut self, mut sum: Linear) -> Option<Linear> {
        let is_choice = |terms: &Terms, leaf| terms.kind(leaf) == Kind::Op(Op::Ite);
        while let Some(position) = sum.summands.iter().rposition(|&(leaf, _)| {
            is_choice(self.terms, leaf) || self.open.contains(&leaf) && !self.terms.is_variable(leaf)
        }) {
            let (leaf, coefficient) = sum.summands.remove(position);
            if is_choice(self.terms, leaf) {
                let operands = self.terms.operands(leaf);
                self.stack.push(operands[0]);
                sum.summands.push((operands[if self.truth(operands[0])? { 1 } else { 2 }], coefficient));
            } else {
                self.pin(leaf)?;
                sum.constant += self.values[&leaf].to_ratio()? * coefficient;
            }
            let mut flat = Linear::of(self.terms, sum.summands);
            flat.constant += sum.constant;
            sum = flat;
        }
        Some(sum)
    }

    /// Fixes the variables under a term at their values.
    fn pin(&mut self, term: Term) -> Option<()> {
        for variable in self.terms.variables(&[term]) {
            let (value, sort) = (&self.values[&variable], self.terms.sort(variable));
            if sort.is_number() {
                let sum = Linear { summands: vec![(variable, RBig::ONE)], constant: -value.to_ratio()? };
                self.require(Comparison { sum, sign: Sign::Zero });
            } else if !self.open.contains(&variable) {
                let scale = Scale::of(sort, Signedness::Unsigned)?;
                self.cube.extend(Bound::around(variable, scale, Interval::point(scale.rank(value))));
            }
        }
        Some(())
    }

    fn value(&self, sum: &Linear) -> Option<RBig> {
        let multiple = |(leaf, coefficient): &(Term, RBig)| Some(self.values[leaf].to_ratio()? * coefficient);
        sum.summands.iter().try_fold(sum.constant.clone(), |total, it| Some(total + multiple(it)?))
    }

    /// Replaces an input by what an equation says of it, or else by its tightest lower bound, or else by its value.
    fn eliminate(&mut self, input: Term) -> Option<()> {
        let with: Vec<Comparison> =
            self.comparisons.extract_if(.., |it| it.coefficient(input).is_some()).collect();
        let coefficient = |it: &Comparison| it.coefficient(input).expect("it has the input").clone();
        let is_exact = |it: &Comparison| {
            self.terms.sort(input) == Sort::Real
                || it.sum.is_integer(self.terms) && (coefficient(it).sqr()).is_one()
        };
        let is_lower = |it: &&Comparison| coefficient(it) < RBig::ZERO;
        let (equations, lower) =
            (with.iter().filter(|it| it.sign == Sign::Zero), with.iter().filter(is_lower));
        if equations.clone().next().is_none() && [0, with.len()].contains(&lower.clone().count()) {
            return Some(());
        }
        let slack = |it: &Comparison| Some((self.value(&it.sum)? / coefficient(it), it.sign));
        let tightest = lower.min_by_key(|it| slack(it)).filter(|_| equations.clone().next().is_none());
        let sum = Linear { summands: vec![(input, RBig::ONE)], constant: -self.values[&input].to_ratio()? };
        let (pinned, mut equations) = (Comparison { sum, sign: Sign::Zero }, equations);
        let chosen =
            equations.find(|it| is_exact(it)).or(tightest.filter(|it| is_exact(it))).unwrap_or(&pinned);
        // A strict lower bound stands for a value just above it, which breaks a bound only if it is an upper one.
        let at_bound = Comparison { sign: Sign::Zero, ..chosen.clone() };
        for comparison in &with {
            let mut rest =
                comparison.plus(self.terms, &(-coefficient(comparison) / coefficient(chosen)), &at_bound);
            if chosen.sign == Sign::Negative {
                rest.sign = if is_lower(&comparison) { Sign::AtMostZero } else { Sign::Negative };
            }
            self.require(rest);
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use icpsat_solver::{Answer, Budget, Options, Solver};
    use icpsat_term::random::{seeds, value};

    use super::*;

    #[test]
    fn a_cube_has_its_model_and_only_states_that_have_inputs() {
        let mut others = 0;
        for seed in seeds(150) {
            let (rng, terms) = (&mut fastrand::Rng::with_seed(seed), &mut Terms::default());
            let sort = [Sort::Int, Sort::Real][seed as usize % 2];
            let variables = [0; 4].map(|_| terms.variable("x", sort));
            let random = |rng: &mut _| Model {
                variables: variables.map(|it| (it, value(rng, sort))).into(),
                ..Model::default()
            };
            let model = random(rng);
            let formulas = [0; 4].map(|_| {
                let sum =
                    Linear::of(terms, variables.map(|it| (it, [0, 0, 1, -1, 2][rng.usize(..5)].into())))
                        .term(terms, sort);
                let limit =
                    terms.constant(if rng.u8(..4) == 0 { model.value(terms, sum) } else { value(rng, sort) });
                let comparison =
                    terms.apply(if rng.u8(..3) == 0 { Op::Eq } else { Op::NumLe }, &[sum, limit]);
                if model.satisfies(terms, &[comparison]) { comparison } else { terms.not(comparison) }
            });
            let cube = project(terms, &formulas, &model, |it| variables[..2].contains(&it)).unwrap();
            let cube = Vec::from_iter(cube.into_iter().map(|bound| bound.formula(terms)));
            assert!(
                model.satisfies(terms, &cube)
                    && terms.variables(&cube).iter().all(|it| variables[..2].contains(it))
            );
            for state in
                Vec::from_iter((0..6).map(|_| random(rng)).filter(|state| state.satisfies(terms, &cube)))
            {
                let mut values = TermMap::from_iter(
                    variables[..2].iter().map(|it| (*it, terms.constant(state.variables[it].clone()))),
                );
                let rest = formulas.map(|formula| terms.simplify(formula, &mut values));
                let answer = Solver::new(Options::default()).check(
                    terms,
                    &rest,
                    &mut Budget::default().with_ticks(1 << 22),
                );
                assert!(!matches!(answer, Answer::Unsat), "seed {seed}");
                others += 1;
            }
        }
        assert!(others > 100, "{others}");
    }
}
