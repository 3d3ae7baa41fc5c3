//! Small interpolants for a sequence of formulas.
//!
//! One proof gives a first sequence. Each member is then replaced by a smaller one that follows from its
//! predecessor and leads to its successor. While there is no proof, guesses take turns with the search for
//! one; a guess must then contradict all the later parts.

use icpsat_term::{Term, Terms};

use super::cut::separate;
use super::shape::{size, tidy};
use super::strengthen::strengthen;
use super::symbols::{Projection, Spans, symbols};
use super::work::Work;
use crate::{Answer, Budget, Options, Partition, Solver, Statistics, Unknown};

/// The effort of the first round: this much, and a multiple of what the refutation took.
const LEAST_EFFORT: u64 = 200_000_000;
const EFFORT_PER_REFUTATION: u64 = 3;
/// Each round has this many times the effort of the one before.
const GROWTH: u64 = 4;
/// The rounds of guessing when there can be no proof.
const ROUNDS_WITHOUT_PROOF: usize = 2;
/// The cuts of a sequence that may each take the whole effort. More cuts divide that much among them.
const FULL_CUTS: u64 = 8;

/// Which of the many interpolants is wanted. Each implies the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strength {
    /// Close to what the earlier parts imply.
    Strong,
    /// The shortest that is found.
    #[default]
    Simplest,
    /// Close to what the later parts exclude.
    Weak,
}

/// How to [`interpolate`].
pub struct Request<'a> {
    /// For the solvers that it uses.
    pub options: &'a Options,
    /// Which interpolants are wanted.
    pub strength: Strength,
    /// The ticks that refuting the parts took. The effort for small interpolants grows with them.
    pub refutation_ticks: u64,
    /// Whether the caller can use a formula. It must hold for connectives over formulas for which it does.
    pub is_expressible: &'a mut dyn FnMut(&mut Terms, Term) -> bool,
}

/// An interpolant for each cut between the parts, **which must be known to contradict each other**.
///
/// Each has only symbols from both sides of its cut, and with the next part implies the next one. The first
/// follows from the first part, and the last contradicts the last part.
pub fn interpolate<'a>(
    terms: &'a mut Terms,
    parts: &[Term],
    request: Request<'a>,
    budget: &'a mut Budget,
    statistics: &'a mut Statistics,
) -> Result<Vec<Term>, Unknown> {
    if parts.len() < 2 {
        return Ok(Vec::new());
    }
    let effort = LEAST_EFFORT.saturating_add(request.refutation_ticks.saturating_mul(EFFORT_PER_REFUTATION));
    let work = &mut Work::new(terms, request, budget, statistics);
    let spans = Spans::new(work.terms, parts);
    let mut parts = Vec::from_iter(parts.iter().map(|&part| {
        let projection = Projection::new(work.terms, &[part], |symbol| spans.is_shared(symbol));
        work.all(&projection.conjuncts)
    }));

    let mut interpolants = simplest(work, &parts, effort)?;
    let effort = effort_per_cut(effort, &parts);
    match work.request.strength {
        Strength::Simplest => {}
        Strength::Strong => strengthen(work, &parts, &mut interpolants, effort),
        Strength::Weak => {
            parts.reverse();
            mirror(work, &mut interpolants);
            strengthen(work, &parts, &mut interpolants, effort);
            mirror(work, &mut interpolants);
        }
    }
    Ok(interpolants.into_iter().map(|interpolant| tidy(work.terms, interpolant)).collect())
}

/// Turns a sequence into one for the parts in reverse.
fn mirror(work: &mut Work, interpolants: &mut [Term]) {
    interpolants.reverse();
    interpolants.iter_mut().for_each(|interpolant| *interpolant = work.not(*interpolant));
}

fn effort_per_cut(effort: u64, parts: &[Term]) -> u64 {
    effort.min(effort.saturating_mul(FULL_CUTS) / (parts.len() as u64 - 1))
}

fn simplest(work: &mut Work, parts: &[Term], mut effort: u64) -> Result<Vec<Term>, Unknown> {
    let mut prover = Solver::new(Options { log_proof: true, ..work.request.options.clone() });
    for (index, &part) in parts.iter().enumerate() {
        prover.set_partition(Partition(index as u32));
        prover.assert(work.terms, part);
    }
    let mut hopeless_rounds = 0;
    let result = loop {
        let proved = prove(work, &mut prover, parts, effort);
        let improved = proved.as_ref().ok().and_then(|proved| improve(work, parts, proved, effort));
        // With one cut, improving has tried every guess.
        let guessed = if improved.is_some() && parts.len() == 2 { None } else { guess(work, parts, effort) };
        if let Some(best) = guessed.into_iter().chain(improved).min_by_key(|it| size(work.terms, it)) {
            break Ok(best);
        }
        hopeless_rounds += usize::from(proved != Err(Unknown::Budget));
        if work.is_over() {
            break Err(Unknown::Budget);
        } else if hopeless_rounds == ROUNDS_WITHOUT_PROOF {
            break Err(Unknown::Incomplete);
        }
        effort = effort.saturating_mul(GROWTH);
    };
    *work.statistics += prover.statistics();
    result
}

/// The interpolants of a proof, if that many more ticks find one.
fn prove(work: &mut Work, prover: &mut Solver, parts: &[Term], ticks: u64) -> Result<Vec<Term>, Unknown> {
    match work.budget.slice(ticks, |budget| prover.check(work.terms, &[], budget)) {
        Answer::Unsat => {}
        Answer::Unknown(why) => return Err(why),
        Answer::Sat(_) => return Err(Unknown::Incomplete),
    }
    let (proof, spans) = (prover.proof().expect("the prover logs proofs"), Spans::new(work.terms, parts));
    let interpolant = |index: usize| {
        let formula = prover.interpolant(work.terms, &proof, Partition(index as u32 + 1));
        let formula = work.simplify(formula);
        let is_shared = symbols(work.terms, &[formula]).into_iter().all(|it| spans.crosses(it, index));
        if is_shared { Ok(formula) } else { Err(Unknown::Incomplete) }
    };
    (0..parts.len() - 1).map(interpolant).collect()
}

fn improve(work: &mut Work, parts: &[Term], proved: &[Term], effort: u64) -> Option<Vec<Term>> {
    let mut previous = Term::TRUE;
    let member = |index: usize| {
        let failure = work.not(proved.get(index + 1).copied().unwrap_or(Term::FALSE));
        let sides = [&[previous, parts[index]][..], &[parts[index + 1], failure]];
        previous = separate(work, sides, Some(proved[index]), effort_per_cut(effort, parts))?;
        Some(previous)
    };
    (0..proved.len()).map(member).collect()
}

fn guess(work: &mut Work, parts: &[Term], effort: u64) -> Option<Vec<Term>> {
    let mut previous = Term::TRUE;
    // Every cut reads all the later parts, so a long sequence needs a limit on the whole.
    work.within(effort.saturating_mul(2 * FULL_CUTS), |work| {
        let member = |index: usize| {
            if index > 0 && work.left() == 0 {
                return None;
            }
            let sides = [&[previous, parts[index]][..], &parts[index + 1..]];
            previous = separate(work, sides, None, effort_per_cut(effort, parts))?;
            Some(previous)
        };
        (0..parts.len() - 1).map(member).collect()
    })
}
