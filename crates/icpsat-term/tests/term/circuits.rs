//! The circuits against `Op::apply`: on concrete bits, and through a network that is evaluated afterwards.

use std::iter::zip;

use fastrand::Rng;
use icpsat_num::{
    ArraySort, BitVec, Float, Format, IBig, Op, Rank, RoundingMode, Scale, Signedness, Sort, Value,
};
use icpsat_term::circuit::{self, Gates, Network, Node, Wire};
use icpsat_term::random;

const RNE: RoundingMode = RoundingMode::NearestEven;
const SINGLE: Sort = Sort::Float(Format::SINGLE);
const INT: Sort = Sort::BitVec(32);
const LANES: usize = u64::BITS as usize;

/// Gates on 64 cases at once. A bit that agrees in all of them counts as a constant.
struct Lanes;

impl Gates for Lanes {
    type Bit = u64;

    fn constant(&self, value: bool) -> u64 {
        if value { !0 } else { 0 }
    }

    fn and(&mut self, a: u64, b: u64) -> u64 {
        a & b
    }

    fn xor(&mut self, a: u64, b: u64) -> u64 {
        a ^ b
    }

    fn choose(&mut self, condition: u64, then: u64, otherwise: u64) -> u64 {
        condition & then | !condition & otherwise
    }

    fn majority(&mut self, a: u64, b: u64, c: u64) -> u64 {
        a & b | c & (a | b)
    }
}

/// The word of up to 64 values, which repeat to fill the lanes.
fn lanes<'a>(values: impl Iterator<Item = &'a Value> + Clone) -> Vec<u64> {
    let mut word = Vec::new();
    for (lane, value) in values.cycle().take(LANES).enumerate() {
        let bits = circuit::constant(&Lanes, value);
        word.resize(bits.len(), 0);
        zip(&mut word, bits).for_each(|(all, bit)| *all |= bit & 1 << lane);
    }
    word
}

fn in_lane(word: &[u64], lane: usize) -> Vec<bool> {
    word.iter().map(|bits| bits >> lane & 1 == 1).collect()
}

fn evaluate(network: &Network, inputs: &[u64], outputs: &[Wire]) -> Vec<u64> {
    let mut inputs = inputs.iter();
    let bits = network.replay(&mut Lanes, |_| *inputs.next().unwrap());
    outputs.iter().map(|wire| wire.read(bits[wire.node()])).collect()
}

fn blast<G: Gates>(gates: &mut G, op: Op, sorts: &[Sort], words: &[Vec<G::Bit>]) -> Vec<G::Bit> {
    circuit::blast(gates, op, sorts, &Vec::from_iter(words.iter().map(Vec::as_slice)))
}

fn float(exponent: u32, significand: u32) -> Sort {
    Sort::Float(Format::new(exponent, significand).unwrap())
}

/// Every application within these sorts and those of the logic, once.
fn applications(sorts: &[Sort]) -> Vec<(Op, Vec<Sort>)> {
    let mut applications = random::all_applications(&[&[Sort::Bool, Sort::Mode], sorts].concat());
    applications.sort();
    applications.dedup();
    applications
}

/// Checks the circuit on some lists of operands. The network has a constant for each bit on which they all
/// agree, and the same wires for operands that are always equal.
fn check(op: Op, points: &[Vec<&Value>]) {
    let sorts: Vec<Sort> = points[0].iter().map(|value| value.sort()).collect();
    let words_of = |batch: &[Vec<&Value>]| {
        Vec::from_iter((0..sorts.len()).map(|operand| lanes(batch.iter().map(|point| point[operand]))))
    };
    let batches: Vec<Vec<Vec<u64>>> = points.chunks(LANES).map(words_of).collect();

    let (mut network, mut wires, mut inputs) = (Network::default(), Vec::<Vec<Wire>>::new(), Vec::new());
    for (operand, sort) in sorts.iter().enumerate() {
        let twin = (0..operand).find(|&other| points.iter().all(|point| point[other] == point[operand]));
        let wire = |bit: usize| {
            let always = |value| batches.iter().all(|words| words[operand][bit] == Lanes.constant(value));
            if always(false) || always(true) {
                return network.constant(always(true));
            }
            inputs.push((operand, bit));
            network.input()
        };
        let word =
            twin.map_or_else(|| (0..sort.width() as usize).map(wire).collect(), |twin| wires[twin].clone());
        wires.push(word);
    }
    let outputs = blast(&mut network, op, &sorts, &wires);

    for (batch, words) in zip(points.chunks(LANES), &batches) {
        let results: Vec<Value> = batch.iter().map(|point| op.apply(point)).collect();
        let expected = lanes(results.iter());
        let inputs: Vec<u64> = inputs.iter().map(|&(operand, bit)| words[operand][bit]).collect();
        let direct = blast(&mut Lanes, op, &sorts, words);
        for (way, word) in [("directly", direct), ("in a network", evaluate(&network, &inputs, &outputs))] {
            assert_eq!(word.len(), expected.len(), "{op:?} on {sorts:?}");
            let wrong = zip(&word, &expected).fold(0, |wrong, (a, b)| wrong | a ^ b);
            let lane = wrong.trailing_zeros() as usize;
            assert!(wrong == 0, "{op:?} {way} on {:?} gives {:?}", batch[lane], in_lane(&word, lane));
        }
    }
}

/// Every way to take one value from each list.
fn combinations(choices: &[Vec<Value>]) -> Vec<Vec<&Value>> {
    choices.iter().fold(vec![vec![]], |points, values| {
        values.iter().flat_map(|last| points.iter().map(move |point| [point, &[last][..]].concat())).collect()
    })
}

fn check_all_values(sorts: &[Sort], wanted: impl Fn(Op) -> bool) {
    for (op, sorts) in applications(sorts).into_iter().filter(|(op, _)| wanted(*op)) {
        check(op, &combinations(&Vec::from_iter(sorts.into_iter().map(random::all_values))));
    }
}

#[test]
fn every_operator_is_exact_on_all_values_of_tiny_sorts() {
    let floats = [(2, 2), (2, 3), (3, 2), (2, 4), (3, 3), (4, 2)].map(|(e, s)| float(e, s));
    check_all_values(&[&floats[..], &[1, 2, 3, 4, 5, 6].map(Sort::BitVec)].concat(), |_| true);
}

#[test]
fn operators_of_one_operand_are_exact_on_all_values_of_small_sorts() {
    let sorts = [float(2, 7), float(3, 6), float(4, 5), float(6, 3), Sort::BitVec(9)];
    check_all_values(&sorts, |op| sorts.iter().any(|&sort| op.result_sort(&[sort]).is_some()));
}

#[test]
fn the_remainder_is_exact_on_all_values_of_formats_that_need_squaring() {
    check_all_values(&[float(5, 3), float(6, 2), float(4, 4)], |op| op == Op::FpRem);
}

#[test]
fn tiny_circuits_specialise_to_every_constant_and_to_equal_operands() {
    let sorts = [float(2, 2), float(2, 3), float(3, 2), Sort::BitVec(1), Sort::BitVec(4), Sort::BitVec(5)];
    let is_quick = |sorts: &[Sort]| sorts.iter().map(|sort| sort.width()).sum::<u32>() <= 12;
    for (op, sorts) in applications(&sorts).into_iter().filter(|(_, sorts)| is_quick(sorts)) {
        let choices: Vec<Vec<Value>> = sorts.iter().map(|&sort| random::all_values(sort)).collect();
        let points = combinations(&choices);
        let check_where = |keep: &dyn Fn(&[&Value]) -> bool| {
            check(op, &Vec::from_iter(points.iter().filter(|point| keep(point)).cloned()));
        };
        for (operand, values) in choices.iter().enumerate() {
            values.iter().for_each(|value| check_where(&|point| point[operand] == value));
            for other in (0..operand).filter(|&other| sorts[other] == sorts[operand]) {
                check_where(&|point| point[other] == point[operand]);
            }
        }
    }
}

/// A value whose encoding is a few steps from that of `value`, in its last place or in any other.
fn near(rng: &mut Rng, value: &Value) -> Value {
    let Value::Float(float) = value else { return value.clone() };
    let (format, bits) = (float.format(), float.to_bits());
    let place = [0, format.significand_bits() - 1, rng.u32(..format.width())][rng.usize(..3)];
    let moved = bits.integer(Signedness::Unsigned) + (IBig::from(rng.i8(-2..=2)) << place as usize);
    Float::from_bits(format, &BitVec::wrapping(format.width(), &moved)).into()
}

/// Operands of which the last often cancels the others, or takes the result to a boundary value.
fn random_point(rng: &mut Rng, op: Op, sorts: &[Sort]) -> Vec<Value> {
    let mut point: Vec<Value> = sorts.iter().map(|&sort| random::value(rng, sort)).collect();
    let aimed = match (op, &point[..]) {
        _ if rng.bool() => return point,
        (Op::FpFma(_), [Value::Float(a), Value::Float(b), _]) => a.mul(b, RNE).neg().into(),
        (Op::FpMul(_), [Value::Float(a), Value::Float(result)]) => result.div(a, RNE).into(),
        (Op::FpDiv(_), [Value::Float(a), Value::Float(result)]) => a.div(result, RNE).into(),
        (Op::FpSqrt(_), [Value::Float(root)]) => root.mul(root, RNE).into(),
        (Op::FpToFp(format, _), [Value::Float(a)]) => {
            Op::FpToFp(a.format(), RNE).apply(&[&random::value(rng, Sort::Float(format))])
        }
        (Op::FpToInt(signedness, width, _), [Value::Float(a)]) => {
            Op::IntToFp(signedness, a.format(), RNE).apply(&[&random::value(rng, Sort::BitVec(width))])
        }
        (Op::BvShl | Op::BvShr(_), [Value::BitVec(a), _]) => {
            BitVec::new(a.width(), rng.u32(..=a.width())).into()
        }
        (_, [a, b]) if a.sort() == b.sort() => a.clone(),
        _ => return point,
    };
    point[sorts.len() - 1] = near(rng, &aimed);
    point
}

/// Checks random operands; then with one of them constant, and with the last two equal.
fn check_random_values(sorts: &[Sort], batches: usize) {
    for seed in random::seeds(1) {
        let mut rng = Rng::with_seed(seed);
        for (op, sorts) in applications(sorts) {
            let values = Vec::from_iter((0..batches * LANES).map(|_| random_point(&mut rng, op, &sorts)));
            let points: Vec<Vec<&Value>> = values.iter().map(Vec::from_iter).collect();
            check(op, &points);
            let check_with = |operand: usize, source: &dyn Fn(usize) -> (usize, usize)| {
                let mut points = points[..LANES].to_vec();
                for (lane, point) in points.iter_mut().enumerate() {
                    let (row, column) = source(lane);
                    point[operand] = &values[row][column];
                }
                check(op, &points);
            };
            if let [.., a, b] = sorts[..] {
                let (operand, last) = (rng.usize(..sorts.len()), sorts.len() - 1);
                check_with(operand, &|_| (0, operand));
                if a == b {
                    check_with(last, &|lane| (lane, last - 1));
                }
            }
        }
    }
}

#[test]
fn every_operator_is_exact_on_the_usual_sorts() {
    let floats = [Format::HALF, Format::SINGLE, Format::DOUBLE].map(Sort::Float);
    check_random_values(&[&floats[..], &[16, 31, 32, 64].map(Sort::BitVec)].concat(), 8);
}

#[test]
fn every_operator_is_exact_on_wide_sorts() {
    let floats = [float(15, 64), Sort::Float(Format::QUAD), float(60, 5), float(3, 40)];
    check_random_values(&[&floats[..], &[65, 128].map(Sort::BitVec)].concat(), 2);
}

#[test]
fn arithmetic_is_exact_on_float256() {
    let (mut rng, sort) = (Rng::with_seed(0), float(19, 237));
    let rounded = [Op::FpAdd, Op::FpMul, Op::FpDiv, Op::FpFma, Op::FpSqrt, Op::FpRound].map(|op| op(RNE));
    for (op, sorts) in applications(&[sort]) {
        if op == Op::FpRem || rounded.contains(&op) {
            let values = Vec::from_iter((0..LANES).map(|_| random_point(&mut rng, op, &sorts)));
            check(op, &Vec::from_iter(values.iter().map(Vec::from_iter)));
        }
    }
}

#[test]
fn exactly_the_words_of_values_are_valid_and_decode_to_them() {
    for sort in [Sort::Bool, Sort::Mode, Sort::BitVec(3), float(2, 2), float(2, 4), float(3, 3)] {
        let values = random::all_values(sort);
        for code in 0..1u32 << sort.width() {
            let word = circuit::constant(&Lanes, &BitVec::new(sort.width(), code).into());
            let value = values.iter().find(|value| circuit::constant(&Lanes, value) == word);
            assert_eq!(circuit::is_valid(&mut Lanes, sort, &word), Lanes.constant(value.is_some()));
            value.inspect(|&value| assert_eq!(&circuit::decode(sort, &in_lane(&word, 0)), value));
        }
    }
}

#[test]
fn limits_on_ranks_hold_for_exactly_the_values_up_to_them() {
    let mut rng = Rng::with_seed(0);
    let tiny = [Sort::Bool, Sort::Mode, Sort::BitVec(1), Sort::BitVec(4), float(2, 2), float(3, 3)];
    let large = [Sort::BitVec(63), Sort::BitVec(64), SINGLE, Sort::Float(Format::DOUBLE)];
    for sort in tiny.into_iter().chain(large) {
        let values = match tiny.contains(&sort) {
            true => random::all_values(sort),
            false => (0..LANES).map(|_| random::value(&mut rng, sort)).collect(),
        };
        for signedness in [Signedness::Unsigned, Signedness::Signed] {
            let scale = Scale::of(sort, signedness).unwrap();
            let ranks = values.iter().map(|value| scale.rank(value));
            let limits = ranks.flat_map(|rank| [-1, 0, 1].map(|step| Rank(rank.0.saturating_add(step))));
            for limit in limits.chain([Rank::MIN, Rank::MAX]) {
                let mut network = Network::default();
                let word = network.inputs(sort);
                let holds = circuit::at_most(&mut network, scale, &word, limit);
                let expected =
                    Vec::from_iter(values.iter().map(|value| Value::Bool(scale.rank(value) <= limit)));
                let actual = evaluate(&network, &lanes(values.iter()), &[holds]);
                assert_eq!(actual, lanes(expected.iter()), "{scale:?} up to {limit:?}");
            }
        }
    }
}

fn random_gate<G: Gates>(gates: &mut G, kind: u8, [a, b, c, d]: [G::Bit; 4]) -> G::Bit {
    match kind {
        0 => gates.xor(a, b),
        1 => gates.xor3(a, b, c),
        2 => gates.choose(a, b, c),
        3 => gates.majority(a, b, c),
        4 => gates.all(&[a, b, c, d]),
        _ => gates.and(a, b),
    }
}

#[test]
fn the_rules_of_a_network_keep_truth_tables_and_its_normal_form() {
    let tables =
        Vec::from_iter((0..4).map(|bit| (0..LANES as u64).map(|lane| (lane >> bit & 1) << lane).sum()));
    for seed in random::seeds(5000) {
        let (mut rng, mut network) = (Rng::with_seed(seed), Network::default());
        let mut wires = [vec![Wire::FALSE], network.inputs(Sort::BitVec(4))].concat();
        let mut expected: Vec<u64> = [&[0], &tables[..]].concat();
        for _ in 0..16 {
            let (kind, picks) = (rng.u8(..7), [(); 4].map(|()| (rng.usize(..wires.len()), rng.bool())));
            let operands = picks.map(|(index, negated)| if negated { !wires[index] } else { wires[index] });
            wires.push(random_gate(&mut network, kind, operands));
            let operands = picks.map(|(index, negated)| expected[index] ^ Lanes.constant(negated));
            expected.push(random_gate(&mut Lanes, kind, operands));
        }
        assert_eq!(evaluate(&network, &tables, &wires), expected, "seed {seed}");
        for id in network.nodes_from(0) {
            let mut nodes = Vec::from_iter(network.operands(id).iter().map(|wire| wire.node()));
            nodes.extend((network.node(id) != Node::False).then_some(Wire::FALSE.node()));
            nodes.sort();
            nodes.push(id);
            assert!(nodes.is_sorted_by(|a, b| a < b), "seed {seed}: {nodes:?}");
        }
    }
}

/// The gates that an operator adds to a network.
fn cost(network: &mut Network, op: Op, sorts: &[Sort], words: &[&[Wire]]) -> usize {
    let before = network.count();
    circuit::blast(network, op, sorts, words);
    network.count() - before
}

#[test]
fn related_operations_share_their_gates() {
    for (op, sorts) in applications(&[SINGLE, INT]) {
        let mut network = Network::default();
        let mut words = Vec::from_iter(sorts.iter().map(|&sort| network.inputs(sort)));
        let (result, count) = (blast(&mut network, op, &sorts, &words), network.count());
        if words.len() > 1 && (op.is_commutative() || matches!(op, Op::FpFma(_))) {
            words.swap(0, 1);
        }
        assert_eq!((blast(&mut network, op, &sorts, &words), network.count()), (result, count), "{op:?}");
    }

    let mut network = Network::default();
    let (x, y) = (network.inputs(INT), network.inputs(INT));
    let mut cost = |op, sort, a: &[Wire], b: &[Wire]| cost(&mut network, op, &[sort; 2], &[a, b]);
    for signedness in [Signedness::Unsigned, Signedness::Signed] {
        assert!(cost(Op::BvDiv(signedness), INT, &x, &y) > 1000);
        assert!(cost(Op::BvRem(signedness), INT, &x, &y) <= 2 * 32);
    }
    assert!(cost(Op::FpLt, SINGLE, &x, &y) > 32);
    assert_eq!(cost(Op::FpLe, SINGLE, &y, &x), 1);
    assert!(cost(Op::FpSub(RNE), SINGLE, &x, &y) > 600);
    assert!(cost(Op::FpSub(RNE), SINGLE, &y, &x) < 10);
}

#[test]
fn constants_and_squares_make_circuits_smaller() {
    let cost_with = |op: Op, sort: Sort, second: Option<Value>| {
        let mut network = Network::default();
        let x = network.inputs(sort);
        let second = second.map_or(x.clone(), |value| circuit::constant(&network, &value));
        cost(&mut network, op, &[sort; 2], &[&x, &second])
    };
    let int = |value: u32| Some(BitVec::new(32, value).into());
    let unsigned = Signedness::Unsigned;
    for op in [Op::BvMul, Op::BvDiv(unsigned), Op::BvRem(unsigned), Op::BvShl, Op::BvShr(Signedness::Signed)]
    {
        assert_eq!(cost_with(op, INT, int(16)), 0, "{op:?}");
    }
    assert!(cost_with(Op::BvMul, INT, int(0xffff)) <= 2 * 32, "one subtraction");
    assert!(cost_with(Op::BvMul, INT, None) < 750, "half of a product");
    assert!(cost_with(Op::BvDiv(unsigned), INT, int(10)) < 10 * 32);
    for op in [Op::FpMul(RNE), Op::FpDiv(RNE), Op::FpRem] {
        assert!(cost_with(op, SINGLE, Some(Float::from(2f32).into())) < 700, "{op:?}");
    }
}

#[test]
fn the_estimate_bounds_the_size_closely() {
    let floats =
        [(2, 2), (2, 30), (3, 5), (4, 10), (5, 11), (8, 24), (11, 53), (60, 4)].map(|(e, s)| float(e, s));
    for (op, sorts) in applications(&[&floats[..], &[1, 4, 32, 65].map(Sort::BitVec)].concat()) {
        let mut network = Network::default();
        let words = Vec::from_iter(sorts.iter().map(|&sort| network.inputs(sort)));
        let before = network.count();
        let size = (blast(&mut network, op, &sorts, &words).len() + network.count() - before) as u64;
        let estimate = circuit::size_estimate(op, &sorts);
        let quadratic = matches!(op, Op::BvMul | Op::BvDiv(_) | Op::FpMul(_) | Op::FpDiv(_) | Op::FpRem);
        let allowed = if quadratic { size..2 * size + 500 } else { size..u64::MAX };
        assert!(allowed.contains(&estimate), "{op:?} on {sorts:?}: {size}, not {estimate}");
    }
    let widest = float(Format::MAX_EXPONENT_BITS, Format::MAX_SIGNIFICAND_BITS);
    assert!(circuit::size_estimate(Op::FpRem, &[widest; 2]) > 1 << 39);
}

#[test]
#[should_panic = "has no circuit"]
fn arrays_are_refused_rather_than_found_equal() {
    let array = Sort::Array(ArraySort::new(INT, INT).unwrap());
    circuit::blast(&mut Lanes, Op::Eq, &[array; 2], &[&[], &[]]);
}
