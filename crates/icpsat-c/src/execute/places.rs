//! Where a place may lie: a list of positions in objects, each with its condition.

use icpsat_num::Op;
use icpsat_term::{Id, Term};

use super::paths::PathId;
use super::{Executor, Memory};
use crate::ir::{Base, Index, ObjectId, Place, Storage};
use crate::source::{Result, Site};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub(super) condition: Term,
    pub(super) object: ObjectId,
    /// In bits.
    pub(super) offset: u64,
}

/// If a place is valid, the condition of just one of its spots holds.
pub(super) struct Spots {
    pub(super) spots: Vec<Spot>,
    pub(super) is_valid: Term,
}

/// The place that a place is a part of, if it was not reached through a pointer.
fn root(mut place: &Place) -> &Base {
    while let Base::Element { array, .. } = &place.base {
        place = array;
    }
    &place.base
}

impl Executor<'_> {
    /// The spots at which so many bits may be read or written.
    pub(super) fn locate(
        &mut self,
        memory: &Memory,
        path: PathId,
        place: &Place,
        (bits, is_write): (u64, bool),
        site: Site,
    ) -> Result<Spots> {
        let Spots { mut spots, is_valid } = self.spots(memory, path, place, site)?;
        let (objects, mut conditions) = (&self.context.program.objects, vec![is_valid]);
        if let Some(spot) = spots.iter().find(|spot| objects[spot.object].storage == Storage::Missing) {
            return site.refuse(format!(
                "`{}` is not defined: name the file that defines it too",
                objects[spot.object].name
            ));
        }
        let respects_constants = is_write && !matches!(root(place), Base::Fresh(_));
        spots.retain(|spot| {
            let fits = spot.offset.saturating_add(bits) <= 8 * self.context.cells.sizes[spot.object];
            let is_allowed = fits && !(respects_constants && objects[spot.object].is_constant);
            conditions.extend((!is_allowed).then(|| self.not(spot.condition)));
            is_allowed
        });
        let is_valid = match conditions[..] {
            _ if spots.is_empty() => Term::FALSE,
            [only] => only,
            _ => self.apply(Op::And, &conditions),
        };
        Ok(Spots { spots, is_valid })
    }

    fn spots(&mut self, memory: &Memory, path: PathId, place: &Place, site: Site) -> Result<Spots> {
        let mut found = match &place.base {
            &Base::Object(object) | &Base::Fresh(object) => {
                Spots { spots: vec![Spot { condition: Term::TRUE, object, offset: 0 }], is_valid: Term::TRUE }
            }
            Base::Element { array, index, count } => {
                let (outer, value) =
                    (self.spots(memory, path, array, site)?, self.evaluate(memory, path, &index.value)?);
                let mut spots = Vec::new();
                let is_inside = self.ranges.within(self.terms, value, (0, i128::from(*count) - 1));
                for spot in outer.spots {
                    self.spread(spot, value, (0, i128::from(*count) - 1), index.stride, &mut spots);
                }
                Spots { spots, is_valid: self.apply(Op::And, &[outer.is_valid, is_inside]) }
            }
            Base::Pointee { pointer, index, ty } => {
                let pointer = self.evaluate(memory, path, pointer)?;
                self.pointees(memory, path, pointer, (index, ty), site)?
            }
        };
        found.spots.iter_mut().for_each(|spot| spot.offset = spot.offset.saturating_add(place.offset));
        Ok(found)
    }

    /// Adds a spot for each value in a range that an index can have.
    fn spread(
        &mut self,
        start: Spot,
        index: Term,
        (low, high): (i128, i128),
        stride: u64,
        spots: &mut Vec<Spot>,
    ) {
        let (least, greatest) = self.ranges.of(self.terms, index);
        for value in low.max(least)..=high.min(greatest) {
            let constant = self.integer(self.terms.sort(index).width(), value);
            let is_it = self.apply(Op::Eq, &[index, constant]);
            let condition = self.apply(Op::And, &[start.condition, is_it]);
            let offset = (i128::from(start.offset) + 8 * value * i128::from(stride)) as u64;
            spots.extend((condition != Term::FALSE).then_some(Spot { condition, offset, ..start }));
        }
    }

    fn pointees(
        &mut self,
        memory: &Memory,
        path: PathId,
        mut pointer: Term,
        (index, ty): (&Index, &Type),
        site: Site,
    ) -> Result<Spots> {
        let offset = self.halves(pointer)[1];
        let known = self.known(offset);
        let count = match known {
            Some(_) => self.evaluate(memory, path, &index.value)?,
            None => {
                if index.value.value().and_then(|it| it.as_bitvec()).is_none_or(|it| !it.is_zero()) {
                    pointer = self.advance(memory, path, pointer, index, site)?;
                }
                self.halves(pointer)[1]
            }
        };
        let (number, mut spots, mut cases) = (self.halves(pointer)[0], Vec::new(), Vec::new());
        for (is_it, object) in self.objects(number) {
            let life =
                self.context.cells.lives[object].map_or(Some(Term::TRUE), |cell| memory.get(cell).value);
            let condition = self.apply(Op::And, &[is_it, life.unwrap_or(Term::FALSE)]);
            // An object that is not defined has one spot, so that its use is refused.
            let last = i128::from(self.context.cells.sizes[object].max(1)) - 1;
            let is_inside = if let Some(start) = known {
                let stride = i128::from(index.stride.max(1));
                let range = (-start.div_euclid(stride), (last - start).div_euclid(stride));
                self.spread(Spot { condition, object, offset: 0 }, count, range, index.stride, &mut spots);
                let own = spots.iter_mut().rev().take_while(|spot| spot.object == object);
                own.for_each(|spot| spot.offset = spot.offset.wrapping_add((8 * start) as u64));
                self.ranges.within(self.terms, count, range)
            } else {
                let first = spots.len();
                for byte in (0..=last).step_by(self.spacing(object, ty)) {
                    self.spread(Spot { condition, object, offset: 0 }, count, (byte, byte), 1, &mut spots);
                }
                self.apply(Op::Or, &Vec::from_iter(spots[first..].iter().map(|spot| spot.condition)))
            };
            cases.push(self.apply(Op::And, &[condition, is_inside]));
        }
        Ok(Spots { spots, is_valid: self.apply(Op::Or, &cases) })
    }

    /// The bytes between the positions in an object that a pointer to a type may have.
    fn spacing(&self, object: ObjectId, pointee: &Type) -> usize {
        let mut element = &self.context.program.objects[object].ty;
        while let Type::Array(inner, _) = element {
            element = inner;
        }
        let (size, alignment) = self.context.program.types.extent(pointee).unwrap_or((1, 1));
        (if element == pointee { size } else { alignment }).max(1) as usize
    }

    /// The objects that the first half of a pointer may name, each with the condition that it does.
    pub(super) fn objects(&mut self, number: Term) -> Vec<(Term, ObjectId)> {
        let objects = &self.context.program.objects;
        let choices =
            self.terms.cone_until(&[number], |term| self.terms.sort(term) != self.terms.sort(number));
        let leaves =
            choices.into_iter().filter(|&term| !matches!(self.terms.application(term), Some((Op::Ite, _))));
        let numbers: Option<Vec<i128>> = leaves.map(|leaf| self.known(leaf)).collect();
        let candidates: Vec<ObjectId> = match numbers {
            Some(numbers) => numbers
                .into_iter()
                .filter(|it| (1..=objects.len() as i128).contains(it))
                .map(|it| ObjectId::from_index(it as usize - 1))
                .collect(),
            None => objects
                .ids()
                .filter(|&it| objects[it].is_exposed && objects[it].storage != Storage::Missing)
                .collect(),
        };
        let mut with_condition = |object: ObjectId| {
            let constant = self.integer(32, object.number().into());
            (self.apply(Op::Eq, &[number, constant]), object)
        };
        candidates.into_iter().map(&mut with_condition).collect()
    }
}
