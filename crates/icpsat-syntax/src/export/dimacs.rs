//! A formula as clauses, by Tseitin's encoding of its circuit.
//!
//! Variable `n` is node `n - 1` of the network, so variable 1 is false. Calls of a function are free words
//! that must agree wherever their arguments do.

use std::collections::BTreeMap;
use std::fmt::Write;

use icpsat_num::Op;
use icpsat_term::circuit::{self, Network, Node, Wire};
use icpsat_term::{Id, Kind, Simplified, Term, TermMap, Terms};

use super::Refusal;
use super::blast::{admit, blast};

/// A DIMACS file. Its comments give the literals of each variable's bits, the least significant first.
pub fn dimacs(terms: &mut Terms, formulas: &[Term]) -> Result<String, Refusal> {
    let Simplified { mut assertions, definitions } = Simplified::new(terms, formulas, |_| true);
    let mut roots = Vec::from_iter(assertions.iter().copied().chain(definitions.iter().map(|pair| pair.1)));
    let (mut free, mut calls) = (Vec::new(), BTreeMap::<_, Vec<Term>>::new());
    for term in terms.cone(&roots) {
        match terms.kind(term) {
            Kind::Variable(_) => {}
            Kind::Call(function) => calls.entry(function).or_default().push(term),
            Kind::Constant(_) | Kind::Op(_) => continue,
        }
        free.push(term);
    }
    admit("DIMACS", terms, &roots, calls.values().map(|calls| congruence_gates(terms, calls)).sum())?;
    for calls in calls.values() {
        let pairs = (0..calls.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
        assertions.extend(pairs.map(|pair| congruence(terms, pair.map(|index| calls[index]))));
    }
    roots.extend(&assertions);

    let (mut network, mut words, mut required) = (Network::default(), TermMap::new(), vec![Wire::TRUE]);
    for &term in &free {
        let word = network.inputs(terms.sort(term));
        required.push(circuit::is_valid(&mut network, terms.sort(term), &word));
        words.insert(term, word);
    }
    blast(&mut network, terms, &roots, &mut words);
    required.extend(assertions.iter().map(|assertion| words[assertion][0]));
    required.sort_unstable();
    required.dedup();

    let (mut comments, mut shown) = (String::new(), Vec::new());
    for (variable, value) in free.into_iter().map(|term| (term, term)).chain(definitions) {
        if let Some(name) = terms.name(variable) {
            let literals = String::from_iter(words[&value].iter().map(|&bit| format!(" {}", literal(bit))));
            comments += &format!("c {name:?}{literals}\n");
            shown.extend(&words[&value]);
        }
    }
    let mut clauses = Clauses::default();
    required.iter().for_each(|&wire| clauses.add([wire]));
    clauses.define(&network, &[required, shown].concat());
    Ok(format!("{comments}p cnf {} {}\n{}", network.count(), clauses.count, clauses.text))
}

fn congruence_gates(terms: &Terms, calls: &[Term]) -> u64 {
    let compared = terms.operands(calls[0]).iter().chain(&calls[..1]);
    let bits: u64 = compared.map(|&term| u64::from(terms.sort(term).width())).sum();
    // The terms of a pair take as much memory as this many gates.
    const GATES_PER_PAIR: u64 = 8;
    (calls.len() as u64).pow(2) / 2 * (bits + GATES_PER_PAIR)
}

fn congruence(terms: &mut Terms, calls: [Term; 2]) -> Term {
    let [first, second] = calls.map(|call| terms.operands(call).to_vec());
    let mut cases = Vec::from_iter(first.into_iter().zip(second).map(|(a, b)| terms.differ(a, b)));
    cases.push(terms.apply(Op::Eq, &calls));
    terms.any(&cases)
}

fn literal(wire: Wire) -> i64 {
    let variable = wire.node().index() as i64 + 1;
    if wire.is_negated() { -variable } else { variable }
}

#[derive(Default)]
struct Clauses {
    text: String,
    count: usize,
}

impl Clauses {
    fn add(&mut self, clause: impl IntoIterator<Item = Wire>) {
        for wire in clause {
            write!(self.text, "{} ", literal(wire)).expect("a string takes any text");
        }
        self.text += "0\n";
        self.count += 1;
    }

    /// Adds the clauses of the gates that lead to the roots.
    fn define(&mut self, network: &Network, roots: &[Wire]) {
        let mut is_used = vec![false; network.count()];
        roots.iter().for_each(|root| is_used[root.node().index()] = true);
        for id in network.nodes_from(0).rev() {
            if is_used[id.index()] {
                network.operands(id).iter().for_each(|operand| is_used[operand.node().index()] = true);
                self.gate(network, id.into());
            }
        }
    }

    fn gate(&mut self, network: &Network, output: Wire) {
        let operands = network.operands(output.node());
        match (network.node(output.node()), operands) {
            (Node::False | Node::Input, _) => {}
            (Node::And, _) => {
                operands.iter().for_each(|&operand| self.add([!output, operand]));
                self.add(operands.iter().map(|&operand| !operand).chain([output]));
            }
            (Node::Xor | Node::Xor3, _) => {
                for row in 0u32..1 << operands.len() {
                    let others = (0..).zip(operands).map(|(i, &it)| if row >> i & 1 == 1 { !it } else { it });
                    self.add(others.chain([if row.count_ones() % 2 == 1 { output } else { !output }]));
                }
            }
            (Node::Choose, &[condition, then, otherwise]) => {
                for (excuse, branch) in [(!condition, then), (condition, otherwise)] {
                    self.add([excuse, !branch, output]);
                    self.add([excuse, branch, !output]);
                }
            }
            (Node::Majority, &[a, b, c]) => {
                for (first, second) in [(a, b), (a, c), (b, c)] {
                    self.add([!first, !second, output]);
                    self.add([first, second, !output]);
                }
            }
            (Node::Choose | Node::Majority, _) => unreachable!("it has three operands"),
        }
    }
}
