//! Elaboration: a tree's statements, in order, to a problem.
//!
//! A name stands for a value, never for text, so each node of the tree is visited once however often
//! its definition is used.

mod call;
mod constant;
mod declaration;
mod expression;
mod untyped;

use hashbrown::hash_map::Entry;
use hashbrown::{HashMap, HashSet};
use icpsat_term::{StateVariable, System, Target, Term, TermMap, Terms};

pub(super) use self::call::is_function;
use self::constant::Constants;
use self::expression::{Meaning, Operand};
use self::untyped::Untyped;
use super::ast::{Node, Place, Section, Statement, Tree, Word};
use super::types::Type;
use super::{Formula, Problem};
use crate::Diagnostic;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What a name stands for.
#[derive(Clone, Copy)]
enum Binding {
    Variable {
        term: Term,
        of: Type,
        is_static: bool,
    },
    /// `section` is where the section of the definition starts in the source.
    Definition {
        meaning: Meaning,
        has_primes: bool,
        section: u32,
    },
}

/// The formulas of one section.
struct Part<'s> {
    section: Section<'s>,
    place: Place,
    formulas: Vec<Term>,
}

struct Reader<'s, 'r> {
    tree: &'r Tree<'s>,
    terms: &'r mut Terms,
    warnings: &'r mut Vec<Diagnostic>,
    /// Whether variables have next values.
    is_system: bool,
    names: HashMap<&'s str, Binding>,
    /// In a formula, each is its own next value.
    variables: Vec<StateVariable>,
    /// The sections so far. The formulas of `DECL` are the ranges.
    parts: Vec<Part<'s>>,
    /// `x' = x` for each static variable.
    frame: Vec<Term>,
    /// Terms with their variables primed, except the static ones.
    primed: TermMap<Term>,
    untyped: Untyped<'s>,
    constants: Constants,
    /// The number of the tree's nodes that were evaluated.
    evaluated: usize,
    stack: Vec<Operand>,
}

pub(super) fn elaborate(tree: &Tree, terms: &mut Terms, warnings: &mut Vec<Diagnostic>) -> Result<Problem> {
    let mut reader = Reader {
        tree,
        terms,
        warnings,
        is_system: tree.statements.iter().any(|item| matches!(item, Statement::Section(Section::Init, _))),
        names: HashMap::new(),
        variables: Vec::new(),
        parts: Vec::new(),
        frame: Vec::new(),
        primed: TermMap::new(),
        untyped: Untyped::default(),
        constants: Constants::default(),
        evaluated: 0,
        stack: Vec::new(),
    };
    for statement in &tree.statements {
        match *statement {
            Statement::Section(section, place) => {
                reader.parts.push(Part { section, place, formulas: Vec::new() });
            }
            Statement::Declare(ref declaration) => reader.declare(declaration)?,
            Statement::Define(name, value) => reader.define(name, value)?,
            Statement::Assert(formula) => reader.assert(formula)?,
        }
    }
    if reader.is_system {
        reader.system().map(Problem::System)
    } else {
        Ok(Problem::Formula(reader.formula()))
    }
}

impl<'s> Reader<'s, '_> {
    fn part(&mut self) -> &mut Part<'s> {
        self.parts.last_mut().expect("a file starts with a section")
    }

    fn define(&mut self, name: Word<'s>, value: Node) -> Result<()> {
        let Operand { meaning, prime, .. } = self.evaluate(value)?;
        let section = self.part().place.start;
        self.bind(name, Binding::Definition { meaning, has_primes: prime.is_some(), section })
    }

    fn bind(&mut self, name: Word<'s>, binding: Binding) -> Result<()> {
        let here = self.part().place.start;
        let entry = self.names.entry(name.text);
        let taken = match &entry {
            Entry::Occupied(entry) => match *entry.get() {
                Binding::Variable { .. } => Some("declared as a variable"),
                Binding::Definition { section, .. } => (section == here).then_some("defined in this section"),
            },
            Entry::Vacant(_) => None,
        };
        if let Some(taken) = taken {
            return Err(name.place.error(format!("`{}` is already {taken}", name.text)));
        }
        entry.insert(binding);
        Ok(())
    }

    fn assert(&mut self, formula: Node) -> Result<()> {
        let operand = self.evaluate(formula)?;
        if let Some(place) = operand.prime.filter(|_| self.part().section != Section::Trans) {
            return Err(self.misplaced_prime(place));
        }
        let formula = self.coerce(&operand, Type::Boole)?;
        self.part().formulas.push(formula);
        Ok(())
    }

    fn misplaced_prime(&self, place: Place) -> Diagnostic {
        place.error(format!(
            "`{}` refers to the next step, which only TRANS may do",
            self.tree.word(place).text
        ))
    }

    fn formula(self) -> Formula {
        Formula {
            variables: self
                .variables
                .iter()
                .map(|variable| (variable.current, variable.signedness))
                .collect(),
            assertions: self.parts.into_iter().flat_map(|part| part.formulas).collect(),
        }
    }

    fn system(mut self) -> Result<System> {
        let [constraint, init, trans] = [Term::TRUE; 3];
        let mut system = System { variables: self.variables, constraint, init, trans, targets: Vec::new() };
        let mut names = HashSet::new();
        for Part { section, place, mut formulas } in self.parts {
            if section == Section::Trans {
                formulas.append(&mut self.frame);
            }
            let condition = self.terms.all(&formulas);
            match section {
                Section::Decl => system.constraint = condition,
                Section::Init => system.init = condition,
                Section::Trans => system.trans = condition,
                Section::Target(Some("")) => return Err(place.error("expected a name between the quotes")),
                Section::Target(name) => {
                    let name = name.map_or_else(|| system.targets.len().to_string(), str::to_owned);
                    if !names.insert(name.clone()) {
                        return Err(place.error(format!("there is already a target called \"{name}\"")));
                    }
                    system.targets.push(Target { name, condition });
                }
                Section::Expr => unreachable!("a system has no EXPR"),
            }
        }
        Ok(system)
    }
}
