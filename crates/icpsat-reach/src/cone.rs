//! Cones of influence, each in a store of its own, so that it can move between threads and be freed.
//!
//! Every run of a cone extends to a run of the whole machine. For that, a cone has all guards, and all
//! initial conditions and input rules that touch it; the machine's witness meets the others.

use icpsat_num::{Rank, Scale};
use icpsat_term::{Kind, Model, Term, TermMap, TermSet, Terms};

use crate::machine::{Latch, Machine};
use crate::ranges::Fact;

/// The cost of finding and copying one term.
pub(crate) const TICKS_PER_TERM: u64 = 250;

#[derive(Clone)]
pub(crate) struct Cone {
    pub(crate) terms: Terms,
    pub(crate) machine: Machine,
    /// The formulas whose cone it is.
    pub(crate) roots: Vec<Term>,
    /// For each variable, the one that it is a copy of.
    pub(crate) originals: TermMap<Term>,
}

impl Cone {
    /// The ranks of the constants of a scale's sort in the next values and the roots.
    pub(crate) fn constants(&self, scale: Scale) -> Vec<Rank> {
        let roots = Vec::from_iter(
            self.machine.latches.iter().map(|latch| latch.next).chain(self.roots.iter().copied()),
        );
        let values = self.terms.cone(&roots).into_iter().filter_map(|term| self.terms.value(term));
        values.filter(|value| value.sort() == scale.sort()).map(|value| scale.rank(value)).collect()
    }
}

/// Something that a variable brings into a cone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Latch(usize),
    Input(Term),
    Init(Term),
    InputRule(Term),
    Guard(Term),
    Fact(Term),
}

/// A machine, indexed so that cutting a cone from it costs only the size of the cone.
pub(crate) struct Cutter {
    pub(crate) terms: Terms,
    pub(crate) machine: Machine,
    parts: TermMap<Vec<Part>>,
    /// What every cone has.
    fixed_parts: Vec<Part>,
}

impl Cutter {
    pub(crate) fn new(terms: Terms, machine: Machine) -> Self {
        let mut parts = TermMap::new();
        parts.extend(
            machine
                .latches
                .iter()
                .enumerate()
                .map(|(index, latch)| (latch.current, vec![Part::Latch(index)])),
        );
        parts.extend(machine.inputs.iter().map(|&input| (input, vec![Part::Input(input)])));
        let fixed_parts = machine.guards.iter().map(|&guard| Part::Guard(guard)).collect();
        let mut cutter = Self { terms, machine: machine.clone(), parts, fixed_parts };
        machine.init.iter().for_each(|&formula| cutter.attach(formula, Part::Init));
        machine.input_rules.iter().for_each(|&formula| cutter.attach(formula, Part::InputRule));
        machine.facts.iter().for_each(|&formula| cutter.attach(formula, Part::Fact));
        cutter
    }

    /// Adds a fact to the cones with its latch that are cut from now on.
    pub(crate) fn add_fact(&mut self, Fact { latch, formula }: Fact) {
        self.machine.facts.push(formula);
        self.parts.entry(latch).or_default().push(Part::Fact(formula));
    }

    fn attach(&mut self, formula: Term, part: fn(Term) -> Part) {
        let cone = self.terms.cone(&[formula]);
        let variables = self.terms.variables(&[formula]);
        // A function ties together all formulas that call it.
        if variables.is_empty() || cone.iter().any(|&term| matches!(self.terms.kind(term), Kind::Call(_))) {
            self.fixed_parts.push(part(formula));
        }
        variables
            .into_iter()
            .for_each(|variable| self.parts.entry(variable).or_default().push(part(formula)));
    }

    pub(crate) fn cut(&self, roots: &[Term]) -> Cone {
        let mut terms = self.terms.sibling();
        let mut images = TermMap::new();
        let mut copy = |term| terms.import(&self.terms, term, &mut images);
        let mut machine = Machine::default();
        let mut originals = TermMap::new();
        for part in self.parts_under(roots) {
            match part {
                Part::Latch(index) => {
                    let Latch { current, next, initial } = self.machine.latches[index];
                    originals.insert(copy(current), current);
                    machine.latches.push(Latch {
                        current: copy(current),
                        next: copy(next),
                        initial: initial.map(&mut copy),
                    });
                }
                Part::Input(input) => {
                    originals.insert(copy(input), input);
                    machine.inputs.push(copy(input));
                }
                Part::Init(formula) => machine.init.push(copy(formula)),
                Part::InputRule(formula) => machine.input_rules.push(copy(formula)),
                Part::Guard(formula) => machine.guards.push(copy(formula)),
                Part::Fact(formula) => machine.facts.push(copy(formula)),
            }
        }
        let roots = roots.iter().map(|&root| copy(root)).collect();
        let values = originals.iter().filter_map(|(&copy, original)| {
            Some((copy, self.machine.witness.variables.get(original)?.clone()))
        });
        machine.witness = Model { variables: values.collect(), ..Model::default() };
        Cone { terms, machine, roots, originals }
    }

    fn parts_under(&self, roots: &[Term]) -> Vec<Part> {
        let mut found = self.fixed_parts.clone();
        let mut seen = TermSet::new();
        let mut stack = roots.to_vec();
        let mut followed = 0;
        loop {
            stack.extend(found[followed..].iter().map(|&part| match part {
                Part::Latch(index) => self.machine.latches[index].next,
                Part::Input(term)
                | Part::Init(term)
                | Part::InputRule(term)
                | Part::Guard(term)
                | Part::Fact(term) => term,
            }));
            followed = found.len();
            let Some(term) = stack.pop() else { break };
            if seen.insert(term) {
                stack.extend(self.terms.operands(term));
                found.extend(self.parts.get(&term).into_iter().flatten());
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}
