//! Conflicts that the mean-value form of a comparison shows.

use icpsat_num::Enclosure;
use icpsat_term::Term;

use crate::Lit;
use crate::encode::Encoder;
use crate::proof::Basis;

const TICKS_PER_NODE: u64 = 150;

/// Tries the comparisons in turn from `next` on, until one is refuted on the box. Then the engine learns that.
pub(super) fn refute(encoder: &mut Encoder, next: &mut usize) -> bool {
    let count = encoder.numbers.curves.len();
    for _ in 0..count {
        let ((formula, function, partition), trail) =
            (&encoder.numbers.curves[*next % count], &encoder.engine.trail);
        let var = |term: Term| encoder.var(term).expect("an encoded term");
        let values = function.enclosure(|leaf| trail.scale(var(leaf)).enclosure(trail.interval(var(leaf))));
        let (holds, ticks) = (Lit::holds(var(*formula)), TICKS_PER_NODE * function.size() as u64);
        let (lit, allowed) = match trail.is_true(holds) {
            true => (holds, Enclosure::POSITIVE.below()),
            false => (!holds, Enclosure::POSITIVE),
        };
        if values.is_some_and(|values| values.meet(allowed).is_empty()) {
            let sides = function.leaves().flat_map(|leaf| [var(leaf).upper(), var(leaf).lower()]);
            let premises = sides.map(|side| Lit::new(side, trail.bound(side))).chain([lit]).collect();
            let (basis, partition) = (Basis::MeanValue(*formula), *partition);
            encoder.engine.ticks += ticks;
            encoder.engine.statistics.mean_values += 1;
            encoder.engine.learn_lemma(premises, basis, partition);
            return true;
        }
        encoder.engine.ticks += ticks;
        *next += 1;
    }
    false
}
