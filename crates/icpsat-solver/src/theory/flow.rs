//! The arrays that a candidate model implies.
//!
//! In a candidate, a store is linked to the array below it, a choice to its chosen branch, and the sides of
//! a true equation to each other. At one index, an element flows along every link but those of the stores
//! that write there. It starts at a read, a store or a constant array, and ends up in the free arrays. Where
//! two different elements meet, the reads and equations that brought them there get their lemmas.
//!
//! Elements flow upward only under a true equation. Anywhere else they could only meet a read, and that
//! one flows down to them. So without equations a check costs a walk down from each read.

use std::collections::VecDeque;

use hashbrown::HashMap;
use icpsat_num::{Array, Op, Sort, UBig, Value};
use icpsat_term::{Term, TermMap, Terms};

use super::Round;
use super::arrays::{Arrays, Index, sides};

/// The cost of taking an element along one link.
const TICKS_PER_STEP: u64 = 100;

/// A term whose value an array has at an index.
#[derive(Clone, Copy)]
struct Source {
    array: Term,
    index: Index,
    element: Term,
    is_read: bool,
}

/// One end of a link, and its equation if it is one.
#[derive(Clone, Copy)]
struct Link {
    array: Term,
    equation: Option<Term>,
}

/// How an element came to an array.
#[derive(Clone, Copy)]
struct Arrival {
    source: Source,
    /// None at the source, and once the way from there has its lemmas.
    from: Option<Link>,
}

struct Flow<'a, 'b> {
    arrays: &'a mut Arrays,
    round: &'a mut Round<'b>,
    /// For each array under a true equation, its links that do not lead down.
    links: TermMap<Vec<Link>>,
    /// At the current index.
    arrivals: TermMap<Arrival>,
    free: TermMap<Array>,
    /// The sorts of indices for which different constant arrays are linked, and stores may cover them all.
    coverable: Vec<Sort>,
}

/// The values of the free arrays that any element reaches. They count only if no fault is noted.
pub(super) fn solve(arrays: &mut Arrays, round: &mut Round) -> TermMap<Array> {
    let (links, arrivals, free) = Default::default();
    let mut flow = Flow { arrays, round, links, arrivals, free, coverable: Vec::new() };
    flow.link();
    let mut linked = Vec::from_iter(flow.links.keys().copied());
    linked.sort_unstable();
    let (constants, mut sources): (Vec<_>, Vec<_>) = (linked.into_iter())
        .filter_map(|array| own_element(flow.round.terms, array))
        .partition(|source| source.index == Index::Elsewhere);
    flow.spread(None, &constants);

    sources.extend(flow.probes(&constants));
    for &read in flow.arrays.reads.iter().filter(|read| !flow.arrays.settled.contains(*read)) {
        let [array, index] = sides(flow.round.terms, read);
        sources.push(Source { array, index: Index::At(index), element: read, is_read: true });
    }
    for (point, sources) in by_point(&flow.round.values, sources) {
        flow.spread(Some(&point), &sources);
    }
    flow.free
}

/// The sources, which are not elsewhere, grouped by the values of their indices.
fn by_point(values: &TermMap<Value>, sources: Vec<Source>) -> Vec<(Value, Vec<Source>)> {
    let mut positions = HashMap::new();
    let mut groups = Vec::new();
    for source in sources {
        let Index::At(index) = source.index else { unreachable!("each source has an index") };
        let position = *positions.entry(&values[&index]).or_insert_with(|| {
            groups.push((values[&index].clone(), Vec::new()));
            groups.len() - 1
        });
        groups[position].1.push(source);
    }
    groups
}

/// What a store or a constant array says of itself.
fn own_element(terms: &Terms, array: Term) -> Option<Source> {
    let (index, element) = match terms.application(array)? {
        (Op::Store, &[_, index, element]) => (Index::At(index), element),
        (Op::ConstArray(_), &[element]) => (Index::Elsewhere, element),
        _ => return None,
    };
    Some(Source { array, index, element, is_read: false })
}

impl Flow<'_, '_> {
    fn link(&mut self) {
        for &equation in self.arrays.equations.iter().filter(|&it| self.round.values[it].is_true()) {
            let [a, b] = sides(self.round.terms, equation);
            for (side, other) in [(a, b), (b, a)] {
                let mut next = Some((side, Link { array: other, equation: Some(equation) }));
                while let Some((array, link)) = next {
                    let is_new = !self.links.contains_key(&array);
                    self.links.entry(array).or_default().push(link);
                    next =
                        self.below(array).filter(|_| is_new).map(|it| (it, Link { array, equation: None }));
                }
            }
        }
    }

    fn below(&self, array: Term) -> Option<Term> {
        match self.round.terms.application(array)? {
            (Op::Store, &[below, ..]) => Some(below),
            (Op::Ite, &[condition, a, b]) => {
                Some(if self.round.values[&condition].is_true() { a } else { b })
            }
            _ => None,
        }
    }

    fn index_sort(&self, array: Term) -> Sort {
        self.round.terms.sort(array).array().expect("an array").index()
    }

    /// The constant arrays of coverable sorts as sources at every index, or at more than can be covered.
    fn probes(&mut self, constants: &[Source]) -> Vec<Source> {
        let mut probes = Vec::new();
        for constant in constants {
            let sort = self.index_sort(constant.array);
            let count = if self.coverable.contains(&sort) { self.arrays.most_written(sort) + 1 } else { 0 };
            for ordinal in (0..count).map(UBig::from).take_while(|it| *it < sort.cardinality()) {
                let point = sort.nth(ordinal);
                let index = self.round.terms.constant(point.clone());
                self.round.values.insert(index, point);
                probes.push(Source { index: Index::At(index), ..*constant });
            }
        }
        probes
    }

    /// The element that an array has at a point whatever lies below it. No point stands for elsewhere.
    fn fixed(&self, array: Term, point: Option<&Value>) -> Option<Term> {
        let own = own_element(self.round.terms, array)?;
        match own.index {
            Index::At(index) if point != Some(&self.round.values[&index]) => None,
            _ => Some(own.element),
        }
    }

    /// Lets the elements at one point flow as far as they can.
    fn spread(&mut self, point: Option<&Value>, sources: &[Source]) {
        // Clearing would take as long as the largest flow so far.
        self.arrivals = TermMap::new();
        for &source in sources {
            if self.round.is_over() {
                return;
            }
            let mut queue = VecDeque::from([(source.array, None)]);
            while let Some((array, from)) = queue.pop_front() {
                self.round.budget.spend(TICKS_PER_STEP);
                let differs = |element| self.round.values[&element] != self.round.values[&source.element];
                if let Some(&earlier) = self.arrivals.get(&array) {
                    if differs(earlier.source.element) {
                        self.blame(earlier.source, Some(Link { array, equation: None }));
                        self.blame(source, from);
                    }
                    continue;
                }
                let fixed = self.fixed(array, point);
                if fixed.is_some_and(differs) {
                    self.blame(source, from);
                    continue;
                }
                self.arrivals.insert(array, Arrival { source, from });
                for link in self.links.get(&array).into_iter().flatten() {
                    if link.equation.is_some() || self.fixed(link.array, point).is_none() {
                        queue.push_back((link.array, Some(Link { array, ..*link })));
                    }
                }
                match (fixed, self.below(array), source.index) {
                    (Some(_), ..) => {}
                    (None, None, _) => self.deposit(array, point, source.element),
                    (None, Some(mut below), index) => {
                        if let (Index::At(index), false) = (index, self.links.contains_key(&below)) {
                            below = self.round.terms.skip_stores(below, index);
                        }
                        queue.push_back((below, Some(Link { array, equation: None })));
                    }
                }
            }
        }
    }

    fn deposit(&mut self, array: Term, point: Option<&Value>, element: Term) {
        let sort = self.round.terms.sort(array).array().expect("an array");
        let element = self.round.values[&element].clone();
        match point {
            None => drop(self.free.insert(array, Array::constant(sort, element))),
            Some(point) => (self.free.entry(array))
                .or_insert_with(|| Array::constant(sort, sort.element().default_value()))
                .set(point, element),
        }
    }

    /// Offers the lemmas that carry the element of a source along the way that ends with this link.
    fn blame(&mut self, source: Source, mut way: Option<Link>) {
        let sort = self.index_sort(source.array);
        // An element that is elsewhere has no term, so it could not appear in an interpolant.
        if source.index == Index::Elsewhere
            && (self.round.lemmas.keeps_partitions()
                || sort.cardinality() <= self.arrays.most_written(sort).into())
        {
            self.coverable.extend((!self.coverable.contains(&sort)).then_some(sort));
            return;
        }
        self.round.lemmas.note_fault();
        if source.is_read {
            self.arrays.settle(self.round, source.element);
        }
        while let Some(link) = way.filter(|_| !self.round.is_over()) {
            if let Some(equation) = link.equation {
                self.arrays.instantiate(self.round, equation, source.index);
            }
            way = self.arrivals.get_mut(&link.array).and_then(|arrival| arrival.from.take());
        }
    }
}
