//! Random simulation, one run a lane.
//!
//! Controllers reach their deep states when inputs hold still at extreme values, and their shallow ones
//! when inputs jump about. So each run has its own pace of change and its own taste for extremes, and
//! short and long episodes get about equal time.

use fastrand::Rng;
use icpsat_num::{Interval, Op, Rank, Scale, Signedness};
use icpsat_solver::{Budget, Options, Solver};
use icpsat_term::lanes::{Evaluator, LANES, word};
use icpsat_term::{Functions, Term, Terms};

use crate::Settings;
use crate::cone::Cone;
use crate::replay::Run;

/// The length of the shortest episodes. Each longer kind is four times as long and as rare.
const SHORTEST_EPISODE: usize = 6;
/// The kinds of episode.
const LENGTHS: u32 = 7;
/// The changes logged in one episode, past which it ends.
const MAX_CHANGES: usize = 4 << 20;
/// The cost of drawing and logging one value.
const TICKS_PER_CHANGE: u64 = 20;

/// A variable whose values are drawn.
struct Source {
    /// Its position among the evaluator's inputs.
    position: usize,
    scale: Scale,
    /// Its likely range. That of a float leaves NaN out.
    range: Interval,
    may_be_nan: bool,
    /// The constants that it is compared with, and others of its sort.
    landmarks: Vec<Rank>,
}

/// How a run treats one input.
#[derive(Clone, Copy, Default)]
struct Habit {
    /// The step of the next change.
    due: u32,
    /// The longest that it holds a value.
    patience: u32,
}

#[derive(Clone, Copy)]
struct Change {
    step: u32,
    source: u32,
    word: u64,
}

pub(crate) struct Simulator {
    cone: Cone,
    variables: Vec<Term>,
    /// From latches and inputs to the next latches, the conditions of the first state and of a step, and
    /// the targets.
    evaluator: Evaluator,
    /// The latches without an initial value, and then the inputs.
    sources: Vec<Source>,
    free_latches: usize,
    rng: Rng,
    episodes: u64,
    /// The length of the current episode, and the steps done.
    length: usize,
    step: usize,
    alive: [bool; LANES],
    /// For each run, the chance in 256 that a drawn value is an end of its range.
    boldness: [u8; LANES],
    habits: Vec<[Habit; LANES]>,
    logs: Vec<Vec<Change>>,
}

impl Simulator {
    pub(crate) fn new(mut cone: Cone, seed: u64) -> Self {
        let Cone { terms, machine, roots, .. } = &mut cone;
        let variables = machine.variables();
        let mut outputs: Vec<Term> = machine.latches.iter().map(|latch| latch.next).collect();
        outputs.extend([
            terms.all(&machine.init),
            terms.all(&[&machine.input_rules[..], &machine.guards].concat()),
        ]);
        outputs.extend(&*roots);
        let evaluator = Evaluator::new(terms, &variables, &outputs);

        let is_drawn =
            |&position: &usize| machine.latches.get(position).is_none_or(|latch| latch.initial.is_none());
        let drawn: Vec<(usize, Term)> =
            (0..variables.len()).filter(is_drawn).map(|position| (position, variables[position])).collect();
        let sources = sources(terms, &drawn, &[&machine.init[..], &machine.input_rules].concat(), &outputs);
        Self {
            free_latches: sources.iter().filter(|source| source.position < machine.latches.len()).count(),
            habits: vec![[Habit::default(); LANES]; sources.len()],
            cone,
            variables,
            evaluator,
            sources,
            rng: Rng::with_seed(seed),
            episodes: 0,
            length: 0,
            step: 0,
            alive: [false; LANES],
            boldness: [0; LANES],
            logs: vec![Vec::new(); LANES],
        }
    }

    /// Simulates until the budget ends, or an episode that has reached some of the `open` roots. Those are
    /// removed from the list, and returned with runs that reach them.
    pub(crate) fn advance(
        &mut self,
        open: &mut Vec<usize>,
        settings: &Settings,
        budget: &mut Budget,
    ) -> (Vec<usize>, Vec<Run>) {
        let latches = self.cone.machine.latches.len();
        let (mut reached, mut depths) = (Vec::new(), [None; LANES]);
        while !open.is_empty() && !budget.is_exhausted() {
            if self.step >= self.length {
                if !reached.is_empty() {
                    break;
                }
                self.start_episode(settings);
            }
            let changes = self.draw_values();
            self.evaluator.run(&Functions::default());
            budget.spend(
                self.evaluator.ticks()
                    + TICKS_PER_CHANGE * (changes + self.variables.len() + open.len()) as u64,
            );
            if self.step == 0 {
                self.keep_alive(latches);
            }
            if settings.admits(self.step) {
                open.retain(|&root| {
                    let row = self.evaluator.output(latches + 2 + root);
                    let Some(lane) = (0..LANES).find(|&lane| row[lane] == word::TRUE && self.alive[lane])
                    else {
                        return true;
                    };
                    depths[lane] = Some(self.step);
                    reached.push(root);
                    false
                });
            }
            self.keep_alive(latches + 1);
            (0..latches).for_each(|latch| self.evaluator.feed(latch, latch));
            self.step += 1;
            if !self.alive.contains(&true) || self.logs.iter().map(Vec::len).sum::<usize>() > MAX_CHANGES {
                self.length = self.step;
            }
        }
        (reached, (0..LANES).filter_map(|lane| Some(self.run(lane, depths[lane]?))).collect())
    }

    fn keep_alive(&mut self, condition: usize) {
        let row = self.evaluator.output(condition);
        self.alive.iter_mut().zip(row).for_each(|(alive, &word)| *alive &= word == word::TRUE);
    }

    fn start_episode(&mut self, settings: &Settings) {
        self.episodes += 1;
        let kind = (self.episodes.trailing_zeros() / 2).min(LENGTHS - 1);
        let steps = (SHORTEST_EPISODE << (2 * kind)).saturating_add(settings.start_depth);
        (self.length, self.step) = (steps.min(settings.max_depth.saturating_add(1)), 0);
        self.alive = [true; LANES];
        self.logs.iter_mut().for_each(Vec::clear);

        let Cone { terms, machine, .. } = &self.cone;
        for (position, &variable) in self.variables.iter().enumerate() {
            let start = machine.latches.get(position).and_then(|latch| terms.value(latch.initial?));
            match start.or_else(|| machine.witness.variables.get(&variable)) {
                Some(value) => self.evaluator.fill(position, value),
                None => self.evaluator.fill(position, &terms.sort(variable).default_value()),
            }
        }
        for lane in 0..LANES {
            self.boldness[lane] = [30, 100, 180, 250][self.rng.usize(..4)];
            let restless = [0, 20, 80, 256][self.rng.usize(..4)];
            for (index, habits) in self.habits.iter_mut().enumerate() {
                let moves = index >= self.free_latches && self.rng.u32(..256) < restless;
                let patience = if moves { 1 << self.rng.u32(..=self.length.ilog2().min(30)) } else { 0 };
                // The first run starts from the witness, which meets conditions that chance would not.
                let keeps_witness = lane == 0 && index < self.free_latches;
                habits[lane] = Habit { due: if keeps_witness { u32::MAX } else { 0 }, patience };
            }
        }
    }

    /// Gives new values to the sources that are due, and returns their number.
    fn draw_values(&mut self) -> usize {
        let (step, mut changes) = (self.step as u32, 0);
        for (index, (source, habits)) in self.sources.iter().zip(&mut self.habits).enumerate() {
            for (lane, habit) in habits.iter_mut().enumerate().filter(|(_, habit)| habit.due == step) {
                let word = word::from_rank(source.scale, source.draw(&mut self.rng, self.boldness[lane]));
                self.evaluator.input_mut(source.position)[lane] = word;
                self.logs[lane].push(Change { step, source: index as u32, word });
                habit.due =
                    if habit.patience == 0 { u32::MAX } else { step + self.rng.u32(1..=habit.patience) };
                changes += 1;
            }
        }
        changes
    }

    fn run(&self, lane: usize, depth: usize) -> Run {
        // The inputs of the last step were not checked, and are not needed.
        let counts =
            |change: &&Change| (change.step as usize) < depth || (change.source as usize) < self.free_latches;
        let changes = self.logs[lane].iter().filter(counts).map(|change| {
            let source = &self.sources[change.source as usize];
            let variable = self.cone.originals[&self.variables[source.position]];
            (change.step as usize, variable, word::to_value(source.scale.sort(), change.word))
        });
        Run { depth, changes: changes.collect(), functions: Functions::default() }
    }
}

/// The sources for the narrow ones among some variables, with the ranges that `conditions` give them.
fn sources(
    terms: &mut Terms,
    variables: &[(usize, Term)],
    conditions: &[Term],
    outputs: &[Term],
) -> Vec<Source> {
    let [mut all_values, mut numbers] = [0; 2].map(|_| Solver::new(Options::default()));
    for &(_, variable) in variables {
        if terms.sort(variable).format().is_some() && terms.sort(variable).is_narrow() {
            let nan = terms.is_nan(variable);
            let number = terms.rewrite(Op::Not, &[nan]);
            numbers.assert(terms, number);
        }
    }
    for solver in [&mut all_values, &mut numbers] {
        conditions.iter().for_each(|&condition| solver.assert(terms, condition));
        solver.propagate();
    }
    let constants: Vec<_> =
        terms.cone(outputs).into_iter().filter_map(|term| terms.value(term).cloned()).collect();
    let source = |&(position, variable): &(usize, Term)| {
        let (scale, range) = numbers.range(terms, variable, Signedness::Signed)?;
        let may_be_nan = matches!(scale, Scale::Float(format) if all_values.range(terms, variable, Signedness::Signed)?.1.contains(format.nan_rank()));
        let ranks =
            constants.iter().filter(|value| value.sort() == scale.sort()).map(|value| scale.rank(value));
        Some(Source {
            position,
            scale,
            range,
            may_be_nan,
            landmarks: ranks.filter(|&rank| range.contains(rank)).collect(),
        })
    };
    variables.iter().filter_map(source).collect()
}

impl Source {
    fn draw(&self, rng: &mut Rng, boldness: u8) -> Rank {
        let Interval { lo, hi } = self.range;
        if rng.u8(..) < boldness {
            return if rng.bool() { lo } else { hi };
        }
        let rank = match (rng.u8(..16), self.scale) {
            (0, Scale::Float(format)) if self.may_be_nan && rng.bool() => return format.nan_rank(),
            (_, Scale::Bool | Scale::Mode) | (0, _) => Rank(rng.i64(lo.0..=hi.0)),
            (1, Scale::Float(_)) => Rank::ZERO,
            (2..5, _) if !self.landmarks.is_empty() => {
                Rank(self.landmarks[rng.usize(..self.landmarks.len())].0.saturating_add(rng.i64(-1..=1)))
            }
            (_, Scale::Float(format)) => {
                // Without a range, sizes from a thousandth to a million.
                let (lo, hi, size) =
                    (format.to_f64(lo), format.to_f64(hi), f64::from(rng.i8(-10..=20)).exp2());
                let (lo, hi) = if hi - lo < 1e12 {
                    (lo, hi)
                } else {
                    (lo.max(hi.min(0.0) - size), hi.min(lo.max(0.0) + size))
                };
                format.nearest_rank(lo + (hi - lo) * rng.f64())
            }
            (5..10, scale) => scale.wrap(rng.i8(-4..=16).into()),
            _ => Rank(rng.i64(lo.0..=hi.0)),
        };
        self.range.clamp(rank)
    }
}
