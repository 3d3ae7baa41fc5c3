//! The part of a system that some targets depend on, in the input's own conjuncts.
//!
//! [`restrict`] only drops conjuncts, so what is safe in its result is safe in the system, whichever variables
//! are kept. A [`Slicer`] chooses them so that the converse holds too. It drops nothing but definitions of next
//! values, and conditions on inputs and on the first state that have been shown to be satisfiable.

use icpsat_num::Op;
use icpsat_solver::{Answer, Budget, Options, Statistics, solve};
use icpsat_term::{Kind, StateVariable, System, Target, Term, TermMap, TermSet, Terms};

/// The effort for showing that the conditions can be met. Past it, they are all kept.
const TICKS_FOR_CONDITIONS: u64 = 1_000_000_000;

/// The system of some variables and targets: the conjuncts that mention no other variable.
pub(crate) fn restrict(
    terms: &mut Terms,
    system: &System,
    variables: Vec<StateVariable>,
    targets: Vec<Target>,
) -> System {
    let kept: TermSet = variables.iter().flat_map(|variable| [variable.current, variable.next]).collect();
    let [constraint, init, trans] = [system.constraint, system.init, system.trans].map(|formula| {
        let outside = above(terms, &[formula], |term| terms.is_variable(term) && !kept.contains(&term));
        let mut conjuncts = terms.conjuncts(&[formula]);
        conjuncts.retain(|conjunct| !outside.contains(conjunct));
        terms.all(&conjuncts)
    });
    System { variables, constraint, init, trans, targets }
}

/// A system, indexed by what each variable brings into a slice.
pub(crate) struct Slicer {
    /// For a variable: its other half, its definition, and the conditions that mention it.
    ties: TermMap<Vec<Term>>,
    /// The conjuncts that every slice has, since they may end a run.
    fixed: Vec<Term>,
}

impl Slicer {
    pub(crate) fn new(terms: &mut Terms, system: &System, budget: Budget) -> Self {
        let nexts: TermSet = system.variables.iter().map(|variable| variable.next).collect();
        let with_next = above(terms, &[system.trans], |term| nexts.contains(&term));
        let states = system.variables.iter().filter(|variable| with_next.contains(&variable.next));
        let states: TermSet = states.flat_map(|variable| [variable.current, variable.next]).collect();
        let is_call = |term| matches!(terms.kind(term), Kind::Call(_));
        let rules = [system.constraint, system.trans];
        let with_state = above(terms, &rules, |term| states.contains(&term) || is_call(term));
        let with_call = above(terms, &[system.init], is_call);

        let halves =
            system.variables.iter().flat_map(|it| [(it.current, vec![it.next]), (it.next, vec![it.current])]);
        let mut this = Self { ties: halves.collect(), fixed: Vec::new() };
        let mut undefined = nexts;
        let (fixed, mut conditions): (Vec<Term>, Vec<Term>) =
            terms.conjuncts(&[system.init]).into_iter().partition(|it| with_call.contains(it));
        this.fixed = fixed;
        for conjunct in terms.conjuncts(&rules) {
            let definition = readings(terms, conjunct)
                .find(|(next, value)| !with_next.contains(value) && undefined.remove(next));
            match definition {
                Some((next, _)) => this.tie(next, conjunct),
                None if with_state.contains(&conjunct) => this.fixed.push(conjunct),
                None => conditions.push(conjunct),
            }
        }
        let mut budget = budget.with_ticks(TICKS_FOR_CONDITIONS);
        match solve(terms, &conditions, &Options::default(), &mut budget, &mut Statistics::default()) {
            Answer::Sat(_) => {
                for condition in conditions {
                    terms.variables(&[condition]).into_iter().for_each(|it| this.tie(it, condition));
                }
            }
            Answer::Unsat | Answer::Unknown(_) => this.fixed.extend(conditions),
        }
        this
    }

    fn tie(&mut self, variable: Term, conjunct: Term) {
        self.ties.entry(variable).or_default().push(conjunct);
    }

    /// The system of the variables that some targets, and some other formulas, depend on.
    pub(crate) fn slice(
        &self,
        terms: &mut Terms,
        system: &System,
        targets: &[&Target],
        others: &[Term],
    ) -> System {
        let roots = targets.iter().map(|target| target.condition).chain(others.iter().copied());
        let variables = self.variables(terms, system, roots).map(|position| system.variables[position]);
        restrict(terms, system, variables.collect(), targets.iter().copied().cloned().collect())
    }

    /// The positions of the variables that some formulas depend on.
    pub(crate) fn variables<'a, I: Iterator<Item = Term>>(
        &self,
        terms: &Terms,
        system: &'a System,
        roots: I,
    ) -> impl Iterator<Item = usize> + use<'a, I> {
        let (mut seen, mut stack) = (TermSet::new(), Vec::from_iter(roots.chain(self.fixed.iter().copied())));
        while let Some(term) = stack.pop() {
            if seen.insert(term) {
                stack.extend(terms.operands(term).iter().chain(self.ties.get(&term).into_iter().flatten()));
            }
        }
        (0..system.variables.len())
            .filter(move |&position| seen.contains(&system.variables[position].current))
    }
}

/// The terms under the roots that are marked, or have a marked subterm.
fn above(terms: &Terms, roots: &[Term], is_marked: impl Fn(Term) -> bool) -> TermSet {
    let mut found = TermSet::new();
    for term in terms.cone(roots) {
        if is_marked(term) || terms.operands(term).iter().any(|operand| found.contains(operand)) {
            found.insert(term);
        }
    }
    found
}

/// The ways to read a formula as `left = right`.
fn readings(terms: &Terms, formula: Term) -> impl Iterator<Item = (Term, Term)> {
    let readings = match terms.application(formula) {
        Some((Op::Eq, &[a, b])) => vec![(a, b), (b, a)],
        Some((Op::Not, &[a])) => vec![(a, Term::FALSE)],
        _ => vec![(formula, Term::TRUE)],
    };
    readings.into_iter()
}
