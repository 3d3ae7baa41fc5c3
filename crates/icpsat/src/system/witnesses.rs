//! Traces and invariants, in the words of the input.
//!
//! The engines own the system's terms, so what is needed of them is copied before the search starts.

use std::iter::once;

use hashbrown::HashMap;
use icpsat_num::{Signedness, Value};
use icpsat_reach::{Invariant, Verdict};
use icpsat_solver::Budget;
use icpsat_syntax::hys;
use icpsat_syntax::smtlib::{Writer, table_text};
use icpsat_term::{Function, Functions, System, Target, Term, Terms, Trace};

use super::Slicer;
use crate::output::{Column, Evidence};

/// The most variables of a system whose traces show even those that the target does not depend on.
const FEW_VARIABLES: usize = 100;

pub(super) struct Witnesses<'s> {
    system: &'s System,
    /// For a system with many variables, a copy of its store and what finds those of a target.
    slicer: Option<(Terms, Slicer)>,
    columns: Vec<Column>,
    /// The part of the last trace that is shown.
    excerpt: (Vec<Column>, Vec<Vec<Value>>),
    /// How each variable is read, if invariants are wanted in HYS.
    hys_views: Option<HashMap<String, Signedness>>,
    /// A store with the signatures of the functions.
    signatures: Terms,
    functions: Vec<Function>,
}

impl<'s> Witnesses<'s> {
    pub(super) fn new(terms: &Terms, system: &'s System, in_hys: bool, budget: Budget) -> Self {
        let columns =
            Vec::from_iter(system.variables.iter().map(|it| Column::new(terms, it.current, it.signedness)));
        let slicer = (columns.len() > FEW_VARIABLES).then(|| terms.clone()).map(|mut terms| {
            let slicer = Slicer::new(&mut terms, system, budget);
            (terms, slicer)
        });
        Self {
            system,
            slicer,
            excerpt: Default::default(),
            hys_views: in_hys.then(|| columns.iter().map(|it| (it.name.clone(), it.signedness)).collect()),
            columns,
            signatures: terms.sibling(),
            functions: system.functions(terms),
        }
    }

    pub(super) fn of<'a>(&'a mut self, target: &Target, verdict: &'a Verdict<'_>) -> Option<Evidence<'a>> {
        match verdict {
            Verdict::Unsafe { trace, .. } => {
                let Trace { states, functions } = trace.as_ref()?;
                let functions = self.tables(functions);
                let Some((terms, slicer)) = &self.slicer else {
                    return Some(Evidence::Trace { columns: &self.columns, states, functions });
                };
                let shown = Vec::from_iter(slicer.variables(terms, self.system, once(target.condition)));
                let states = states.iter().map(|state| shown.iter().map(|&it| state[it].clone()).collect());
                self.excerpt = (shown.iter().map(|&it| self.columns[it].clone()).collect(), states.collect());
                Some(Evidence::Trace { columns: &self.excerpt.0, states: &self.excerpt.1, functions })
            }
            &Verdict::Safe(Invariant { terms, formula, k }) => {
                let text = self
                    .in_hys(terms, formula)
                    .unwrap_or_else(|| Writer::formula_beside_input(terms, formula));
                Some(Evidence::Invariant { formula: text, k })
            }
            Verdict::Unknown(_) => None,
        }
    }

    /// The formula as `define`s, if HYS is wanted and has words for it.
    fn in_hys(&self, terms: &Terms, formula: Term) -> Option<String> {
        let views = self.hys_views.as_ref()?;
        let viewed = |variable| Some((variable, *views.get(terms.name(variable)?)?));
        let variables = Vec::from_iter(terms.variables(&[formula]).into_iter().filter_map(viewed));
        let definition =
            hys::Writer::new(terms, &variables).ok()?.definition(terms, "invariant", formula).ok()?;
        Some(Vec::from_iter(definition.text.lines().map(str::trim_start)).join("\n"))
    }

    fn tables(&self, tables: &Functions) -> Vec<String> {
        let (terms, mut writer) = (&self.signatures, Writer::beside_input());
        let table = |&function| table_text(terms, writer.function_symbol(terms, function), function, tables);
        self.functions.iter().map(table).collect()
    }
}
