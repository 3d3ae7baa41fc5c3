//! A system as binary AIGER, with an output for each target.
//!
//! The file has no constraints, which some tools ignore. Instead one latch remembers that a run has broken a
//! condition, and silences the outputs from then on. Inputs choose what the system leaves open.

mod graph;

use icpsat_term::circuit::{self, Gates};
use icpsat_term::{Simplified, System, Term, TermMap, TermSet, Terms};

use self::graph::{Graph, Literal};
use super::Refusal;
use super::blast::{admit, blast};

/// A file in which an output can be true in frame `k` exactly if its target is reached at depth `k`.
pub fn aiger(terms: &mut Terms, system: &System) -> Result<Vec<u8>, Refusal> {
    let nexts: TermSet = system.variables.iter().map(|variable| variable.next).collect();
    let in_trans = TermSet::from_iter(terms.variables(&[system.trans]));
    let latches = Vec::from_iter(system.variables.iter().filter(|it| in_trans.contains(&it.next)));
    let latched: TermSet = latches.iter().map(|latch| latch.current).collect();

    let trans = Simplified::new(terms, &[system.trans], |variable| nexts.contains(&variable));
    let successors: TermMap<Term> = trans.definitions.into_iter().collect();
    let mut resets = TermMap::from_iter(Simplified::new(terms, &[system.init], |_| true).definitions);
    resets.retain(|variable, value| latched.contains(variable) && terms.value(*value).is_some());
    let init = terms.simplify(system.init, &mut resets.clone());
    let mut images = TermMap::new();
    let constraint = terms.simplify(system.constraint, &mut images);
    let targets = Vec::from_iter(system.targets.iter().map(|it| terms.simplify(it.condition, &mut images)));
    let guard = terms.all(&trans.assertions);
    let successor = |next: Term| successors.get(&next).copied().unwrap_or(next);

    let mut roots = [&[init, constraint, guard], &targets[..]].concat();
    roots.extend(latches.iter().flat_map(|latch| [latch.current, successor(latch.next)]));
    if let Some(&function) = terms.functions(&roots).first() {
        return Err(Refusal::of_function("AIGER", terms, function));
    }
    admit("AIGER", terms, &roots, 0)?;

    let (mut graph, mut words) = (Graph::default(), TermMap::new());
    let [started, failed] = ["(started)", "(failed)"].map(|name| graph.latch(name.to_owned()));
    let mut stored = TermMap::new();
    for variable in terms.variables(&roots) {
        let word = if latched.contains(&variable) {
            let reset = resets.get(&variable).copied();
            let bits = stored.entry(variable).or_insert(latch_word(&mut graph, terms, variable, reset));
            if reset.is_some() {
                bits.clone()
            } else {
                let first = input_word(&mut graph, terms, variable, "(first)");
                bits.iter().zip(first).map(|(&later, first)| graph.choose(started, later, first)).collect()
            }
        } else {
            input_word(&mut graph, terms, variable, "")
        };
        words.insert(variable, word);
    }
    blast(&mut graph, terms, &roots, &mut words);
    for latch in latches {
        let nexts = &words[&successor(latch.next)];
        stored[&latch.current].iter().zip(nexts).for_each(|(&bit, &next)| graph.feed(bit, next));
    }

    let truth = |formula: Term| words[&formula][0];
    let starts_wrongly = graph.and(!started, !truth(init));
    let is_on_run = graph.all(&[!failed, !starts_wrongly, truth(constraint)]);
    let goes_on = graph.and(is_on_run, truth(guard));
    graph.feed(started, Literal::TRUE);
    graph.feed(failed, !goes_on);
    let outputs = system.targets.iter().zip(targets);
    let outputs =
        Vec::from_iter(outputs.map(|(it, hit)| (graph.and(is_on_run, truth(hit)), it.name.clone())));
    Ok(graph.file(&outputs))
}

fn bit_names(terms: &Terms, variable: Term, suffix: &str) -> impl Iterator<Item = String> {
    let name = terms.name(variable).expect("a variable");
    (0..terms.sort(variable).width()).map(move |index| format!("{name}{suffix}[{index}]"))
}

/// Latches for a variable. A bit that starts at one is stored negated.
fn latch_word(graph: &mut Graph, terms: &Terms, variable: Term, reset: Option<Term>) -> Vec<Literal> {
    let first = reset.and_then(|constant| terms.value(constant)).map(|value| circuit::constant(graph, value));
    let latch = |(index, name): (usize, String)| match &first {
        Some(bits) if bits[index] == Literal::TRUE => !graph.latch(format!("!{name}")),
        _ => graph.latch(name),
    };
    bit_names(terms, variable, "").enumerate().map(latch).collect()
}

/// Any value for a variable. Inputs that encode none give the word of zeros, which every sort has.
fn input_word(graph: &mut Graph, terms: &Terms, variable: Term, suffix: &str) -> Vec<Literal> {
    let bits = Vec::from_iter(bit_names(terms, variable, suffix).map(|name| graph.input(name)));
    let is_valid = circuit::is_valid(graph, terms.sort(variable), &bits);
    bits.into_iter().map(|bit| graph.and(is_valid, bit)).collect()
}
