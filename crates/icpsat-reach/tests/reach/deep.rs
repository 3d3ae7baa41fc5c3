//! Small systems whose goals lie far deeper than an unrolling reaches, under a limit in ticks.

use icpsat_num::{BitVec, Format, Op, RoundingMode, Signedness, Sort};
use icpsat_reach::{Observer, Report, Settings, Verdict, decide};
use icpsat_solver::Budget;
use icpsat_term::lanes::word;
use icpsat_term::{Model, StateVariable, System, Target, Term, Terms, Trace};

const TICKS: u64 = 3_000_000_000;
const WORD: Sort = Sort::BitVec(32);
const SINGLE: Sort = Sort::Float(Format::SINGLE);

#[derive(Default)]
struct Builder {
    terms: Terms,
    variables: Vec<StateVariable>,
    init: Vec<Term>,
    trans: Vec<Term>,
    constraint: Vec<Term>,
}

#[derive(Default)]
struct Traces(Vec<(Term, Option<Trace>)>);

impl Observer for Traces {
    fn report(&mut self, report: Report<'_>) {
        let trace = if let Verdict::Unsafe { trace, .. } = report.verdict { trace } else { None };
        self.0.push((report.target.condition, trace));
    }
}

impl Builder {
    fn op<const N: usize>(&mut self, op: Op, operands: [Term; N]) -> Term {
        self.terms.apply(op, &operands)
    }

    fn integer(&mut self, value: u32) -> Term {
        self.terms.constant(BitVec::new(32, value))
    }

    fn single(&mut self, value: f32) -> Term {
        self.terms.constant(word::to_value(SINGLE, f64::from(value).to_bits()))
    }

    fn equals(&mut self, term: Term, value: u32) -> Term {
        let value = self.integer(value);
        self.op(Op::Eq, [term, value])
    }

    fn successor(&mut self, term: Term) -> Term {
        let one = self.terms.constant(BitVec::new(self.terms.sort(term).width(), 1u8));
        self.op(Op::BvAdd, [term, one])
    }

    fn variable(&mut self, sort: Sort) -> StateVariable {
        let [current, next] =
            ["", "'"].map(|mark| self.terms.variable(format!("v{}{mark}", self.variables.len()), sort));
        self.variables.push(StateVariable { current, next, signedness: Signedness::Unsigned });
        self.variables[self.variables.len() - 1]
    }

    /// A variable that starts at zero.
    fn state(&mut self, sort: Sort) -> StateVariable {
        let (variable, zero) = (self.variable(sort), self.terms.constant(sort.default_value()));
        self.init.push(self.terms.apply(Op::Eq, &[variable.current, zero]));
        variable
    }

    fn latch(&mut self, sort: Sort, next: impl FnOnce(&mut Self, Term) -> Term) -> Term {
        let variable = self.state(sort);
        let value = next(self, variable.current);
        self.trans.push(self.terms.apply(Op::Eq, &[variable.next, value]));
        variable.current
    }

    /// Whether a condition has held in the last `steps` steps.
    fn debounced(&mut self, condition: Term, steps: u32) -> Term {
        let count = self.latch(WORD, |this, count| {
            let (is_full, more, zero) = (this.equals(count, steps), this.successor(count), this.integer(0));
            let saturated = this.op(Op::Ite, [is_full, count, more]);
            this.op(Op::Ite, [condition, saturated, zero])
        });
        self.equals(count, steps)
    }

    /// A condition on a new input that one value in four billion meets.
    fn needle(&mut self) -> Term {
        let (input, mask) = (self.variable(WORD).current, self.integer(0x5a5a_1234));
        let (masked, offset) = (self.op(Op::BvXor, [input, mask]), self.integer(0x0123_4567));
        let sum = self.op(Op::BvAdd, [masked, offset]);
        self.equals(sum, 0x7654_3210)
    }

    /// The depths of the traces that are found, in the order of the goals. Each is checked by evaluation.
    fn depths(&mut self, goals: &[Term], settings: &Settings) -> Vec<Option<usize>> {
        let [init, trans, constraint] =
            [&self.init, &self.trans, &self.constraint].map(|list| self.terms.all(list));
        let target = |(index, &condition): (usize, &Term)| Target { name: index.to_string(), condition };
        let targets = goals.iter().enumerate().map(target).collect();
        let system = System { variables: self.variables.clone(), constraint, init, trans, targets };
        let (settings, mut traces) = (Settings { keep_traces: true, ..settings.clone() }, Traces::default());
        let (targets, budget) = (Vec::from_iter(&system.targets), Budget::default().with_ticks(TICKS));
        decide(self.terms.clone(), &system, &targets, &settings, &budget, &mut traces).unwrap();
        let depth = |&goal: &Term| {
            let states = &traces.0.iter().find(|report| report.0 == goal)?.1.as_ref()?.states;
            for (step, state) in states.iter().enumerate() {
                let mut model = Model::default();
                model
                    .variables
                    .extend(self.variables.iter().map(|variable| variable.current).zip(state.clone()));
                let next = states.get(step + 1).cloned();
                let formulas = [
                    constraint,
                    if step == 0 { init } else { Term::TRUE },
                    if next.is_some() { trans } else { goal },
                ];
                model.variables.extend(
                    self.variables.iter().map(|variable| variable.next).zip(next.unwrap_or_default()),
                );
                assert!(model.satisfies(&self.terms, &formulas), "step {step}");
            }
            Some(states.len() - 1)
        };
        goals.iter().map(depth).collect()
    }

    fn depth(&mut self, goal: Term) -> Option<usize> {
        self.depths(&[goal], &Settings::default())[0]
    }
}

#[test]
fn debouncers_behind_debouncers_and_needles() {
    let mut system = Builder::default();
    let mut goal = Term::TRUE;
    for steps in [3000, 500, 2000] {
        let needle = system.needle();
        let enabled = system.op(Op::And, [goal, needle]);
        goal = system.debounced(enabled, steps);
    }
    let depth = system.depth(goal);
    assert!(depth >= Some(5500), "{depth:?}");
    assert_eq!(system.depth(goal), depth, "the search is deterministic");
}

#[test]
fn integrator_with_a_tiny_gain() {
    let mut system = Builder::default();
    let [zero, gain, low, high, limit] = [0.0, 1e-4, -1.0, 1.0, 2.0].map(|value| system.single(value));
    let (input, enabled) = (system.variable(SINGLE).current, system.variable(Sort::Bool).current);
    system.constraint = vec![system.op(Op::FpLe, [low, input]), system.op(Op::FpLe, [input, high])];
    let integral = system.latch(SINGLE, |system, integral| {
        let increment = system.op(Op::FpMul(RoundingMode::NearestEven), [input, gain]);
        let sum = system.op(Op::FpAdd(RoundingMode::NearestEven), [integral, increment]);
        system.op(Op::Ite, [enabled, sum, zero])
    });
    let goal = system.op(Op::FpLt, [limit, integral]);
    assert!(system.depth(goal) > Some(19_000));
}

#[test]
fn modes_that_each_need_another_input_held() {
    let mut system = Builder::default();
    let command = system.variable(WORD).current;
    let exits = [17, 4, 900, 33, 5].map(|code| {
        let is_given = system.equals(command, code);
        system.debounced(is_given, 300)
    });
    let modes = [0, 8, 3, 16, 1, 9];
    let mode = system.latch(WORD, |system, mode| {
        modes.windows(2).zip(exits).fold(mode, |otherwise, (edge, exit)| {
            let (is_here, there) = (system.equals(mode, edge[0]), system.integer(edge[1]));
            let leaves = system.op(Op::And, [is_here, exit]);
            system.op(Op::Ite, [leaves, there, otherwise])
        })
    });
    let goal = system.equals(mode, 9);
    assert!(system.depth(goal) > Some(1500));
}

#[test]
fn loop_given_as_a_relation() {
    let mut system = Builder::default();
    let [place, count] = [0; 2].map(|_| system.state(WORD));
    let (more, is_done) = (system.successor(count.current), system.equals(count.current, 2000));
    let goes_on = system.terms.not(is_done);
    let edges = [(0, goes_on, 1, count.current), (1, Term::TRUE, 0, more), (0, is_done, 2, count.current)];
    let edges = edges.map(|(from, guard, to, value)| {
        let parts = [
            system.equals(place.current, from),
            guard,
            system.equals(place.next, to),
            system.op(Op::Eq, [count.next, value]),
        ];
        system.terms.all(&parts)
    });
    system.trans.push(system.terms.any(&edges));
    let goal = system.equals(place.current, 2);
    assert_eq!(system.depth(goal), Some(4001));
}

#[test]
fn many_goals_beside_a_wide_counter() {
    let mut system = Builder::default();
    let clock = system.latch(Sort::BitVec(100), Builder::successor);
    let (low, command) =
        (system.op(Op::Extract { high: 31, low: 0 }, [clock]), system.variable(WORD).current);
    let goals = Vec::from_iter((0..40).map(|code| {
        let is_given = system.equals(command, 1000 * code);
        let parts = [system.debounced(is_given, 30), system.equals(low, 40 + code)];
        system.terms.all(&parts)
    }));
    assert_eq!(system.depths(&goals, &Settings::default()), Vec::from_iter((40..80).map(Some)));
}

#[test]
fn deep_traces_keep_to_the_depths_asked_for() {
    let mut system = Builder::default();
    let input = system.variable(Sort::Bool).current;
    let goal = system.debounced(input, 100);
    let settings = Settings { start_depth: 700, max_depth: 700, ..Settings::default() };
    assert_eq!(system.depths(&[goal], &settings), [Some(700)]);
}

#[test]
fn a_counter_behind_a_prescaler() {
    let mut system = Builder::default();
    let prescaler = system.latch(WORD, |system, count| {
        let (is_full, zero, more) = (system.equals(count, 499), system.integer(0), system.successor(count));
        system.op(Op::Ite, [is_full, zero, more])
    });
    let ticks = system.equals(prescaler, 499);
    let count = system.latch(WORD, |system, count| {
        let more = system.successor(count);
        system.op(Op::Ite, [ticks, more, count])
    });
    let goal = system.equals(count, 100);
    assert_eq!(system.depth(goal), Some(50_000));
}
