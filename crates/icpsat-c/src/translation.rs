//! The result of the front end: two systems over named variables, and what it takes to explain their runs.

use hashbrown::HashMap;
use icpsat_num::{Op, Signedness, Sort};
use icpsat_term::{Id, IdVec, StateVariable, System, Target, Term, TermMap, TermSet, Terms};

use crate::automaton::{Aspect, Automaton};
use crate::execute::{Context, Oracle};
use crate::ir::BlockId;
use crate::machine::{Control, Latch, Machine, Reading, without_unknowns};
use crate::{FileId, Hazard, Origin, Position, Question, SourceFile, Start};

/// The name of the one target of [`Question::Error`].
const ERROR: &str = "error";
/// The name of the program counter, which no variable of C can have.
pub(crate) const COUNTER: &str = "@location";

/// A program as transition systems. Each has a target for each goal, which is reached one step after the
/// goal is, and lists the inputs first among its variables.
pub struct Translation {
    /// The store of all its terms.
    pub terms: Terms,
    /// It has every run of the program, so what is safe in it is unreachable.
    pub lenient: System,
    /// It has only runs without hazards. They are the program's unless they call an inexact function.
    pub strict: System,
    /// The error, or the coverage goals.
    pub goals: Vec<Goal>,
    /// The inputs of a step, in the order in which it reads those that it does.
    pub inputs: Vec<Input>,
    /// The variables of the program that the goals depend on from one step to the next.
    pub states: Vec<Variable>,
    /// The files, included ones among them.
    pub files: IdVec<FileId, SourceFile>,
    /// The functions that the program takes inputs from, even in dead code, each with the type of its result.
    pub sources_of_input: Vec<(String, Sort, Signedness)>,
    /// What each location is.
    pub(crate) starts: Vec<Start>,
    pub(crate) counter: Option<Term>,
    /// The reading for proofs, and its variables for the hazards that never happen in a test.
    for_proofs: Machine,
    doubts: Vec<(Term, Hazard, FileId, usize)>,
    /// The strict reading.
    pub(crate) machine: Machine,
    pub(crate) oracles: Vec<Oracle>,
    /// If there are oracles: for each test of floats for equality, that the first is the less.
    pub(crate) orders: Vec<Term>,
    /// The condition of each hazard, its kind, and its file and line.
    pub(crate) hazards: Vec<(Term, Hazard, FileId, usize)>,
}

/// Something to be reached or proved unreachable.
#[derive(Clone, Debug)]
pub struct Goal {
    /// `error`, or `FILE:LINE:COLUMN:WHAT`.
    pub name: String,
    /// The decision, condition or label of a coverage goal, and which of its outcomes is meant.
    pub place: Option<(Position, String)>,
    /// Whether it may be covered by breaking an assumption, so that only a literal translation can prove it dead.
    pub is_exposed: bool,
}

/// A number with a name.
#[derive(Clone, Debug)]
pub struct Variable {
    /// The name, unique in its translation.
    pub name: String,
    /// How it is read, if it is an integer.
    pub signedness: Signedness,
    /// Its sort; that of a `_Bool` input is Boolean.
    pub sort: Sort,
    pub(crate) term: Term,
}

/// A value that a step may read.
#[derive(Clone, Debug)]
pub struct Input {
    /// Its name and type.
    pub variable: Variable,
    /// How it gets into the program.
    pub origin: Origin,
    pub(crate) is_read: Term,
}

/// Names that are handed out once each.
#[derive(Default)]
struct Names(HashMap<String, usize>);

impl Names {
    fn unique(&mut self, name: String) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 { name } else { format!("{name}#{count}") }
    }
}

/// Copies terms into a store without the leftovers of execution, and gives the variables their names.
struct Namer<'a> {
    context: Context<'a>,
    source: Terms,
    terms: Terms,
    images: TermMap<Term>,
    names: Names,
    declared: TermMap<StateVariable>,
}

impl Namer<'_> {
    fn declare(&mut self, name: String, sort: Sort, signedness: Signedness) -> Variable {
        let name = self.names.unique(name);
        let [current, next] = [name.clone(), format!("{name}'")].map(|name| self.terms.variable(name, sort));
        self.declared.insert(current, StateVariable { current, next, signedness });
        Variable { name, signedness, sort, term: current }
    }

    fn rename(&mut self, original: Term, name: String, signedness: Signedness) -> Variable {
        let variable = self.declare(name, self.source.sort(original), signedness);
        self.images.insert(original, variable.term);
        variable
    }

    fn copy(&mut self, term: Term) -> Term {
        self.terms.import(&self.source, term, &mut self.images)
    }

    /// A local gets the name of its function too, if its own is taken.
    fn rename_latch(&mut self, latch: Term, aspect: Aspect) -> Variable {
        let (Aspect::Value(cell) | Aspect::IsDefined(cell)) = aspect;
        let (cell, program) = (&self.context.cells.all[cell], self.context.program);
        let object = &program.objects[cell.object];
        let mut name = format!("{}{}", object.name, cell.suffix);
        if let Some(owner) = object.owner.filter(|_| self.names.0.contains_key(&name)) {
            name = format!("{}::{name}", program.functions[owner].name);
        }
        self.rename(
            latch,
            if matches!(aspect, Aspect::Value(_)) { name } else { format!("has_value({name})") },
            cell.signedness,
        )
    }

    fn copy_machine(&mut self, machine: &Machine, mut copy: impl FnMut(&mut Self, Term) -> Term) -> Machine {
        let mut latch = |it: &Latch| Latch {
            variable: self.copy(it.variable),
            initial: self.copy(it.initial),
            next: copy(self, it.next),
        };
        Machine {
            latches: machine.latches.iter().map(&mut latch).collect(),
            hits: machine.hits.iter().map(|&hit| copy(self, hit)).collect(),
            goes_on: copy(self, machine.goes_on),
        }
    }

    fn system(
        &mut self,
        machine: &Machine,
        (inputs, constraint): (&[Input], Term),
        flags: &[Variable],
    ) -> System {
        let hits = flags.iter().zip(&machine.hits).map(|(flag, &next)| Latch {
            variable: flag.term,
            initial: Term::FALSE,
            next,
        });
        let hits = Vec::from_iter(hits);
        let (mut variables, mut init, mut trans) =
            (Vec::from_iter(inputs.iter().map(|it| it.variable.term)), Vec::new(), Vec::new());
        for latch in machine.latches.iter().chain(&hits) {
            variables.push(latch.variable);
            init.push(self.terms.apply(Op::Eq, &[latch.variable, latch.initial]));
            trans.push(self.terms.apply(Op::Eq, &[self.declared[&latch.variable].next, latch.next]));
        }
        let listed = TermSet::from_iter(variables.iter().copied());
        let nexts = Vec::from_iter(machine.latches.iter().chain(&hits).map(|latch| latch.next));
        variables
            .extend(self.terms.variables(&nexts).into_iter().filter(|variable| !listed.contains(variable)));
        let mut declared = |current: Term| {
            *self.declared.entry(current).or_insert_with(|| {
                let name = format!("{}'", self.terms.name(current).expect("a variable"));
                StateVariable {
                    current,
                    next: self.terms.variable(name, self.terms.sort(current)),
                    signedness: Signedness::Unsigned,
                }
            })
        };
        System {
            variables: variables.into_iter().map(&mut declared).collect(),
            constraint,
            init: self.terms.all(&init),
            trans: self.terms.all(&trans),
            targets: flags
                .iter()
                .map(|flag| Target { name: flag.name.clone(), condition: flag.term })
                .collect(),
        }
    }
}

fn goals(context: Context<'_>, automaton: &Automaton) -> Vec<Goal> {
    if context.request.question == Question::Error {
        return vec![Goal { name: ERROR.to_owned(), place: None, is_exposed: false }];
    }
    let goal = |(site, what): &(_, String)| {
        let position = context.sources.position(*site);
        let name = format!(
            "{}:{}:{}:{what}",
            context.sources.files[position.file].name, position.line, position.column
        );
        Goal { name, place: Some((position, what.clone())), is_exposed: false }
    };
    let mut goals = Vec::from_iter(context.program.goals.iter().map(goal));
    automaton
        .transitions
        .values()
        .flat_map(|it| &it.exposed)
        .for_each(|goal| goals[goal.index()].is_exposed = true);
    goals
}

fn start(context: Context<'_>, location: BlockId) -> Start {
    match context.graph.blocks[location].site {
        _ if location.index() == 0 => Start::Program,
        Some(site) => Start::Loop(context.sources.line(site).1),
        None => Start::Cycle,
    }
}

impl Translation {
    /// The last hazard that a goal depends on, of those that never happen in a test and so in no replay.
    pub fn doubt(&self, goal: usize) -> Option<(Hazard, FileId, usize)> {
        let influences = self.for_proofs.influences(&self.terms, goal);
        let last = self.doubts.iter().rfind(|doubt| influences.contains(&doubt.0));
        last.map(|&(_, hazard, file, line)| (hazard, file, line))
    }

    pub(crate) fn new(context: Context<'_>, automaton: &Automaton, mut source: Terms) -> Self {
        let (control, mut goals) = (Control::new(automaton, &mut source), goals(context, automaton));
        let count = (context.request.question != Question::Error).then_some(goals.len());
        let reading = if context.request.is_literal { Reading::Literal } else { Reading::Lenient };
        let [lenient, strict] =
            [reading, Reading::Strict].map(|reading| control.machine(&mut source, count, reading));
        let mut fixed = without_unknowns(&control, &mut source);
        let mut namer = Namer {
            context,
            source,
            terms: Terms::default(),
            images: TermMap::new(),
            names: Names::default(),
            declared: TermMap::new(),
        };
        let mut copy_strictly = |namer: &mut Namer<'_>, term| {
            let term = namer.source.simplify(term, &mut fixed);
            namer.copy(term)
        };

        let flags = Vec::from_iter(
            goals.iter().map(|goal| namer.declare(goal.name.clone(), Sort::Bool, Signedness::Unsigned)),
        );
        goals.iter_mut().zip(&flags).for_each(|(goal, flag)| goal.name.clone_from(&flag.name));
        let counter = control
            .counter
            .map(|counter| namer.rename(counter, COUNTER.to_owned(), Signedness::Unsigned).term);
        let readings = control
            .locations
            .iter()
            .flat_map(|&(location, it)| it.inputs.iter().map(move |input| (location, input)));
        let variables =
            Vec::from_iter(readings.clone().map(|(_, it)| {
                namer.rename(it.variable, it.reading.name.clone(), it.reading.ty.signedness())
            }));
        let mut states = Vec::new();
        for (latch, is_shown) in
            lenient.latches.iter().map(|it| (it, true)).chain(strict.latches.iter().map(|it| (it, false)))
        {
            if let Some(&aspect) =
                automaton.latches.get(&latch.variable).filter(|_| !namer.images.contains_key(&latch.variable))
            {
                let variable = namer.rename_latch(latch.variable, aspect);
                states.extend((is_shown && variable.sort != Sort::Bool).then_some(variable));
            }
        }

        let mut at = |namer: &mut Namer<'_>, location, condition| {
            let condition = control.at(&mut namer.source, location, condition);
            copy_strictly(namer, condition)
        };
        let inputs =
            Vec::from_iter(readings.clone().zip(variables).map(|((location, input), variable)| Input {
                variable,
                origin: input.reading.origin.clone(),
                is_read: at(&mut namer, location, input.is_read),
            }));
        let (mut hazards, mut doubts, mut oracles) = (Vec::new(), Vec::new(), Vec::new());
        for &(location, transition) in &control.locations {
            for &(condition, hazard, site) in &transition.hazards {
                let (file, line) = context.sources.line(site);
                hazards.push((at(&mut namer, location, condition), hazard, file, line));
            }
            for &(variable, hazard, site) in &transition.doubts {
                let (file, line) = context.sources.line(site);
                doubts.push((namer.copy(variable), hazard, file, line));
            }
        }
        for oracle in control.locations.iter().flat_map(|(_, transition)| &transition.oracles) {
            let arguments =
                oracle.arguments.iter().map(|&argument| copy_strictly(&mut namer, argument)).collect();
            oracles.push(Oracle { variable: namer.copy(oracle.variable), arguments, ..*oracle });
        }
        let rules = Vec::from_iter(readings.map(|(_, input)| namer.copy(input.rule)));
        let constraint = namer.terms.all(&rules);
        let (for_proofs, machine) =
            (namer.copy_machine(&lenient, Namer::copy), namer.copy_machine(&strict, copy_strictly));
        let [lenient, strict] =
            [&for_proofs, &machine].map(|machine| namer.system(machine, (&inputs, constraint), &flags));
        let orders = if oracles.is_empty() { Vec::new() } else { machine.orders(&mut namer.terms) };
        let starts = control.locations.iter().map(|&(block, _)| start(context, block)).collect();
        let nondets = context.program.nondets.iter();
        let sources_of_input =
            nondets.map(|(name, ty)| (name.clone(), ty.input_sort(), ty.signedness())).collect();
        Self {
            terms: namer.terms,
            lenient,
            strict,
            goals,
            inputs,
            states,
            files: context.sources.files.clone(),
            sources_of_input,
            starts,
            counter,
            for_proofs,
            doubts,
            machine,
            oracles,
            orders,
            hazards,
        }
    }
}
