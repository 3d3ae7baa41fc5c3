//! The inputs of an evaluator in one lane, kept apart from it.

use std::sync::Arc;

use icpsat_num::{Sort, Value};
use icpsat_term::Term;
use icpsat_term::lanes::{Evaluator, word};

/// The cost of moving one value between a lane and a snapshot.
const TICKS_PER_VALUE: u64 = 2;

/// Which inputs of an evaluator a snapshot has, by their positions.
pub(crate) struct Layout {
    /// The inputs of narrow sorts and of the others, each with its place in a snapshot.
    narrow: Vec<(usize, usize)>,
    wide: Vec<(usize, usize)>,
    places: usize,
}

/// A value for each place of a layout.
pub(crate) struct Snapshot {
    pub(crate) words: Box<[u64]>,
    /// The values without a word, sorted by their places.
    wide: Box<[(usize, Value)]>,
}

/// States with their inputs.
#[derive(Clone, Default)]
pub(crate) struct States {
    /// The variable at each place, in the whole machine.
    pub(crate) variables: Vec<Term>,
    pub(crate) snapshots: Vec<Arc<Snapshot>>,
}

impl Layout {
    /// The layout of inputs with these positions and sorts, whose places are their order here. `None` leaves a
    /// place empty, so that the layout can read the snapshots of a fuller one.
    pub(crate) fn new(inputs: impl IntoIterator<Item = Option<(usize, Sort)>>) -> Self {
        let mut layout = Self { narrow: Vec::new(), wide: Vec::new(), places: 0 };
        for input in inputs {
            if let Some((position, sort)) = input {
                let list = if sort.is_narrow() { &mut layout.narrow } else { &mut layout.wide };
                list.push((position, layout.places));
            }
            layout.places += 1;
        }
        layout
    }

    /// The cost of saving or loading one lane.
    pub(crate) fn ticks(&self) -> u64 {
        TICKS_PER_VALUE * (self.narrow.len() + 20 * self.wide.len()) as u64 + self.places as u64 / 8 + 40
    }

    pub(crate) fn save(&self, evaluator: &Evaluator, lane: usize) -> Snapshot {
        let mut words = vec![0; self.places].into_boxed_slice();
        self.narrow.iter().for_each(|&(position, place)| words[place] = evaluator.input(position)[lane]);
        let wide = self.wide.iter().map(|&(position, place)| (place, evaluator.input_value(position, lane)));
        Snapshot { words, wide: wide.collect() }
    }

    /// Puts snapshots into successive lanes from `first_lane` on.
    pub(crate) fn load(&self, snapshots: &[&Snapshot], evaluator: &mut Evaluator, first_lane: usize) {
        for &(position, place) in &self.narrow {
            let row = &mut evaluator.input_mut(position)[first_lane..];
            row.iter_mut().zip(snapshots).for_each(|(word, snapshot)| *word = snapshot.words[place]);
        }
        for &(position, place) in &self.wide {
            for (lane, snapshot) in (first_lane..).zip(snapshots) {
                evaluator.set(position, lane, snapshot.wide_value(place).expect("a wide place"));
            }
        }
    }
}

impl Snapshot {
    pub(crate) fn value(&self, place: usize, sort: Sort) -> Value {
        self.wide_value(place).cloned().unwrap_or_else(|| word::to_value(sort, self.words[place]))
    }

    fn wide_value(&self, place: usize) -> Option<&Value> {
        self.wide.binary_search_by_key(&place, |entry| entry.0).ok().map(|index| &self.wide[index].1)
    }
}
