//! Rewriting and the elimination of variables, against enumeration on tiny sorts.

use icpsat_num::{BitVec, Float, Format, Op, RoundingMode, Signedness, Sort};
use icpsat_term::random::{Generator, all_applications, all_models, all_values, value};
use icpsat_term::{Model, Simplified, Term, TermMap, Terms};

fn float(exponent: u32, significand: u32) -> Sort {
    Sort::Float(Format::new(exponent, significand).unwrap())
}

fn assert_rewrites_soundly(terms: &mut Terms, term: Term) {
    let rewritten = terms.simplify(term, &mut TermMap::new());
    if rewritten == term {
        return;
    }
    for model in all_models(terms, &terms.variables(&[term])) {
        let values = model.values(terms, &[term, rewritten]);
        let cone =
            || Vec::from_iter(terms.cone(&[term]).into_iter().map(|t| (t, terms.kind(t), terms.operands(t))));
        assert_eq!(values[&term], values[&rewritten], "{:?} in {model:?}", cone());
    }
}

/// Every operator over every operator, beside the same variable, another one and every constant.
fn check_all_pairs(sorts: &[Sort]) {
    let mut terms = Terms::default();
    let mut rng = fastrand::Rng::with_seed(1);
    let variables: Vec<[Term; 2]> =
        sorts.iter().map(|&sort| ["x", "y"].map(|name| terms.variable(name, sort))).collect();
    let variable =
        |sort: Sort, which: usize| variables[sorts.iter().position(|&s| s == sort).unwrap()][which];
    let mut applications = all_applications(sorts);
    applications.retain(|(op, _)| !matches!(op, Op::FpFma(_)));

    let mut inners: Vec<Term> = variables.iter().map(|pair| pair[0]).collect();
    for (op, operand_sorts) in &applications {
        let mut operands: Vec<Term> = operand_sorts.iter().map(|&sort| variable(sort, 0)).collect();
        if let [_, .., last] = &mut operands[..] {
            *last = terms.constant(value(&mut rng, terms.sort(*last)));
        }
        inners.push(terms.apply(*op, &operands));
    }
    for (op, operand_sorts) in &applications {
        for &inner in &inners {
            for position in (0..operand_sorts.len())
                .filter(|&p| operand_sorts[p] == terms.sort(inner))
                .collect::<Vec<_>>()
            {
                let other = operand_sorts[(position + 1) % operand_sorts.len()];
                let mut partners: Vec<Term> =
                    all_values(other).into_iter().map(|value| terms.constant(value)).collect();
                partners.extend([variable(other, 0), variable(other, 1), inner]);
                for partner in partners {
                    let fill = |sort| if terms.sort(partner) == sort { partner } else { variable(sort, 0) };
                    let mut operands: Vec<Term> = operand_sorts.iter().copied().map(fill).collect();
                    operands[position] = inner;
                    let term = terms.apply(*op, &operands);
                    // Arithmetic over arithmetic has no rules of its own, and a sample of it is enough.
                    if terms.operands(inner).len() < 2
                        || terms.sort(inner).format().is_none()
                        || rng.u8(..16) == 0
                    {
                        assert_rewrites_soundly(&mut terms, term);
                    }
                }
            }
        }
    }
}

#[test]
fn pairs_of_float_operators_keep_their_value() {
    check_all_pairs(&[Sort::Bool, float(2, 2), float(2, 3)]);
}

#[test]
fn pairs_of_vector_operators_keep_their_value() {
    check_all_pairs(&[Sort::Bool, Sort::BitVec(1), Sort::BitVec(2), Sort::BitVec(3), Sort::BitVec(4)]);
}

#[test]
fn random_terms_keep_their_value() {
    let sorts = [Sort::Bool, Sort::BitVec(2), Sort::BitVec(4), float(2, 2), float(3, 3)];
    let mut generator = Generator::new(2, &sorts);
    for round in 0..4000 {
        let mut terms = Terms::default();
        let leaves =
            [Sort::Bool, sorts[round % 5], sorts[round / 5 % 4]].map(|sort| terms.variable("x", sort));
        let term = generator.term(&mut terms, &leaves, sorts[round % 3], 12);
        assert_rewrites_soundly(&mut terms, term);
    }
}

#[test]
fn elimination_keeps_exactly_the_models() {
    let sorts = [Sort::Bool, Sort::BitVec(2)];
    let mut generator = Generator::new(3, &sorts);
    let mut eliminated = 0;
    for _ in 0..600 {
        let mut terms = Terms::default();
        let variables = [0, 0, 1, 1, 1].map(|which| terms.variable("x", sorts[which]));
        let formulas = [0; 4].map(|_| {
            let variable = variables[generator.rng.usize(..variables.len())];
            let sort = terms.sort(variable);
            let definition = generator.term(&mut terms, &variables, sort, 2);
            terms.apply(Op::Eq, &[variable, definition])
        });
        let simplified = Simplified::new(&mut terms, &formulas, |variable| variable != variables[4]);
        eliminated += simplified.definitions.len();
        assert!(simplified.definitions.iter().all(|&(variable, _)| variable != variables[4]));
        for model in all_models(&terms, &variables) {
            let mut completed: Model = model.clone();
            simplified.complete(&terms, &mut completed);
            let holds = model.satisfies(&terms, &simplified.assertions);
            assert_eq!(holds, completed.satisfies(&terms, &formulas));
            assert_eq!(holds && completed.variables == model.variables, model.satisfies(&terms, &formulas));
        }
    }
    assert!(eliminated > 600);
}

#[test]
fn a_long_chain_of_definitions_needs_no_stack() {
    let mut terms = Terms::default();
    let chain: Vec<Term> = (0..200_000).map(|_| terms.variable("x", Sort::BitVec(8))).collect();
    let formulas = Vec::from_iter(chain.windows(2).rev().map(|pair| {
        let complement = terms.apply(Op::BvNot, &[pair[0]]);
        terms.apply(Op::Eq, &[pair[1], complement])
    }));
    let simplified = Simplified::new(&mut terms, &formulas, |_| true);
    assert!(simplified.assertions.is_empty());
    assert_eq!(simplified.definitions.len(), formulas.len());
}

/// Checks a term, and tells whether rewriting changed it.
fn is_rewritten(terms: &mut Terms, term: Term) -> bool {
    assert_rewrites_soundly(terms, term);
    terms.simplify(term, &mut TermMap::new()) != term
}

#[test]
fn conversions_of_integers_keep_their_value() {
    let formats = [(2, 2), (2, 4), (3, 2), (3, 3)].map(|(e, s)| Format::new(e, s).unwrap());
    let views = [Signedness::Signed, Signedness::Unsigned];
    let mut rng = fastrand::Rng::with_seed(4);
    for (format, width, view) in
        formats.iter().flat_map(|&f| (1..=4).flat_map(move |w| views.map(|v| (f, w, v))))
    {
        let mut terms = Terms::default();
        let mut mode = || RoundingMode::ALL[rng.usize(..5)];
        let [a, b] = ["a", "b"].map(|name| terms.variable(name, Sort::BitVec(width)));
        let extended = views.map(|view| terms.apply(Op::Extend(view, 5), &[a]));
        let [x, y, u, v] =
            [a, b, extended[0], extended[1]].map(|a| terms.apply(Op::IntToFp(view, format, mode()), &[a]));
        let mut tests = vec![u, v, terms.apply(Op::FpRound(mode()), &[x])];
        tests.extend(formats.map(|to| terms.apply(Op::FpToFp(to, mode()), &[x])));
        for to in 1..=5 {
            tests.extend(views.map(|view| terms.apply(Op::FpToInt(view, to, mode()), &[x])));
        }
        let constants =
            Vec::from_iter(all_values(Sort::Float(format)).into_iter().map(|value| terms.constant(value)));
        for op in [Op::FpLe, Op::FpLt, Op::FpEq, Op::Eq] {
            for &other in constants.iter().chain([&y]) {
                tests.extend([terms.apply(op, &[x, other]), terms.apply(op, &[other, x])]);
            }
        }
        tests.into_iter().for_each(|term| assert_rewrites_soundly(&mut terms, term));
    }
}

#[test]
fn arithmetic_in_a_much_wider_format_is_done_in_the_narrow_one() {
    for (narrow, wide) in [((2, 2), (3, 6)), ((2, 3), (3, 8)), ((3, 2), (4, 6)), ((3, 3), (5, 8))] {
        let [narrow, wide] = [narrow, wide].map(|(e, s)| Format::new(e, s).unwrap());
        let mut terms = Terms::default();
        let operands = ["x", "y"].map(|name| {
            let variable = terms.variable(name, Sort::Float(narrow));
            terms.apply(Op::FpToFp(wide, RoundingMode::NearestEven), &[variable])
        });
        for mode in RoundingMode::ALL {
            for (op, arity) in
                [Op::FpAdd, Op::FpSub, Op::FpMul, Op::FpDiv, Op::FpSqrt].into_iter().zip([2, 2, 2, 2, 1])
            {
                let result = terms.apply(op(mode), &operands[..arity]);
                let term = terms.apply(Op::FpToFp(narrow, mode), &[result]);
                assert!(is_rewritten(&mut terms, term));
            }
        }
    }
}

#[test]
fn shifted_fields_keep_their_value() {
    let mut terms = Terms::default();
    let fields = [1, 2].map(|width| {
        let (bits, zero) = (terms.variable("x", Sort::BitVec(width)), terms.constant(BitVec::zero(1)));
        let mut fields = Vec::new();
        for inner in [bits, terms.apply(Op::Concat, &[bits, zero])] {
            let word = terms.apply(Op::Extend(Signedness::Unsigned, 5), &[inner]);
            for (op, amount) in (0..6u8).flat_map(|k| [(Op::BvShl, k), (Op::BvMul, (1 << k) % 32)]) {
                let amount = terms.constant(BitVec::new(5, amount));
                fields.push(terms.apply(op, &[word, amount]));
            }
        }
        fields
    });
    for op in [Op::BvOr, Op::BvXor, Op::BvAdd] {
        for (&a, &b) in fields[0].iter().flat_map(|a| fields[1].iter().map(move |b| (a, b))) {
            let term = terms.apply(op, &[a, b]);
            assert_rewrites_soundly(&mut terms, term);
        }
    }
}

#[test]
fn operators_on_promoted_integers_keep_their_value() {
    use Op::*;
    let mut terms = Terms::default();
    let mut operands = Vec::from_iter([0u8, 1, 3, 5, 15].map(|value| terms.constant(BitVec::new(4, value))));
    for width in [1, 2, 2] {
        let variable = terms.variable("x", Sort::BitVec(width));
        operands.extend(
            [Signedness::Signed, Signedness::Unsigned].map(|view| terms.apply(Extend(view, 4), &[variable])),
        );
    }
    let [quotient, remainder] = [BvDiv, BvRem].map(|op| op(Signedness::Unsigned));
    for op in [BvAdd, BvSub, BvMul, BvAnd, BvOr, BvXor, BvShr(Signedness::Unsigned), quotient, remainder] {
        for (&a, &b) in operands.iter().flat_map(|a| operands.iter().map(move |b| (a, b))) {
            let result = terms.apply(op, &[a, b]);
            let mut tests = vec![result, terms.apply(Extract { high: 1, low: 0 }, &[result])];
            for sides in [[result, a], [a, result], [result, b], [b, result], [result, operands[0]]] {
                tests.extend([Eq, BvLe(Signedness::Unsigned)].map(|op| terms.apply(op, &sides)));
            }
            tests.into_iter().for_each(|term| assert_rewrites_soundly(&mut terms, term));
        }
    }
}

#[test]
fn operators_on_flags_become_connectives() {
    let mut terms = Terms::default();
    let [p, q] = ["p", "q"].map(|name| terms.variable(name, Sort::Bool));
    let [one, zero] = [true, false].map(|bit| terms.constant(BitVec::new(1, bit)));
    let flag = terms.apply(Op::Ite, &[p, one, zero]);
    for other in [terms.apply(Op::Ite, &[q, zero, one]), terms.variable("x", Sort::BitVec(1)), zero] {
        let mut tests = vec![terms.apply(Op::Ite, &[q, other, flag])];
        tests.extend([Op::BvAnd, Op::BvOr, Op::BvXor, Op::Eq].map(|op| terms.apply(op, &[flag, other])));
        assert!(tests.into_iter().all(|term| is_rewritten(&mut terms, term)));
    }
}

#[test]
fn signs_and_roundings_of_floats_keep_their_value() {
    let (mut terms, format) = (Terms::default(), Format::new(2, 3).unwrap());
    let (bits, p) = (terms.variable("bits", Sort::BitVec(5)), terms.variable("p", Sort::Bool));
    let mut tests = Vec::new();
    for (op, mask) in [(Op::BvAnd, 15u8), (Op::BvXor, 16)] {
        let mask = terms.constant(BitVec::new(5, mask));
        let masked = terms.apply(op, &[bits, mask]);
        tests.push(terms.apply(Op::FromBits(format), &[masked]));
    }
    let x = terms.apply(Op::FromBits(format), &[bits]);
    let zero = terms.constant(Float::zero(format, false));
    let sum = terms.apply(Op::FpAdd(RoundingMode::Up), &[x, zero]);
    tests.extend([Op::FpLe, Op::FpLt, Op::FpEq].map(|op| terms.apply(op, &[sum, x])));
    let [up, down] = [RoundingMode::Up, RoundingMode::Down].map(|mode| terms.apply(Op::FpRound(mode), &[x]));
    let rounded = terms.apply(Op::Ite, &[p, up, down]);
    tests.extend(RoundingMode::ALL.map(|mode| terms.apply(Op::FpRound(mode), &[rounded])));
    assert!(tests.into_iter().all(|term| is_rewritten(&mut terms, term)));
    let identity = terms.apply(Op::Eq, &[sum, x]);
    assert_rewrites_soundly(&mut terms, identity);
}
