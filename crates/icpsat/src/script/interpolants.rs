//! `get-interpolant` and `get-interpolants`.
//!
//! The parts are put together only when they are asked for, so a `check-sat` pays nothing for them. Every
//! assertion and assumption is in exactly one part: the first that names it, or else the last.

use hashbrown::HashMap;
use icpsat_solver::{Answer, Budget, Options, Request, Unknown, interpolate};
use icpsat_syntax::smtlib::{Expression, Interpolation, symbol_text};
use icpsat_term::{Term, Terms};

use super::inspect::list;
use super::{Query, Response, Script, terms_of};
use crate::Error;

/// The text of each interpolant, or the response that says why there are none.
type Texts = Result<Vec<String>, Response>;

impl Script {
    pub(super) fn interpolants(&mut self, interpolation: &Interpolation) -> Result<Response, Error> {
        let text = match interpolation {
            Interpolation::Binary(labels) => {
                self.after(std::slice::from_ref(labels), &[]).map(|it| it.concat())
            }
            Interpolation::Sequence { parts, last } => self.after(parts, last).map(|it| list(it.into_iter())),
            Interpolation::Conjecture { name, conjecture } => self
                .toward(conjecture)?
                .map(|it| format!("(define-fun {} () Bool {})", symbol_text(name), it.concat())),
        };
        Ok(text.map_or_else(|refusal| refusal, Response::Text))
    }

    /// The interpolants after the parts with these labels, for the last query.
    fn after(&mut self, labels: &[Vec<String>], last: &[String]) -> Texts {
        let parts = Vec::from_iter(self.parts(labels, last)?.iter().map(|part| self.terms.all(part)));
        self.between(&parts, self.context.ticks)
    }

    /// The formulas of each part, the last included.
    fn parts(&self, labels: &[Vec<String>], last: &[String]) -> Result<Vec<Vec<Term>>, Response> {
        let Some(Query::Unsat(assumptions)) = &self.context.last else {
            return Err(self.missing("interpolant"));
        };
        let mut bearers = HashMap::<&str, Vec<usize>>::new();
        for (position, assertion) in self.context.assertions.iter().enumerate() {
            for label in assertion.name.iter().chain(&assertion.group) {
                bearers.entry(label).or_default().push(position);
            }
        }
        let mut owners = vec![labels.len(); self.context.assertions.len()];
        for (part, labels) in labels.iter().map(Vec::as_slice).chain([last]).enumerate() {
            for label in labels {
                let unknown = || Response::Refused(format!("`{label}` names no assertion and no group"));
                for &position in bearers.get(label.as_str()).ok_or_else(unknown)? {
                    owners[position] = owners[position].min(part);
                }
            }
        }

        let mut parts = vec![Vec::new(); labels.len()];
        parts.push(terms_of(assumptions));
        for (assertion, owner) in self.context.assertions.iter().zip(owners) {
            parts[owner].push(assertion.formula.term);
        }
        Ok(parts)
    }

    /// The interpolant between the assertions and the denial of a conjecture.
    fn toward(&mut self, conjecture: &Expression) -> Result<Texts, Error> {
        let (denial, mut budget) = (self.terms.not(conjecture.term), self.limits.budget());
        Ok(match self.context.stack.check(&mut self.terms, &[denial], &mut budget)? {
            Answer::Unsat => {
                let assertions = Vec::from_iter(self.context.assertions.iter().map(|it| it.formula.term));
                let premise = self.terms.all(&assertions);
                self.between(&[premise, denial], budget.spent())
            }
            Answer::Sat(_) => Err(Response::Refused(
                "there is no interpolant: the assertions do not imply the conjecture".to_owned(),
            )),
            Answer::Unknown(why) => Err(self.not_found(why, &budget)),
        })
    }

    /// The interpolants of parts that have been refuted in this many ticks.
    fn between(&mut self, parts: &[Term], refutation_ticks: u64) -> Texts {
        let Self { reader, terms, settings, .. } = self;
        // Without races, a second request finds the same interpolants, so their strengths can be compared.
        let seed = settings.seed().unwrap_or(self.options.seed);
        let options = Options { seed, jobs: 1, ..self.options.clone() };
        let is_expressible = &mut |terms: &mut Terms, formula| {
            !reader.has_declared_sorts() || reader.formula_text(terms, formula).is_some()
        };
        let request =
            Request { options: &options, strength: settings.strength(), refutation_ticks, is_expressible };
        let mut budget = self.limits.budget();
        let interpolants = interpolate(terms, parts, request, &mut budget, &mut self.statistics)
            .map_err(|why| self.not_found(why, &budget))?;
        let texts = interpolants.into_iter().map(|it| self.reader.formula_text(&mut self.terms, it));
        texts.collect::<Option<_>>().ok_or_else(|| {
            Response::Refused("the interpolant has a symbol whose name is reserved or taken".to_owned())
        })
    }

    fn not_found(&self, why: Unknown, budget: &Budget) -> Response {
        Response::Refused(format!("no interpolant was found: {}", self.limits.explain_query(why, budget)))
    }
}
