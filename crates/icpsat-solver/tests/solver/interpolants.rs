//! Small, strong and weak interpolants of seeded random sequences, checked by enumeration.

use crate::support::Instance;
use icpsat_solver::{Budget, Options, Request, Statistics, Strength, Unknown, interpolate};
use icpsat_term::Term;
use icpsat_term::random::seeds;

fn interpolants(
    instance: &mut Instance,
    parts: &[Term],
    (options, strength): (&Options, Strength),
    ticks: u64,
) -> Result<Vec<Term>, Unknown> {
    let request = Request { options, strength, refutation_ticks: 0, is_expressible: &mut |_, _| true };
    let mut budget = Budget::default().with_ticks(ticks);
    interpolate(&mut instance.terms, parts, request, &mut budget, &mut Statistics::default())
}

/// An instance with two or three parts that contradict each other.
fn problem(seed: u64) -> Option<(Instance, Vec<Term>)> {
    let mut instance = Instance::new(seed);
    let parts = instance.contradicting_parts(2 + seed as usize % 2)?;
    Some((instance, parts))
}

#[test]
fn each_strength_gives_a_sequence_and_implies_the_next() {
    let (mut proper, mut different) = (0, 0);
    for (seed, (mut instance, parts)) in seeds(40).filter_map(|seed| Some((seed, problem(seed)?))) {
        let options = instance.options();
        let sequences = [Strength::Strong, Strength::Simplest, Strength::Weak].map(|strength| {
            let sequence = interpolants(&mut instance, &parts, (&options, strength), u64::MAX).unwrap();
            assert!(instance.is_sequence(&parts, &sequence), "seed {seed}, {strength:?}");
            sequence
        });
        for pair in sequences.windows(2) {
            for (&stronger, &weaker) in pair[0].iter().zip(&pair[1]) {
                assert!(instance.implies(&[stronger], weaker), "seed {seed}");
                different += usize::from(!instance.implies(&[weaker], stronger));
            }
        }
        proper += sequences[1].iter().filter(|&&it| instance.terms.value(it).is_none()).count();
    }
    assert!(proper > 20 && different > 10, "{proper} are not constant, and {different} differ");
}

#[test]
fn a_short_budget_gives_a_sequence_or_nothing() {
    let mut found = 0;
    for (seed, (mut instance, parts)) in seeds(15).filter_map(|seed| Some((seed, problem(seed)?))) {
        let options = instance.options();
        for ticks in [0, 20_000, 150_000, 600_000] {
            if let Ok(sequence) = interpolants(&mut instance, &parts, (&options, Strength::Weak), ticks) {
                assert!(instance.is_sequence(&parts, &sequence), "seed {seed}, {ticks} ticks");
                found += 1;
            }
        }
    }
    assert!(found > 15, "{found}");
}
