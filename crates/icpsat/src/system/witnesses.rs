//! Traces and invariants, in the words of the input.
//!
//! The engines own the system's terms, so what is needed of them is copied before the search starts.

use hashbrown::HashMap;
use icpsat_num::Signedness;
use icpsat_reach::{Invariant, Verdict};
use icpsat_syntax::hys;
use icpsat_syntax::smtlib::{Writer, table_text};
use icpsat_term::{Function, Functions, System, Term, Terms};

use crate::output::{Column, Evidence};

pub(super) struct Witnesses {
    columns: Vec<Column>,
    /// How each variable is read, if invariants are wanted in HYS.
    hys_views: Option<HashMap<String, Signedness>>,
    /// A store with the signatures of the functions.
    signatures: Terms,
    functions: Vec<Function>,
}

impl Witnesses {
    pub(super) fn new(terms: &Terms, system: &System, in_hys: bool) -> Self {
        let columns =
            Vec::from_iter(system.variables.iter().map(|it| Column::new(terms, it.current, it.signedness)));
        Self {
            hys_views: in_hys.then(|| columns.iter().map(|it| (it.name.clone(), it.signedness)).collect()),
            columns,
            signatures: terms.sibling(),
            functions: system.functions(terms),
        }
    }

    pub(super) fn of<'a>(&'a self, verdict: &'a Verdict<'_>) -> Option<Evidence<'a>> {
        match verdict {
            Verdict::Unsafe { trace, .. } => trace.as_ref().map(|trace| Evidence::Trace {
                columns: &self.columns,
                states: &trace.states,
                functions: self.tables(&trace.functions),
            }),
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
