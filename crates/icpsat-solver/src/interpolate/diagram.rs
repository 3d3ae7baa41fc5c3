//! Restating a formula over bounds by way of an interval decision diagram.
//!
//! A proof repeats and nests the same few bounds; the diagram forgets how they were combined. Its tests
//! are upper bounds, ordered by variable and then by limit, so equivalent formulas get the same node.

use hashbrown::HashMap;
use icpsat_term::{IdVec, id};

use super::nnf::{Formulas, Junction, Node};
use crate::lit::Lit;

id!(Diagram);

const NEVER: Diagram = Diagram(0);
const ALWAYS: Diagram = Diagram(1);

/// The most different bounds. It also limits the depth of recursion.
const MAX_BOUNDS: usize = 256;
/// The most steps, of about 50 ns, for one formula.
const MAX_STEPS: usize = 40_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Test {
    bound: Lit,
    within: Diagram,
    above: Diagram,
}

struct Diagrams {
    tests: IdVec<Diagram, Test>,
    ids: HashMap<Test, Diagram>,
    choices: HashMap<[Diagram; 3], Diagram>,
    steps_left: usize,
}

/// The smallest of a formula, a disjunctive and a conjunctive normal form of it, as far as these are cheap.
pub(super) fn compact(formulas: &mut Formulas, root: Node) -> Node {
    let cone = formulas.cone(root);
    let (mut best, mut most) = (root, formulas.size(&cone));
    if cone.len() == 1 || cone.iter().filter(|node| matches!(node, Node::Lit(_))).count() > MAX_BOUNDS {
        return root;
    }
    let mut diagrams = Diagrams::new();
    let Some(diagram) = diagrams.of_formula(formulas, &cone) else { return root };
    for (goal, outer, inner) in [(ALWAYS, Junction::Or, Junction::And), (NEVER, Junction::And, Junction::Or)]
    {
        let Some(cubes) = diagrams.cover(diagram, goal, most) else { continue };
        let operand = |lit: Lit| Node::Lit(if goal == ALWAYS { lit } else { !lit });
        let operands = cubes.into_iter().map(|cube| formulas.join(inner, cube.into_iter().map(operand)));
        let operands = Vec::from_iter(operands);
        let form = formulas.join(outer, operands);
        let size = formulas.size(&formulas.cone(form));
        if size < most {
            (best, most) = (form, size);
        }
    }
    best
}

impl Diagrams {
    fn new() -> Self {
        let ends = [NEVER, ALWAYS].map(|end| Test { bound: Lit::TRUE, within: end, above: end });
        Self {
            tests: ends.to_vec().into(),
            ids: HashMap::new(),
            choices: HashMap::new(),
            steps_left: MAX_STEPS,
        }
    }

    /// The diagram of the last node of a cone.
    fn of_formula(&mut self, formulas: &Formulas, cone: &[Node]) -> Option<Diagram> {
        let mut images = HashMap::new();
        for &node in cone {
            let image = match node {
                Node::Lit(lit) => self.of_lit(lit),
                Node::Gate(gate) => {
                    let (junction, operands) = formulas.gate(gate);
                    let mut operands = operands.map(|operand| images[&operand]);
                    let first = operands.next()?;
                    operands.try_fold(first, |so_far, next| match junction {
                        Junction::And => self.choose([so_far, next, NEVER]),
                        Junction::Or => self.choose([so_far, ALWAYS, next]),
                    })?
                }
            };
            images.insert(node, image);
        }
        Some(images[cone.last()?])
    }

    fn of_lit(&mut self, lit: Lit) -> Diagram {
        if lit.side().is_lower() {
            self.intern(Test { bound: !lit, within: NEVER, above: ALWAYS })
        } else {
            self.intern(Test { bound: lit, within: ALWAYS, above: NEVER })
        }
    }

    fn intern(&mut self, test: Test) -> Diagram {
        // The test is idle if the values just above its limit fare like those within it.
        if self.branches(test.above, test.bound).0 == test.within {
            return test.above;
        }
        *self.ids.entry(test).or_insert_with(|| self.tests.push(test))
    }

    /// What is left of a diagram within a bound and above it. None of its tests comes before that bound.
    fn branches(&self, diagram: Diagram, bound: Lit) -> (Diagram, Diagram) {
        let test = self.tests[diagram];
        let within = if test.bound.var() == bound.var() { test.within } else { diagram };
        (within, if test.bound == bound { test.above } else { diagram })
    }

    /// If the first, then the second, else the third.
    fn choose(&mut self, operands: [Diagram; 3]) -> Option<Diagram> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match operands {
            [ALWAYS, only, _] | [NEVER, _, only] | [only, ALWAYS, NEVER] => return Some(only),
            [_, then, otherwise] if then == otherwise => return Some(then),
            _ if self.choices.contains_key(&operands) => return Some(self.choices[&operands]),
            _ => {}
        }
        let bound = operands.iter().filter(|&&it| it > ALWAYS).map(|&it| self.tests[it].bound).min()?;
        let branches = operands.map(|operand| self.branches(operand, bound));
        let (within, above) = (self.choose(branches.map(|it| it.0))?, self.choose(branches.map(|it| it.1))?);
        let choice = self.intern(Test { bound, within, above });
        self.choices.insert(operands, choice);
        Some(choice)
    }

    fn of_cube(&mut self, cube: &[Lit]) -> Option<Diagram> {
        cube.iter().try_rfold(ALWAYS, |rest, &lit| {
            let first = self.of_lit(lit);
            self.choose([first, rest, NEVER])
        })
    }

    /// Cubes that together hold exactly where the diagram gives `goal`, with at most `most` bounds in all.
    fn cover(&mut self, diagram: Diagram, goal: Diagram, mut most: usize) -> Option<Vec<Vec<Lit>>> {
        let whole = if goal == ALWAYS { diagram } else { self.choose([diagram, NEVER, ALWAYS])? };
        let (mut uncovered, mut cubes) = (whole, Vec::new());
        while uncovered != NEVER {
            let mut cube = self.path(uncovered);
            for index in (0..cube.len()).rev() {
                let lit = cube.remove(index);
                let wider = self.of_cube(&cube)?;
                if self.choose([wider, whole, ALWAYS])? != ALWAYS {
                    cube.insert(index, lit);
                }
            }
            let covered = self.of_cube(&cube)?;
            uncovered = self.choose([covered, NEVER, uncovered])?;
            most = most.checked_sub(cube.len())?;
            cubes.push(cube);
        }
        Some(cubes)
    }

    /// The bounds on a way from a diagram to [`ALWAYS`].
    fn path(&self, mut diagram: Diagram) -> Vec<Lit> {
        let mut path = Vec::new();
        while diagram != ALWAYS {
            let Test { bound, within, above } = self.tests[diagram];
            let is_within = within != NEVER && above != ALWAYS;
            path.push(if is_within { bound } else { !bound });
            diagram = if is_within { within } else { above };
        }
        path
    }
}

#[cfg(test)]
mod tests {
    use icpsat_num::Rank;
    use icpsat_term::Id;

    use super::*;
    use crate::lit::Var;

    const VARS: u32 = 3;
    const RANKS: i64 = 5;

    /// The value at the point whose ranks are the digits of `code`.
    fn holds(formulas: &Formulas, root: Node, code: i64) -> bool {
        let mut values = HashMap::new();
        for node in formulas.cone(root) {
            let value = match node {
                Node::Lit(lit) => {
                    let digit = (lit.var().index() as u32).checked_sub(1);
                    let rank = digit.map_or(0, |digit| code / RANKS.pow(digit) % RANKS);
                    lit.side().orient(Rank(rank)) <= lit.bound()
                }
                Node::Gate(gate) => match formulas.gate(gate) {
                    (Junction::And, mut operands) => operands.all(|operand| values[&operand]),
                    (Junction::Or, mut operands) => operands.any(|operand| values[&operand]),
                },
            };
            values.insert(node, value);
        }
        values[&root]
    }

    #[test]
    fn compaction_keeps_the_meaning_and_often_saves() {
        let mut halved = 0;
        for seed in 0..200 {
            let (mut rng, mut formulas) = (fastrand::Rng::with_seed(seed), Formulas::default());
            let mut pool = Vec::from_iter((0..10).map(|_| {
                let lit = Lit::new(
                    Var::from_index(rng.u32(1..=VARS) as usize).upper(),
                    Rank(rng.i64(0..RANKS - 1)),
                );
                Node::Lit(if rng.bool() { lit } else { !lit })
            }));
            for junction in [Junction::And, Junction::Or].repeat(12) {
                let operands = [pool[rng.usize(..pool.len())], pool[pool.len() - rng.usize(1..4)]];
                let node = formulas.join(junction, operands);
                pool.extend(matches!(node, Node::Gate(_)).then_some(node));
            }
            let root = pool[pool.len() - 1];
            let compacted = compact(&mut formulas, root);
            let agrees = |code| holds(&formulas, root, code) == holds(&formulas, compacted, code);
            assert!((0..RANKS.pow(VARS)).all(agrees), "seed {seed}");
            let [before, after] = [root, compacted].map(|node| formulas.size(&formulas.cone(node)));
            halved += usize::from(2 * after < before);
        }
        assert!(halved > 20, "{halved}");
    }
}
