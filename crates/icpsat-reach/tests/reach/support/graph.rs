//! Explicit-state search, and the checking of evidence by enumeration.

use std::collections::BTreeSet;

use icpsat_num::Value;
use icpsat_reach::Invariant;
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::random::all_values;
use icpsat_term::{Functions, System, Term, Terms, Trace};

type States = BTreeSet<usize>;

pub(crate) struct Graph {
    states: Vec<Vec<Value>>,
    valid: States,
    initial: States,
    successors: Vec<States>,
    targets: Vec<States>,
}

/// The positions of the points at which a formula holds.
fn holding<'a>(
    terms: &Terms,
    variables: &[Term],
    formula: Term,
    points: impl Iterator<Item = Vec<&'a Value>>,
) -> States {
    let mut evaluator = Evaluator::new(terms, variables, &[formula]);
    let mut found = States::new();
    for (chunk, points) in Vec::from_iter(points).chunks(LANES).enumerate() {
        for (lane, point) in points.iter().enumerate() {
            point.iter().enumerate().for_each(|(input, value)| evaluator.set(input, lane, value));
        }
        evaluator.run(&Functions::default());
        found.extend(
            (0..points.len())
                .filter(|&lane| evaluator.output(0)[lane] == word::TRUE)
                .map(|lane| chunk * LANES + lane),
        );
    }
    found
}

impl Graph {
    pub(crate) fn new(terms: &Terms, system: &System) -> Self {
        let (currents, nexts): (Vec<Term>, Vec<Term>) =
            system.variables.iter().map(|variable| (variable.current, variable.next)).unzip();
        let mut states = vec![Vec::new()];
        for values in currents.iter().map(|&variable| all_values(terms.sort(variable))) {
            states = states
                .iter()
                .flat_map(|state| {
                    values.iter().map(move |value| [&state[..], std::slice::from_ref(value)].concat())
                })
                .collect();
        }
        let states_of =
            |formula| holding(terms, &currents, formula, states.iter().map(|state| state.iter().collect()));
        let valid = states_of(system.constraint);
        let pairs =
            states.iter().flat_map(|from| states.iter().map(move |to| from.iter().chain(to).collect()));
        let mut successors = vec![States::new(); states.len()];
        for pair in holding(terms, &[&currents[..], &nexts].concat(), system.trans, pairs) {
            successors[pair / states.len()].extend(valid.get(&(pair % states.len())));
        }
        let targets = system.targets.iter().map(|target| states_of(target.condition)).collect();
        Self { initial: &states_of(system.init) & &valid, valid, successors, targets, states }
    }

    fn image(&self, states: &States) -> States {
        states.iter().flat_map(|&state| &self.successors[state]).copied().collect()
    }

    /// The least depth from `start` on at which a target is reached.
    pub(crate) fn least_depth(&self, target: usize, start: usize) -> Option<usize> {
        let mut layer = (0..start).fold(self.initial.clone(), |layer, _| self.image(&layer));
        let (mut seen, mut depth) = (States::new(), start);
        while !layer.is_empty() && layer.is_disjoint(&self.targets[target]) {
            seen.extend(&layer);
            layer = &self.image(&layer) - &seen;
            depth += 1;
        }
        (!layer.is_empty()).then_some(depth)
    }

    pub(crate) fn check_trace(&self, target: usize, trace: &Trace) {
        let path = Vec::from_iter(
            trace.states.iter().map(|state| self.states.iter().position(|known| known == state).unwrap()),
        );
        assert!(self.initial.contains(&path[0]) && self.targets[target].contains(&path[path.len() - 1]));
        assert!(path.windows(2).all(|step| self.successors[step[0]].contains(&step[1])));
    }

    pub(crate) fn check_invariant(&self, target: usize, Invariant { terms, formula, k }: Invariant<'_>) {
        let variables = terms.variables(&[formula]);
        let columns = Vec::from_iter(
            variables.iter().map(|&variable| terms.name(variable).unwrap().parse::<usize>().unwrap()),
        );
        let points = self.states.iter().map(|state| columns.iter().map(|&column| &state[column]).collect());
        let inside = &holding(terms, &variables, formula, points) & &self.valid;
        assert!(inside.is_disjoint(&self.targets[target]), "it does not exclude the target");
        let (mut from_start, mut from_inside) = (self.initial.clone(), inside.clone());
        for _ in 0..k {
            assert!(from_start.is_subset(&inside), "it does not hold at first");
            (from_start, from_inside) = (self.image(&from_start), self.image(&(&from_inside & &inside)));
        }
        assert!(k > 0 && from_inside.is_subset(&inside), "it is not inductive");
    }
}
