//! And-inverter graphs, and their binary file.
//!
//! A gate is younger than its operands. Every latch starts at zero, which all versions of AIGER can say.

use std::ops::Not;

use hashbrown::HashMap;
use icpsat_term::circuit::Gates;

/// Twice the number of a node, and one more if it is negated. Node 0 is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Literal(u32);

impl Literal {
    pub(super) const FALSE: Self = Self(0);
    pub(super) const TRUE: Self = Self(1);

    fn node(self) -> usize {
        self.0 as usize / 2
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy)]
enum Node {
    Input,
    /// With its next value.
    Latch(Literal),
    And([Literal; 2]),
}

#[derive(Default)]
pub(super) struct Graph {
    /// From node 1 on.
    nodes: Vec<Node>,
    gates: HashMap<[Literal; 2], Literal>,
    names: HashMap<usize, String>,
}

impl Graph {
    pub(super) fn input(&mut self, name: String) -> Literal {
        self.named(Node::Input, name)
    }

    /// A latch that is zero until it is [fed](Self::feed).
    pub(super) fn latch(&mut self, name: String) -> Literal {
        self.named(Node::Latch(Literal::FALSE), name)
    }

    /// Sets the next value of a latch, or of its negation.
    pub(super) fn feed(&mut self, latch: Literal, next: Literal) {
        self.nodes[latch.node() - 1] = Node::Latch(Literal(next.0 ^ (latch.0 & 1)));
    }

    fn named(&mut self, node: Node, name: String) -> Literal {
        let literal = push(&mut self.nodes, node);
        self.names.insert(literal.node(), name);
        literal
    }

    /// The file with these named outputs, and the nodes that they depend on.
    pub(super) fn file(&self, outputs: &[(Literal, String)]) -> Vec<u8> {
        let [inputs, latches, gates] = self.used_by(outputs.iter().map(|output| output.0).collect());
        let mut numbers = vec![0; self.nodes.len() + 1];
        (1..).zip(inputs.iter().chain(&latches).chain(&gates)).for_each(|(new, &old)| numbers[old] = new);
        let renumbered = |literal: Literal| 2 * numbers[literal.node()] + (literal.0 & 1);

        let [i, l, a] = [inputs.len(), latches.len(), gates.len()];
        let mut lines = format!("aig {} {i} {l} {} {a}\n", i + l + a, outputs.len());
        let nexts = latches.iter().map(|&latch| self.operands(latch)[0]);
        lines.extend(nexts.chain(outputs.iter().map(|it| it.0)).map(|it| format!("{}\n", renumbered(it))));
        let mut bytes = lines.into_bytes();
        for gate in gates {
            let [a, b] = [0, 1].map(|side| renumbered(self.operands(gate)[side]));
            push_number(&mut bytes, 2 * numbers[gate] - a.max(b));
            push_number(&mut bytes, a.abs_diff(b));
        }
        let names = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|node| &self.names[node]));
        let output_names = outputs.iter().map(|output| &output.1).collect();
        for (kind, names) in [('i', names(&inputs)), ('l', names(&latches)), ('o', output_names)] {
            for (position, name) in names.into_iter().enumerate() {
                bytes.extend(format!("{kind}{position} {}\n", name.escape_debug()).bytes());
            }
        }
        bytes
    }

    fn operands(&self, node: usize) -> &[Literal] {
        match &self.nodes[node - 1] {
            Node::Input => &[],
            Node::Latch(next) => std::slice::from_ref(next),
            Node::And(operands) => operands,
        }
    }

    /// The inputs, latches and gates under some literals, each kind oldest first.
    fn used_by(&self, mut stack: Vec<Literal>) -> [Vec<usize>; 3] {
        let mut is_used = vec![false; self.nodes.len() + 1];
        while let Some(node) = stack.pop().map(Literal::node) {
            if node > 0 && !std::mem::replace(&mut is_used[node], true) {
                stack.extend(self.operands(node));
            }
        }
        let mut kinds: [Vec<usize>; 3] = Default::default();
        for node in (1..is_used.len()).filter(|&node| is_used[node]) {
            kinds[self.operands(node).len()].push(node);
        }
        kinds
    }
}

fn push(nodes: &mut Vec<Node>, node: Node) -> Literal {
    nodes.push(node);
    Literal(u32::try_from(2 * nodes.len()).expect("fewer than 2^31 nodes"))
}

/// Seven bits a byte, the least significant first.
fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

impl Gates for Graph {
    type Bit = Literal;

    fn constant(&self, value: bool) -> Literal {
        Literal(value.into())
    }

    fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match [a.min(b), a.max(b)] {
            [low, high] if low == Literal::FALSE || low == !high => Literal::FALSE,
            [low, high] if low == Literal::TRUE || low == high => high,
            pair => *self.gates.entry(pair).or_insert_with(|| push(&mut self.nodes, Node::And(pair))),
        }
    }

    fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        // In this form a full adder shares its gates with `majority`.
        let (both, neither) = (self.and(a, b), self.and(!a, !b));
        self.and(!both, !neither)
    }

    fn choose(&mut self, condition: Literal, then: Literal, otherwise: Literal) -> Literal {
        if then == otherwise {
            return then;
        }
        let (first, second) = (self.and(condition, then), self.and(!condition, otherwise));
        !self.and(!first, !second)
    }

    fn majority(&mut self, a: Literal, b: Literal, c: Literal) -> Literal {
        let (both, one) = (self.and(a, b), self.xor(a, b));
        let carried = self.and(one, c);
        !self.and(!both, !carried)
    }
}
