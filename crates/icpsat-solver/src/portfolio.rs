//! The incremental solver: the search over bounds and the search by evaluation, taking turns.

use icpsat_num::{Interval, Scale, Signedness};
use icpsat_term::{Model, Term, Terms};

use crate::cdcl::{Engine, Outcome};
use crate::encode::Encoder;
use crate::interpolate::{Formulas, interpolate};
use crate::{
    Answer, Bound, Budget, Lit, LocalSearch, Options, Partition, Proof, Statistics, StepId, Technique,
    Unknown,
};

/// The first turn of the search over bounds, in ticks. Most queries end within it.
const FIRST_TURN: u64 = 300_000;
/// Turns grow by half up to this length.
const LONGEST_TURN: u64 = 50_000_000;
/// The cost of preparing local search, for each variable of the search.
const TICKS_TO_COMPILE: u64 = 300;

/// The state of a query that may be asked again.
#[derive(Default)]
struct Query {
    assumptions: Vec<Term>,
    lits: Vec<Lit>,
    local_search: Option<LocalSearch>,
    turn: u64,
    /// The ticks left in the current turn of the search over bounds, and then of local search.
    remaining: [u64; 2],
}

/// An incremental solver. All its calls must be given the same store of terms.
///
/// It takes formulas as they are: rewrite them first, with [`Terms::simplify`].
pub(crate) struct Portfolio {
    options: Options,
    encoder: Encoder,
    assertions: Vec<Term>,
    is_incomplete: bool,
    query: Option<Query>,
    core: Vec<usize>,
    refutation: Option<StepId>,
}

impl Portfolio {
    /// A solver without assertions.
    pub(crate) fn new(options: Options) -> Self {
        let encoder = Encoder::new(Engine::new(&options));
        Self {
            options,
            encoder,
            assertions: Vec::new(),
            is_incomplete: false,
            query: None,
            core: Vec::new(),
            refutation: None,
        }
    }

    /// Puts what is asserted or assumed from now on in this partition.
    pub(crate) fn set_partition(&mut self, partition: Partition) {
        self.encoder.engine.partition = partition;
    }

    /// Requires a formula in all later queries.
    pub(crate) fn assert(&mut self, terms: &Terms, formula: Term) {
        self.query = None;
        let mut conjuncts = terms.conjuncts(&[formula]);
        // Ranges go first: an operand that is known not to be NaN makes for a smaller encoding.
        conjuncts.sort_by_key(|&conjunct| {
            terms.operands(conjunct).iter().any(|&side| !terms.operands(side).is_empty())
        });
        for conjunct in conjuncts {
            self.assertions.push(conjunct);
            self.is_incomplete |= !self.encoder.can_encode(terms, conjunct);
            if !self.is_incomplete {
                self.encoder.assert(terms, conjunct);
            }
        }
    }

    /// Decides the assertions together with the assumptions.
    pub(crate) fn check(&mut self, terms: &mut Terms, assumptions: &[Term], budget: &mut Budget) -> Answer {
        self.refutation = None;
        if self.is_incomplete
            || !assumptions.iter().all(|&assumption| self.encoder.can_encode(terms, assumption))
        {
            return Answer::Unknown(Unknown::Incomplete);
        }
        let mut query =
            self.query.take().filter(|query| query.assumptions == assumptions).unwrap_or_else(|| {
                self.encoder.engine.return_to_root();
                self.encoder.engine.statistics.checks += 1;
                let lits =
                    assumptions.iter().map(|&assumption| self.encoder.truth(terms, assumption)).collect();
                Query { assumptions: assumptions.to_vec(), lits, ..Query::default() }
            });
        loop {
            if query.remaining == [0, 0] {
                query.turn = (query.turn + query.turn / 2).clamp(FIRST_TURN, LONGEST_TURN);
                query.remaining =
                    [query.turn, if self.options.uses(Technique::LocalSearch) { query.turn } else { 0 }];
            }
            let (before, whose) = (budget.spent(), usize::from(query.remaining[0] == 0));
            let answer = budget.slice(query.remaining[whose], |budget| match whose {
                0 => self.search_bounds(terms, &query, budget),
                _ => self.search_points(terms, &mut query, budget).map(Answer::Sat),
            });
            query.remaining[whose] = query.remaining[whose].saturating_sub(budget.spent() - before);
            if let Some(answer) = answer {
                return answer;
            }
            if budget.is_exhausted() {
                self.query = Some(query);
                return Answer::Unknown(Unknown::Budget);
            }
        }
    }

    fn search_bounds(&mut self, terms: &mut Terms, query: &Query, budget: &mut Budget) -> Option<Answer> {
        match self.encoder.engine.search(&query.lits, budget) {
            Outcome::Paused => None,
            Outcome::Refuted { core, step } => {
                self.core = core;
                self.refutation = Some(step);
                Some(Answer::Unsat)
            }
            Outcome::Model => {
                budget.spend(TICKS_PER_VALUE * self.encoder.inputs.len() as u64);
                let variables =
                    self.encoder.inputs.iter().map(|&(term, _)| (term, self.encoder.value(terms, term)));
                Some(Answer::Sat(Model { variables: variables.collect(), ..Model::default() }))
            }
        }
    }

    fn search_points(&mut self, terms: &Terms, query: &mut Query, budget: &mut Budget) -> Option<Model> {
        // Short enough to notice a deadline in time.
        const STRIDE: u64 = 100_000;
        let search = query.local_search.get_or_insert_with(|| {
            budget.spend(TICKS_TO_COMPILE * self.statistics().variables);
            let goals = terms.conjuncts(&[&self.assertions[..], &query.assumptions].concat());
            LocalSearch::new(terms, &goals, |variable| self.root_range(variable), self.options.seed)
        });
        while !budget.is_exhausted() {
            budget.spend(STRIDE);
            if let Some(model) = search.run(STRIDE) {
                self.encoder.engine.statistics.local_models += 1;
                return Some(model);
            }
        }
        None
    }

    /// Draws the consequences of the assertions that need no search, for [`Self::range`] to show.
    pub(crate) fn propagate(&mut self) {
        self.encoder.engine.settle_root();
    }

    /// What the assertions imply about a term, as far as is known without a search.
    ///
    /// There is no answer if the term or a part of it has no scale. A vector that the solver has not met
    /// yet is read as `view`, if its operator allows.
    pub(crate) fn range(&mut self, terms: &Terms, term: Term, view: Signedness) -> Option<(Scale, Interval)> {
        if self.is_incomplete || !self.encoder.can_encode(terms, term) {
            return None;
        }
        let var = self.encoder.var(terms, term, view);
        let trail = &self.encoder.engine.trail;
        Some((trail.scale(var), trail.root_interval(var)))
    }

    fn root_range(&self, term: Term) -> Option<(Scale, Interval)> {
        let (var, trail) = (self.encoder.var_of(term)?, &self.encoder.engine.trail);
        Some((trail.scale(var), trail.root_interval(var)))
    }

    /// After [`Answer::Unsat`], assumptions that the assertions refute already.
    pub(crate) fn core(&self) -> &[usize] {
        &self.core
    }

    /// After [`Answer::Unsat`], its proof, if proofs are logged.
    pub(crate) fn proof(&mut self) -> Option<Proof> {
        let refutation = self.refutation.filter(|_| self.options.log_proof)?;
        Some(self.encoder.engine.close_proof(refutation))
    }

    /// The memory that the proof log takes.
    pub(crate) fn proof_bytes(&self) -> usize {
        self.encoder.engine.proof.bytes()
    }

    /// What a literal of a proof says.
    pub(crate) fn formula(&self, terms: &mut Terms, lit: Lit) -> Term {
        match lit {
            Lit::TRUE => Term::TRUE,
            Lit::FALSE => Term::FALSE,
            _ => self.bound(lit).formula(terms),
        }
    }

    fn bound(&self, lit: Lit) -> Bound {
        let at_most = !lit.side().is_lower();
        let limit = if at_most { lit.bound() } else { (!lit).bound() };
        Bound {
            term: self.encoder.origins[lit.var()],
            scale: self.encoder.engine.trail.scale(lit.var()),
            limit,
            at_most,
        }
    }

    /// A formula over their common symbols that the partitions below `cut` imply, and that contradicts
    /// the others. The interpolants of one proof for successive cuts form a sequence.
    pub(crate) fn interpolant(&mut self, terms: &mut Terms, proof: &Proof, cut: Partition) -> Term {
        self.encoder.engine.statistics.interpolants += 1;
        let mut formulas = Formulas::default();
        let root = interpolate(proof, cut, &mut formulas);
        formulas.term(root, terms, |terms, lit| self.formula(terms, lit))
    }

    /// The counters so far.
    pub(crate) fn statistics(&self) -> Statistics {
        self.encoder.engine.statistics
    }
}

/// The cost of putting one value in a model.
const TICKS_PER_VALUE: u64 = 60;
