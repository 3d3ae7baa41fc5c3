//! Three searches that take turns: over intervals, by evaluation, and over bits.
//!
//! The first and the last are the same engine on two encodings. The one over bits is built only when the
//! others have spent as much as building it costs, and starts from the bounds that they have proved.

mod replica;
mod turns;

use icpsat_num::{Interval, Scale, Signedness};
use icpsat_term::{Model, Term, TermSet, Terms};

use self::replica::Replica;
use self::turns::{Strategy, Turns};
use crate::cdcl::Outcome;
use crate::encode::{Encoder, Style, TICKS_PER_GATE};
use crate::monotonicity::Monotonicity;
use crate::{Answer, Budget, LocalSearch, Options, Partition, Statistics, StepId, Technique, Unknown};

/// The cost of preparing local search, for each variable of the search.
const TICKS_TO_COMPILE: u64 = 300;
/// The work on one query after which monotonicity lemmas are added.
const TICKS_BEFORE_LEMMAS: u64 = 2_000_000;
/// The most gates that one engine may have, by estimate. About half of them become clauses.
const MAX_GATES: u64 = 2_500_000;

/// A conjunct that all queries have.
#[derive(Clone, Copy)]
struct Assertion {
    formula: Term,
    partition: Partition,
    /// Whether it is valid, and only there to help.
    is_lemma: bool,
}

/// The state of a query that may be asked again.
struct Query {
    assumptions: Vec<Term>,
    turns: Turns,
    local_search: Option<LocalSearch>,
    has_lemmas: bool,
}

pub(crate) struct Portfolio {
    options: Options,
    partition: Partition,
    assertions: Vec<Assertion>,
    intervals: Replica,
    bits: Option<Replica>,
    monotonicity: Monotonicity,
    /// The terms that have been searched for comparisons.
    searched: TermSet,
    query: Option<Query>,
    /// The engine that refuted the last query, its proof, and the positions of the assumptions used.
    refutation: Option<(Style, StepId, Vec<usize>)>,
    statistics: Statistics,
}

impl Portfolio {
    pub(crate) fn new(options: Options) -> Self {
        Self {
            intervals: Replica::new(&options, Style::Intervals),
            options,
            partition: Partition::default(),
            assertions: Vec::new(),
            bits: None,
            monotonicity: Monotonicity::default(),
            searched: TermSet::new(),
            query: None,
            refutation: None,
            statistics: Statistics::default(),
        }
    }

    pub(crate) fn set_partition(&mut self, partition: Partition) {
        self.partition = partition;
    }

    pub(crate) fn assert(&mut self, terms: &Terms, formula: Term) {
        self.query = None;
        let mut conjuncts = terms.conjuncts(&[formula]);
        // Ranges go first: an operand that is known not to be NaN makes for a smaller encoding.
        conjuncts.sort_by_key(|&conjunct| {
            terms.operands(conjunct).iter().any(|&side| !terms.operands(side).is_empty())
        });
        self.assertions.extend(conjuncts.into_iter().map(|formula| Assertion {
            formula,
            partition: self.partition,
            is_lemma: false,
        }));
    }

    pub(crate) fn check(&mut self, terms: &mut Terms, assumptions: &[Term], budget: &mut Budget) -> Answer {
        self.refutation = None;
        let mut query =
            self.query.take().filter(|query| query.assumptions == assumptions).unwrap_or_else(|| {
                self.statistics.checks += 1;
                std::iter::once(&mut self.intervals).chain(&mut self.bits).for_each(Replica::forget_query);
                Query {
                    assumptions: assumptions.to_vec(),
                    turns: Turns::new(&self.options),
                    local_search: None,
                    has_lemmas: false,
                }
            });
        loop {
            if !query.has_lemmas && (self.options.hasty || query.turns.total() > TICKS_BEFORE_LEMMAS) {
                query.has_lemmas = true;
                self.add_lemmas(terms, assumptions);
            }
            let Some((strategy, ticks)) = query.turns.next() else {
                return Answer::Unknown(Unknown::Incomplete);
            };
            let before = budget.spent();
            let answer = budget.slice(ticks, |budget| match strategy {
                Strategy::Intervals => self.search(terms, Style::Intervals, &mut query, budget),
                Strategy::Points => self.search_points(terms, &mut query, budget).map(Answer::Sat),
                Strategy::Bits => self.search(terms, Style::Bits, &mut query, budget),
            });
            query.turns.charge(strategy, budget.spent() - before);
            if let Some(answer) = answer {
                return answer;
            }
            if budget.is_exhausted() {
                self.query = Some(query);
                return Answer::Unknown(Unknown::Budget);
            }
        }
    }

    fn add_lemmas(&mut self, terms: &mut Terms, assumptions: &[Term]) {
        if !self.options.uses(Technique::Monotonicity) {
            return;
        }
        let asserted = self
            .assertions
            .iter()
            .filter(|assertion| !assertion.is_lemma)
            .map(|assertion| (assertion.formula, assertion.partition));
        let formulas: Vec<_> =
            asserted.chain(assumptions.iter().map(|&formula| (formula, self.partition))).collect();
        for (formula, partition) in formulas {
            let cone = terms.cone_until(&[formula], |term| self.searched.contains(&term));
            let lemmas = self.monotonicity.lemmas(terms, &cone);
            self.assertions.extend(lemmas.into_iter().map(|formula| Assertion {
                formula,
                partition,
                is_lemma: true,
            }));
            self.searched.extend(cone);
        }
    }

    fn search(
        &mut self,
        terms: &mut Terms,
        style: Style,
        query: &mut Query,
        budget: &mut Budget,
    ) -> Option<Answer> {
        let (replica, strategy, informant) = match style {
            Style::Intervals => (&mut self.intervals, Strategy::Intervals, None),
            Style::Bits => {
                // A proof over bits could not justify a bound that the other engine found.
                let informant = (!self.options.log_proof).then_some(&self.intervals.encoder);
                (
                    self.bits.get_or_insert_with(|| Replica::new(&self.options, style)),
                    Strategy::Bits,
                    informant,
                )
            }
        };
        if let Some(gates) = replica.new_estimate(terms, &self.assertions, &query.assumptions) {
            if gates.total > MAX_GATES {
                query.turns.retire(strategy);
                return None;
            } else if style == Style::Bits && !self.options.hasty {
                query.turns.defer(strategy, gates.missing * TICKS_PER_GATE / 2);
                return None;
            }
        }
        replica.load(terms, &self.assertions, informant);
        match replica.search(terms, &query.assumptions, self.partition, budget) {
            Outcome::Paused => None,
            Outcome::Model => Some(Answer::Sat(replica.encoder.model(terms, budget))),
            Outcome::Refuted { core, step } => {
                self.refutation = Some((style, step, core));
                Some(Answer::Unsat)
            }
        }
    }

    fn search_points(&mut self, terms: &Terms, query: &mut Query, budget: &mut Budget) -> Option<Model> {
        // Short enough to notice a deadline in time.
        const STRIDE: u64 = 100_000;
        let search = query.local_search.get_or_insert_with(|| {
            budget.spend(TICKS_TO_COMPILE * self.intervals.encoder.engine.statistics.variables);
            let asserted = self
                .assertions
                .iter()
                .filter(|assertion| !assertion.is_lemma)
                .map(|assertion| assertion.formula);
            let goals = terms.conjuncts(&Vec::from_iter(asserted.chain(query.assumptions.iter().copied())));
            LocalSearch::new(
                terms,
                &goals,
                |variable| self.intervals.encoder.root_range(variable),
                self.options.seed,
            )
        });
        while !budget.is_exhausted() {
            budget.spend(STRIDE);
            if let Some(model) = search.run(STRIDE) {
                self.statistics.local_models += 1;
                return Some(model);
            }
        }
        None
    }

    /// The encoder over intervals with all assertions, unless they need too many gates.
    fn loaded(&mut self, terms: &mut Terms, extra: &[Term]) -> Option<&mut Encoder> {
        self.query = None;
        self.intervals.forget_query();
        self.intervals
            .new_estimate(terms, &self.assertions, extra)
            .filter(|gates| gates.total <= MAX_GATES)?;
        self.intervals.load(terms, &self.assertions, None);
        Some(&mut self.intervals.encoder)
    }

    pub(crate) fn propagate(&mut self, terms: &mut Terms) {
        if let Some(encoder) = self.loaded(terms, &[]) {
            encoder.engine.settle_root();
        }
    }

    pub(crate) fn range(
        &mut self,
        terms: &mut Terms,
        term: Term,
        view: Signedness,
    ) -> Option<(Scale, Interval)> {
        terms.sort(term).is_narrow().then_some(())?;
        Some(self.loaded(terms, &[term])?.range(terms, term, view))
    }

    /// After a refutation, the positions of the assumptions that it used.
    pub(crate) fn core(&self) -> &[usize] {
        self.refutation.as_ref().map_or(&[], |(_, _, core)| core)
    }

    /// After a refutation, the encoder of the engine that found it, and the last step of its proof.
    pub(crate) fn refuter(&mut self) -> Option<(&mut Encoder, StepId)> {
        let &(style, step, _) = self.refutation.as_ref()?;
        Some((
            if style == Style::Bits { &mut self.bits.as_mut()?.encoder } else { &mut self.intervals.encoder },
            step,
        ))
    }

    fn encoders(&self) -> impl Iterator<Item = &Encoder> {
        std::iter::once(&self.intervals).chain(&self.bits).map(|replica| &replica.encoder)
    }

    /// The memory that the engines take, roughly.
    pub(crate) fn bytes(&self) -> usize {
        self.encoders().map(|encoder| encoder.engine.bytes()).sum()
    }

    pub(crate) fn statistics(&self) -> Statistics {
        self.encoders().fold(self.statistics, |total, encoder| total + encoder.engine.statistics)
    }
}
