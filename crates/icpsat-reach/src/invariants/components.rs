//! The feedback loops of a machine: strongly connected components, by Tarjan's algorithm.

use icpsat_term::{Term, TermMap, Terms};

/// The components of the graph in which a term leads to its operands and a latch to its next value. Each
/// comes after those that it leads to, with its terms in the order of evaluation.
pub(super) fn components(terms: &Terms, roots: &[Term], nexts: &TermMap<Term>) -> Vec<Vec<Term>> {
    /// The number of a term whose component is complete.
    const DONE: usize = usize::MAX;
    struct Visit {
        term: Term,
        taken: usize,
        /// The least position on the stack that it is known to reach.
        low: usize,
    }

    let mut components = Vec::new();
    let mut positions = TermMap::new();
    let mut stack = Vec::new();
    let mut path: Vec<Visit> = Vec::new();
    let mut roots = roots.iter();
    loop {
        let successor = match path.last_mut() {
            None => match roots.next() {
                Some(root) => Some(root),
                None => return components,
            },
            Some(visit) => {
                visit.taken += 1;
                nexts
                    .get(&visit.term)
                    .map_or(terms.operands(visit.term), std::slice::from_ref)
                    .get(visit.taken - 1)
            }
        };
        let reached = match successor {
            Some(&term) => *positions.entry(term).or_insert_with(|| {
                path.push(Visit { term, taken: 0, low: stack.len() });
                stack.push(term);
                stack.len() - 1
            }),
            None => {
                let visit = path.pop().expect("the path has just been read");
                if visit.low == positions[&visit.term] {
                    let mut component = stack.split_off(visit.low);
                    positions.extend(component.iter().map(|&term| (term, DONE)));
                    component.sort_unstable();
                    components.push(component);
                }
                visit.low
            }
        };
        if let Some(visit) = path.last_mut() {
            visit.low = visit.low.min(reached);
        }
    }
}
