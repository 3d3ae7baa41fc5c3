//! Edges and affine forms on random boxes, against enumeration.

use fastrand::Rng;
use icpsat_num::{Format, Interval, Op, Rank, Scale, Signedness, Sort};
use icpsat_term::lanes::{Evaluator, LANES};
use icpsat_term::random::{all_applications, all_values, seeds, value};
use icpsat_term::{Functions, Term, Terms};

use super::{AffineForms, Argument};
use crate::cdcl::{Constraints, Engine, Reason, Trail};
use crate::contract::Relation;
use crate::encode::{Encoder, Style};
use crate::lit::{Lit, Side, Var};
use crate::{Options, Partition};

fn float(exponent: u32, significand: u32) -> Sort {
    Sort::Float(Format::new(exponent, significand).unwrap())
}

/// A random literal that the trail leaves open, if the variable has one.
fn open_lit(rng: &mut Rng, trail: &Trail, var: Var) -> Option<Lit> {
    let Interval { lo, hi } = Some(trail.interval(var)).filter(|interval| !interval.is_point())?;
    let lit = Lit::new(var.upper(), Rank(rng.i64(lo.0..hi.0)));
    Some(if rng.bool() { lit } else { !lit })
}

#[test]
fn every_edge_holds_wherever_its_premises_do() {
    let mut rng = Rng::with_seed(1);
    let mut edges = 0;
    for (op, sorts) in
        all_applications(&[Sort::Bool, Sort::BitVec(2), Sort::BitVec(4), float(2, 2), float(3, 3)])
    {
        if matches!(op, Op::Not | Op::And | Op::Or | Op::FpFma(_)) {
            continue;
        }
        let view = if rng.bool() { Signedness::Signed } else { Signedness::Unsigned };
        let relation = Relation::new(op, op.result_sort(&sorts).unwrap(), &sorts, view);
        let scales = relation.scales().to_vec();
        let solutions: Vec<Vec<Rank>> = relation.solutions().collect();
        for _ in 0..40 {
            let (mut trail, mut constraints) = (Trail::default(), Constraints::default());
            let vars = Vec::from_iter(scales.iter().map(|&scale| trail.add_var(scale, scale.range())));
            vars.iter().for_each(|_| constraints.add_var());
            let id = constraints.add(relation.clone(), &vars, Partition::default());
            for &var in vars.iter().cycle().take(rng.usize(..3 * vars.len())) {
                open_lit(&mut rng, &trail, var).into_iter().for_each(|lit| trail.push(lit, Reason::Decision));
            }
            let position = |side: Side| vars.iter().position(|&var| var == side.var()).unwrap();
            let sides = Vec::from_iter(vars.iter().flat_map(|var| [var.upper(), var.lower()]));
            for (from, to) in sides.iter().flat_map(|&from| sides.iter().map(move |&to| (from, to))) {
                let mut argument = Argument::new(&trail, &constraints, false);
                let Some(weight) = (from.var() != to.var()).then(|| argument.edge(id, from, to)).flatten()
                else {
                    continue;
                };
                edges += 1;
                assert!(argument.premises.iter().all(|&lit| trail.is_true(lit)));
                for point in &solutions {
                    let real = |side: Side| {
                        let (rank, sign) = (point[position(side)], if side.is_lower() { -1.0 } else { 1.0 });
                        sign * scales[position(side)]
                            .sort()
                            .format()
                            .map_or(rank.0 as f64, |format| format.to_f64(rank))
                    };
                    let holds = match scales[position(from)] {
                        Scale::Float(_) if weight < 0 => real(from) < real(to),
                        _ => real(from) <= real(to) + weight as f64,
                    };
                    let applies = argument
                        .premises
                        .iter()
                        .all(|lit| lit.side().orient(point[position(lit.side())]) <= lit.bound());
                    assert!(holds || !applies, "{relation:?}: {from:?} <= {to:?} + {weight} at {point:?}");
                }
            }
        }
    }
    assert!(edges > 2000, "{edges}");
}

/// Arithmetic over two variables, with much sharing.
fn arithmetic(
    rng: &mut Rng,
    terms: &mut Terms,
    applications: &[(Op, Vec<Sort>)],
    variables: [Term; 2],
) -> Vec<Term> {
    let mut pool = variables.to_vec();
    while pool.len() < 9 {
        let (op, sorts) = &applications[rng.usize(..applications.len())];
        let pick = |&sort: &Sort| match rng.u8(..6) {
            0 => Some(terms.constant(value(rng, sort))),
            _ => rng.choice(Vec::from_iter(pool.iter().copied().filter(|&term| terms.sort(term) == sort))),
        };
        let operands: Option<Vec<Term>> = sorts.iter().map(pick).collect();
        pool.extend(operands.map(|operands| terms.apply(*op, &operands)));
    }
    pool
}

#[test]
fn every_box_that_an_affine_form_refutes_is_empty() {
    use Op::*;
    let families = [
        vec![float(3, 4)],
        vec![float(2, 5), float(3, 6), Sort::BitVec(4)],
        vec![Sort::BitVec(5), Sort::BitVec(7)],
    ];
    let families = families.map(|sorts| {
        let mut applications = all_applications(&[&sorts[..], &[Sort::Bool]].concat());
        applications.retain(|(op, _)| {
            matches!(
                op,
                FpAdd(_)
                    | FpSub(_)
                    | FpMul(_)
                    | FpDiv(_)
                    | FpNeg
                    | FpAbs
                    | FpToFp(..)
                    | IntToFp(..)
                    | FpLe
                    | FpLt
                    | FpEq
            ) || matches!(op, BvAdd | BvSub | BvMul | BvLe(_) | Extend(..) | Ite | Eq)
        });
        (sorts[0], applications)
    });
    let mut refuted = 0;
    for seed in seeds(3000) {
        let (mut rng, mut terms) = (Rng::with_seed(seed), Terms::default());
        let (sort, applications) = &families[seed as usize % families.len()];
        let variables = [0; 2].map(|_| terms.variable("x", *sort));
        let mut encoder = Encoder::new(Engine::new(&Options::default()), Style::Intervals);
        for term in arithmetic(&mut rng, &mut terms, applications, variables) {
            encoder.range(
                &mut terms,
                term,
                if rng.bool() { Signedness::Signed } else { Signedness::Unsigned },
            );
        }
        let Some(premises) = refute_some_box(&mut rng, &mut encoder.engine) else { continue };
        refuted += 1;
        let formulas = Vec::from_iter(premises.into_iter().map(|lit| encoder.formula(&mut terms, lit)));
        let cell = terms.all(&formulas);
        let (mut evaluator, values) = (Evaluator::new(&terms, &variables, &[cell]), all_values(*sort));
        for (x, ys) in values.iter().flat_map(|x| values.chunks(LANES).map(move |ys| (x, ys))) {
            evaluator.fill(0, x);
            ys.iter().enumerate().for_each(|(lane, y)| evaluator.set(1, lane, y));
            evaluator.run(&Functions::default());
            assert_eq!(evaluator.output(0), &[0; LANES], "seed {seed}");
        }
    }
    assert!(refuted > 50, "{refuted}");
}

/// Tightens bounds at random and propagates forward only, which leaves most conflicts to be found.
fn refute_some_box(rng: &mut Rng, engine: &mut Engine) -> Option<Vec<Lit>> {
    let (trail, constraints, mut forms) = (&mut engine.trail, &engine.constraints, AffineForms::default());
    let vars = Vec::from_iter((1..engine.statistics.variables as usize).map(icpsat_term::Id::from_index));
    for var in (0..2).flat_map(|_| &vars[..2]).chain(&vars).chain(vars.iter().rev()).copied() {
        if let Some(id) = constraints.definition(var) {
            let cell = constraints.list[id].vars.map(|var| trail.interval(var));
            let image = Some(constraints.relation(id).project(&cell, 0)).filter(|image| !image.is_empty())?;
            for lit in [Lit::new(var.upper(), image.hi), Lit::new(var.lower(), !image.lo)] {
                if !trail.is_true(lit) {
                    trail.push(lit, Reason::Constraint(id));
                }
            }
        }
        if let Some(lit) = open_lit(rng, trail, var).filter(|_| vars[..2].contains(&var) || rng.bool()) {
            trail.open_level();
            trail.push(lit, Reason::Decision);
        }
        let mut argument = Argument::new(trail, constraints, false);
        if forms.refute(&mut argument).is_some() {
            assert!(argument.premises.iter().all(|&lit| trail.is_true(lit)));
            return Some(
                argument.premises.into_iter().map(|lit| trail.lit(lit.side(), lit.bound())).collect(),
            );
        }
    }
    None
}
