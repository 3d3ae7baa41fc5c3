//! Each contractor against enumeration on tiny sorts, and against single points on the standard ones.

use fastrand::Rng;
use icpsat_num::{Format, Interval, Op, Rank, RoundingMode, Signedness, Sort};
use icpsat_solver::contract::{Cell, MAX_ARITY, RESULT, Relation};
use icpsat_term::random::{all_applications, value};

fn float(exponent: u32, significand: u32) -> Sort {
    Sort::Float(Format::new(exponent, significand).unwrap())
}

fn relations(sorts: &[Sort]) -> Vec<Relation> {
    let mut relations = Vec::new();
    for (op, operands) in all_applications(sorts) {
        let result = op.result_sort(&operands).unwrap();
        for view in [Signedness::Unsigned, Signedness::Signed] {
            if !matches!(op, Op::Not | Op::And | Op::Or) {
                relations.push(Relation::new(op, result, &operands, view));
            }
            if matches!(op, Op::FpMul(_)) {
                relations.push(Relation::new(op, result, &operands[..1], view));
            }
        }
    }
    let mut seen = std::collections::HashSet::new();
    relations.retain(|relation| seen.insert(relation.clone()));
    relations
}

fn random_cell(rng: &mut Rng, relation: &Relation) -> Cell {
    let mut cell = [Interval::point(Rank::ZERO); MAX_ARITY];
    for (part, scale) in cell.iter_mut().zip(relation.scales()) {
        let range = scale.range();
        let [a, b] = [0; 2].map(|_| Rank(rng.i64(range.lo.0..=range.hi.0)));
        *part = match rng.u8(..6) {
            0 => range,
            1 => Interval::point(a),
            2 => Interval::new(a, range.hi),
            3 => Interval::new(range.lo, a),
            _ => Interval::new(a.min(b), a.max(b)),
        };
    }
    cell
}

fn hull(solutions: &[Vec<Rank>], cell: &Cell, position: usize) -> Interval {
    let inside =
        solutions.iter().filter(|point| point.iter().zip(cell).all(|(&rank, part)| part.contains(rank)));
    inside.fold(Interval::EMPTY, |hull, point| hull.join(Interval::point(point[position])))
}

fn assert_exact_on(relation: &Relation, point: &[Rank]) {
    let mut cell = [relation.scales()[RESULT].range(); MAX_ARITY];
    for position in 1..point.len() {
        cell[position] = Interval::point(point[position]);
    }
    assert_eq!(relation.project(&cell, RESULT), Interval::point(point[RESULT]), "{relation:?} on {point:?}");
}

/// Whether the projection on every position is promised to be the exact hull.
fn is_tight(relation: &Relation) -> bool {
    use Op::*;
    matches!(
        relation.op(),
        Ite | Eq | BvLe(_) | FpLe | FpLt | FpEq | BvAdd | BvSub | BvNot | FpNeg | FpAbs | Extract { .. }
    )
}

fn check_by_enumeration(sorts: &[Sort]) {
    let mut rng = Rng::with_seed(1);
    for relation in relations(sorts) {
        if matches!(relation.op(), Op::FpFma(_)) && relation.scales()[RESULT].sort().width() > 4 {
            continue;
        }
        let solutions: Vec<Vec<Rank>> = relation.solutions().collect();
        solutions.iter().for_each(|point| assert_exact_on(&relation, point));
        for _ in 0..250 {
            let cell = random_cell(&mut rng, &relation);
            for position in 0..relation.scales().len() {
                let (exact, projected) =
                    (hull(&solutions, &cell, position), relation.project(&cell, position));
                let context =
                    || format!("{relation:?} at {position} of {cell:?}: {projected:?} against {exact:?}");
                assert!(exact.is_empty() || projected.meet(exact) == exact, "unsound: {}", context());
                assert!(
                    projected.is_empty() || projected.meet(cell[position]) == projected,
                    "outside: {}",
                    context()
                );
                if is_tight(&relation) {
                    assert!(projected == exact || projected.is_empty(), "loose: {}", context());
                }
            }
        }
    }
}

#[test]
fn tiny_floats_lose_no_solution() {
    check_by_enumeration(&[Sort::Bool, float(2, 2), float(3, 3), Sort::BitVec(4), Sort::BitVec(6)]);
}

#[test]
fn tiny_vectors_lose_no_solution() {
    check_by_enumeration(&[
        Sort::Bool,
        Sort::Mode,
        Sort::BitVec(1),
        Sort::BitVec(2),
        Sort::BitVec(3),
        Sort::BitVec(4),
    ]);
}

#[test]
fn standard_sorts_keep_a_known_solution() {
    let mut rng = Rng::with_seed(2);
    let floats = [Format::HALF, Format::SINGLE, Format::DOUBLE].map(Sort::Float);
    for relation in relations(&[&floats[..], &[Sort::Bool], &[1, 32, 63, 64].map(Sort::BitVec)].concat()) {
        let scales = relation.scales();
        for _ in 0..100 {
            let operands: Vec<Rank> =
                scales[1..].iter().map(|scale| scale.rank(&value(&mut rng, scale.sort()))).collect();
            let point = [vec![relation.evaluate(&operands)], operands].concat();
            assert_exact_on(&relation, &point);
            let mut cell = [Interval::point(Rank::ZERO); MAX_ARITY];
            for (position, rank) in point.iter().enumerate() {
                let [below, above] = [0; 2].map(|_| rng.i64(0..) >> rng.u32(..64) >> rng.u32(..32));
                let around =
                    Interval::new(Rank(rank.0.saturating_sub(below)), Rank(rank.0.saturating_add(above)));
                cell[position] = around.meet(scales[position].range());
            }
            for (position, &rank) in point.iter().enumerate() {
                assert!(
                    relation.project(&cell, position).contains(rank),
                    "{relation:?} loses {point:?} in {cell:?}"
                );
            }
        }
    }
}

#[test]
fn a_sum_is_inverted_through_its_rounding() {
    let (format, sort) = (Format::SINGLE, Sort::Float(Format::SINGLE));
    let sum = Relation::new(Op::FpAdd(RoundingMode::NearestEven), sort, &[sort; 2], Signedness::Unsigned);
    let large = Interval::point(format.nearest_rank(16_777_216.0));
    let absorbed = sum.project(&[large, large, format.numbers(), large], 2);
    assert_eq!([absorbed.lo, absorbed.hi].map(|rank| format.to_f64(rank)), [-0.5, 1.0]);
}
