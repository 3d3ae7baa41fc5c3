//! Passing the root bounds of variables between an engine over intervals and one over bits.
//!
//! Both have the same assertions, so what one has proved holds in the other. No proof could say why.

use icpsat_num::{Interval, Scale, Signedness};
use icpsat_term::{Term, TermMap, Terms};

use super::Encoder;
use crate::Bound;

/// The bounds that have been passed on.
#[derive(Default)]
pub(crate) struct Exchange {
    known: TermMap<Interval>,
}

impl Exchange {
    pub(crate) fn share(&mut self, terms: &mut Terms, intervals: &mut Encoder, bits: &mut Encoder) {
        for variable in bits.inputs.clone() {
            let Some((scale, own)) = intervals.root_range(variable) else { continue };
            let both = own.meet(bits.range_of_fixed_bits(variable, scale).unwrap_or(own));
            let known = self.known.insert(variable, both).unwrap_or(scale.range());
            for (encoder, has) in [(&mut *intervals, own), (&mut *bits, known)] {
                let is_new = |bound: &Bound| !(bound.admits(has.lo) && bound.admits(has.hi));
                // An empty range means that a search is about to end.
                for bound in
                    Bound::around(variable, scale, if both.is_empty() { has } else { both }).filter(is_new)
                {
                    let formula = bound.formula(terms);
                    encoder.assert(terms, formula, None);
                }
            }
        }
    }
}

impl Encoder {
    /// The range that the bits fixed at the root give a truth value or a vector.
    fn range_of_fixed_bits(&self, variable: Term, scale: Scale) -> Option<Interval> {
        let bits = self.root_bits(variable);
        let sign = match scale {
            Scale::Integer(Signedness::Signed, width) => 1 << (width - 1),
            Scale::Integer(..) | Scale::Bool => 0,
            _ => return None,
        };
        let mask = |wanted| {
            (0..).zip(&bits).filter(|&(_, &bit)| bit == wanted).map(|(index, _)| 1 << index).sum::<i128>()
        };
        let (set, open) = (mask(Some(true)), mask(None));
        Some(Interval::new(scale.wrap(set | open & sign), scale.wrap(set | open & !sign)))
    }
}
