//! Seeded small systems, and their state graphs.

pub(crate) mod graph;

use icpsat_num::{BitVec, Format, Op, Signedness, Sort};
use icpsat_term::random::{Generator, value};
use icpsat_term::{StateVariable, System, Target, Term, Terms};

/// A system with counters, a program counter, inputs, relational steps, dead ends and NaN states, each by chance. Variables
/// and targets are named by their positions.
pub(crate) fn random_system(seed: u64, terms: &mut Terms) -> System {
    let (bool, vector, float) = (Sort::Bool, Sort::BitVec, Sort::Float(Format::new(2, 2).unwrap()));
    let layouts = [
        vec![vector(3), vector(3), bool],
        vec![float, bool, bool],
        vec![float, vector(2), bool],
        vec![vector(4), bool, bool, bool],
    ];
    let sorts = &layouts[seed as usize % layouts.len()];
    let mut distinct = sorts.clone();
    distinct.dedup();
    let mut generator = Generator::new(seed, &distinct);
    let variables = Vec::from_iter(sorts.iter().enumerate().map(|(index, &sort)| StateVariable {
        current: terms.variable(index.to_string(), sort),
        next: terms.variable(format!("{index}'"), sort),
        signedness: Signedness::Unsigned,
    }));
    let (currents, nexts): (Vec<Term>, Vec<Term>) =
        variables.iter().map(|variable| (variable.current, variable.next)).unzip();

    let [mut init, mut trans, mut constraint] = [const { Vec::new() }; 3];
    for (variable, &sort) in variables.iter().zip(sorts) {
        let start = terms.constant(value(&mut generator.rng, sort));
        let mut successor = generator.term(terms, &currents, sort, 5);
        if let (Sort::BitVec(width), true) = (sort, generator.rng.bool()) {
            let one = terms.constant(BitVec::new(width, 1u8));
            let (counted, condition) =
                (terms.apply(Op::BvAdd, &[variable.current, one]), generator.term(terms, &currents, bool, 3));
            successor = terms.apply(Op::Ite, &[condition, counted, successor]);
        }
        if seed % 16 < 4 && variable.current == currents[1] {
            // A program counter.
            successor = (0..3).fold(variable.current, |rest, _| {
                let code = terms.constant(value(&mut generator.rng, sort));
                let condition = generator.term(terms, &currents, bool, 2);
                terms.apply(Op::Ite, &[condition, code, rest])
            });
        }
        let kind = generator.rng.u8(..if sort == bool { 4 } else { 12 });
        init.extend((kind > 1).then(|| terms.apply(Op::Eq, &[variable.current, start])));
        trans.extend((kind > 0).then(|| terms.apply(Op::Eq, &[variable.next, successor])));
    }
    let both = [&currents[..], &nexts].concat();
    let constrained = if seed.is_multiple_of(3) { &currents[currents.len() - 1..] } else { &currents };
    for (list, leaves) in [(&mut init, &currents[..]), (&mut trans, &both), (&mut constraint, constrained)] {
        let formula = generator.term(terms, leaves, bool, 4);
        list.extend((generator.rng.u8(..4) == 0).then_some(formula));
    }
    let targets = Vec::from_iter((0..3).map(|index| {
        let constant = terms.constant(value(&mut generator.rng, sorts[0]));
        let parts =
            [terms.apply(Op::Eq, &[currents[0], constant]), generator.term(terms, &currents[..2], bool, 4)];
        Target { name: index.to_string(), condition: terms.all(&parts[index / 2..=index.min(1)]) }
    }));
    System {
        variables,
        constraint: terms.all(&constraint),
        init: terms.all(&init),
        trans: terms.all(&trans),
        targets,
    }
}
