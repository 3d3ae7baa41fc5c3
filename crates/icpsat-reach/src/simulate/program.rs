//! What the lanes evaluate in one epoch.
//!
//! The evaluator's inputs are always all variables of the plant, but only the latches that the open roots
//! depend on are computed. Those get fewer and never more, so the states of earlier epochs stay good.

use icpsat_term::lanes::Evaluator;
use icpsat_term::{Term, TermMap, TermSet};

use super::guide::{Guide, ObjectiveId};
use super::plant::Plant;
use super::wishes::Wish;
use crate::cone::Cone;
use crate::snapshot::Layout;

/// The conditions that are aimed at in one epoch: so many that their distances cost about what the system does.
const LEAST_AIMS: usize = 12;
const TERMS_PER_AIM: usize = 80;

/// The outputs that every program starts with: the conditions on the first state and on a step.
pub(super) const INIT: usize = 0;
pub(super) const GUARD: usize = 1;

/// What is evaluated in one epoch. Each item comes with its output.
pub(super) struct Program {
    pub(super) evaluator: Evaluator,
    pub(super) layout: Layout,
    /// The positions of the variables that matter and whose values are drawn.
    pub(super) free_latches: Vec<usize>,
    pub(super) inputs: Vec<usize>,
    pub(super) latches: Vec<(usize, usize)>,
    pub(super) roots: Vec<(usize, usize)>,
    pub(super) conditions: Vec<(Wish, usize)>,
    pub(super) objectives: Vec<(ObjectiveId, usize)>,
    /// The number of roots that it was compiled for.
    pub(super) root_count: usize,
}

impl Program {
    /// The program for the roots of an earlier one, or else for all.
    pub(super) fn new(plant: &mut Plant, guide: &mut Guide, earlier: Option<&[(usize, usize)]>) -> Self {
        let Cone { terms, machine, roots, .. } = &mut plant.cone;
        let open: Vec<usize> = match earlier {
            Some(earlier) => earlier.iter().map(|&(root, _)| root).collect(),
            None => (0..roots.len()).collect(),
        };
        let mut outputs =
            vec![terms.all(&machine.init), terms.all(&[&machine.input_rules[..], &machine.guards].concat())];
        let mut aims = Vec::from_iter(open.iter().map(|&root| roots[root]));
        aims.extend(&machine.guards);
        let live = plant.influences(&aims, usize::MAX);
        let conditions = guide.unmet(plant, &live);
        if earlier.is_some() {
            guide.aim_at(plant, &conditions, open.len(), LEAST_AIMS + live.len() / TERMS_PER_AIM);
        }
        let is_live = TermSet::from_iter(live);
        guide.rare.retain(|condition| is_live.contains(&condition.term));

        let distances = Vec::from_iter(
            guide.active.iter().map(|&id| (id, guide.objectives[id].distance(&mut plant.cone.terms))),
        );
        let Cone { terms, machine, roots, .. } = &plant.cone;
        let mut known = TermMap::new();
        let mut output = |term: Term| {
            *known.entry(term).or_insert_with(|| {
                outputs.push(term);
                outputs.len() - 1
            })
        };
        let live_positions =
            || (0..plant.variables.len()).filter(|&position| is_live.contains(&plant.variables[position]));
        let latches = live_positions()
            .filter_map(|position| Some((position, output(machine.latches.get(position)?.next))));
        let (free_latches, inputs) = live_positions()
            .filter(|&position| plant.sources[position].is_some())
            .partition(|&position| position < plant.latch_count());
        // A variable that is only constrained must still be put back with a state, to stay within its rules.
        let constrained = TermSet::from_iter(terms.variables(&machine.init));
        let places = plant.variables.iter().enumerate().map(|(position, variable)| {
            let matters = position >= plant.latch_count()
                || is_live.contains(variable)
                || constrained.contains(variable);
            matters.then(|| (position, terms.sort(*variable)))
        });
        Self {
            latches: latches.collect(),
            roots: open.iter().map(|&root| (root, output(roots[root]))).collect(),
            conditions: conditions.into_iter().map(|condition| (condition, output(condition.term))).collect(),
            objectives: distances.into_iter().map(|(id, distance)| (id, output(distance))).collect(),
            evaluator: Evaluator::new(terms, &plant.variables, &outputs),
            layout: Layout::new(places),
            free_latches,
            inputs,
            root_count: open.len(),
        }
    }
}
