//! The mean-value form of an integer or real term: its value at the middle of a box, plus its slopes anywhere in
//! the box times the distances from there. Its excess shrinks with the square of the box's width.

use icpsat_num::{Enclosure, Op};

use crate::{Term, Terms};

/// The difference of two numbers as a function of its leaves, which are all that is not smooth.
#[derive(Clone, Debug)]
pub struct MeanValue {
    /// Operands first.
    nodes: Vec<Node>,
    sides: [usize; 2],
}

#[derive(Clone, Debug)]
enum Node {
    Constant(Enclosure),
    Leaf(Term),
    /// An operator with one operand has it twice.
    Apply(Op, [usize; 2]),
}

impl MeanValue {
    /// The function `a - b`.
    pub fn new(terms: &Terms, [a, b]: [Term; 2]) -> Self {
        use Op::*;
        let is_smooth = |term| {
            matches!(
                terms.application(term),
                Some((NumAdd | NumMul | NumPow(_) | RealDiv | Elementary(_) | ToReal, _))
            )
        };
        let mut cone = terms.cone_until(&[a, b], |term| !is_smooth(term));
        cone.extend(Vec::from_iter(
            cone.iter().flat_map(|&term| terms.operands(term)).chain([&a, &b]).copied(),
        ));
        cone.sort_unstable();
        cone.dedup();
        let position = |term: Term| cone.partition_point(|&it| it < term);
        let node = |&term: &Term| match (terms.ratio(term), terms.application(term)) {
            (Some(value), _) => Node::Constant(Enclosure::of_ratio(&value)),
            (_, Some((op, operands))) if is_smooth(term) => {
                Node::Apply(op, [operands[0], operands[operands.len() - 1]].map(position))
            }
            _ => Node::Leaf(term),
        };
        Self { nodes: cone.iter().map(node).collect(), sides: [a, b].map(position) }
    }

    /// The number of its operators, constants and leaves.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// Its leaves.
    pub fn leaves(&self) -> impl Iterator<Item = Term> {
        self.nodes.iter().filter_map(|node| if let Node::Leaf(term) = node { Some(*term) } else { None })
    }

    /// Whether some part other than a constant is used twice. Otherwise plain intervals are exact.
    pub fn has_repeats(&self) -> bool {
        let mut is_used = vec![false; self.nodes.len()];
        let operands = self.nodes.iter().flat_map(|node| match node {
            Node::Apply(Op::NumAdd | Op::NumMul | Op::RealDiv, pair) => &pair[..],
            Node::Apply(_, pair) => &pair[..1],
            _ => &[],
        });
        let mut parts =
            operands.chain(&self.sides).filter(|&&it| !matches!(self.nodes[it], Node::Constant(_)));
        parts.any(|&it| std::mem::replace(&mut is_used[it], true))
    }

    /// An enclosure of its values where each leaf is within its range, unless it is not smooth there.
    pub fn enclosure(&self, range: impl Fn(Term) -> Enclosure) -> Option<Enclosure> {
        // An even rank is one number, and one at the end of the range is as good as any within.
        let middle = |leaf| Enclosure::of_double(f64::from_bits(range(leaf).middle().to_bits() & !1));
        let (whole, at_middle) = (self.values(|leaf| range(leaf).join(middle(leaf)))?, self.values(middle)?);
        let (one, [a, b]) = (Enclosure::of_double(1.0), self.sides);
        let (mut sum, mut slopes) = (at_middle[a] - at_middle[b], vec![Enclosure::ZERO; self.nodes.len()]);
        slopes[a] = one;
        slopes[b] = slopes[b] - one;
        for (position, node) in self.nodes.iter().enumerate().rev() {
            let own = slopes[position];
            let (op, [x, y]) = match *node {
                Node::Apply(op, operands) => (op, operands),
                Node::Constant(_) => continue,
                Node::Leaf(leaf) => {
                    sum = sum + own * (range(leaf) - at_middle[position]);
                    continue;
                }
            };
            let over_divisor = |it: Enclosure| it.divided(whole[y], Enclosure::ALL);
            let [by_x, by_y] = match op {
                Op::NumAdd => [own, own],
                Op::NumMul => [own * whole[y], own * whole[x]],
                Op::RealDiv => [over_divisor(own), -over_divisor(own * whole[position])],
                Op::NumPow(exponent) => [
                    own * Enclosure::of_double(exponent.into()) * whole[x].pow(exponent - 1),
                    Enclosure::ZERO,
                ],
                Op::Elementary(function) => [own * function.slope(whole[x]), Enclosure::ZERO],
                _ => [own, Enclosure::ZERO],
            };
            slopes[x] = slopes[x] + by_x;
            slopes[y] = slopes[y] + by_y;
        }
        Some(sum)
    }

    fn values(&self, range: impl Fn(Term) -> Enclosure) -> Option<Vec<Enclosure>> {
        let mut values = Vec::<Enclosure>::with_capacity(self.nodes.len());
        for node in &self.nodes {
            values.push(match *node {
                Node::Constant(value) => value,
                Node::Leaf(leaf) => range(leaf),
                Node::Apply(Op::NumAdd, [x, y]) => values[x] + values[y],
                Node::Apply(Op::NumMul, [x, y]) => values[x] * values[y],
                Node::Apply(Op::NumPow(exponent), [x, _]) => values[x].pow(exponent),
                Node::Apply(Op::RealDiv, [_, y]) if values[y].has_zero() => return None,
                Node::Apply(Op::RealDiv, [x, y]) => values[x].divided(values[y], Enclosure::ALL),
                Node::Apply(Op::Elementary(function), [x, _]) => {
                    function.image(Some(values[x]).filter(|&it| it.meet(function.domain()) == it)?)
                }
                Node::Apply(_, [x, _]) => values[x],
            });
        }
        Some(values)
    }
}
