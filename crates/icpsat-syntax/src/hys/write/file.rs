//! Whole formulas and systems as HYS.
//!
//! Each section defines one formula and states it. Ranges are written as formulas like any other.

use icpsat_term::{System, Term, TermMap, Terms};

use super::phrase::Phrase;
use super::{Inexpressible, Writer};
use crate::hys::Problem;

/// A file that asks the same as the problem.
pub fn write(terms: &mut Terms, problem: &Problem) -> Result<String, Inexpressible> {
    match problem {
        Problem::Formula(formula) => {
            let mut writer = Writer::new(terms, &formula.variables)?;
            Ok(writer.header() + &writer.statement(terms, "formula", &formula.assertions)?)
        }
        Problem::System(system) => system_text(terms, system),
    }
}

fn system_text(terms: &mut Terms, system: &System) -> Result<String, Inexpressible> {
    let variables = Vec::from_iter(system.variables.iter().map(|it| (it.current, it.signedness)));
    let mut writer = Writer::new(terms, &variables)?;
    for variable in &system.variables {
        let current = &writer.variables[&variable.current];
        let next = Phrase::primary(format!("{}'", current.text), current.of);
        writer.variables.insert(variable.next, next);
    }
    let mut successors: TermMap<Term> = system.variables.iter().map(|it| (it.current, it.next)).collect();
    let next_constraint = terms.substitute(system.constraint, &mut successors);

    let mut text = format!("DECL\n{}INIT\n", writer.declarations);
    text += &writer.statement(terms, "init", &[system.constraint, system.init])?;
    text += "TRANS\n";
    text += &writer.statement(terms, "trans", &[system.trans, next_constraint])?;
    for target in &system.targets {
        if target.name.contains(['"', '\n']) {
            return Err(Inexpressible(format!("the name of the target {:?}", target.name)));
        }
        text += &format!("TARGET \"{}\"\n", target.name);
        text += &writer.statement(terms, "target", &[target.condition])?;
    }
    Ok(text)
}

impl Writer {
    /// The lines that require some formulas.
    fn statement(
        &mut self,
        terms: &mut Terms,
        name: &str,
        formulas: &[Term],
    ) -> Result<String, Inexpressible> {
        let conjuncts = terms.conjuncts(formulas);
        let formula = terms.all(&conjuncts);
        let definition = self.definition(terms, name, formula)?;
        Ok(format!("{}    {};\n", definition.text, definition.name))
    }
}
