//! Loads, and the instructions.

use std::rc::Rc;

use icpsat_num::{Op, Sort};
use icpsat_term::Term;

use super::assumptions::Unsettled;
use super::bits::Occasion;
use super::paths::{PathId, State};
use super::places::{Spot, Spots};
use super::{Executor, Input, Memory, Slot};
use crate::cells::{Kind, Piece};
use crate::ir::{Access, Expr, Instruction, Object, ObjectId, Place, Reading, Storage};
use crate::source::{Result, Site};
use crate::types::{Scalar, Type};
use crate::{Hazard, Origin, Question};

impl Executor<'_> {
    pub(super) fn instruction(&mut self, state: &mut State, instruction: &Instruction) -> Result<()> {
        let path = state.path;
        match instruction {
            Instruction::Store(access, value) => {
                let value = self.evaluate(&state.memory, path, value)?;
                self.store(state, access, value)?;
            }
            Instruction::Read(access, reading) => {
                let value = self.input(path, reading.clone(), access.scalar.sort());
                self.store(state, access, value)?;
            }
            Instruction::Copy { to, from, bytes, site } => self.copy(state, to, from, bytes, *site)?,
            Instruction::Fill { to, byte, bytes, site } => self.fill(state, to, byte, bytes, *site)?,
            Instruction::Evaluate(value) => drop(self.evaluate(&state.memory, path, value)?),
            &Instruction::Enter(object) => self.reset(&mut state.memory, object, Term::TRUE),
            &Instruction::Leave(object) => self.reset(&mut state.memory, object, Term::FALSE),
            Instruction::Mark(goal, condition) => {
                let condition = self.evaluate(&state.memory, path, condition)?;
                let covering = self.paths.extend(self.terms, path, condition);
                self.result.marks.extend(covering.map(|path| (*goal, self.paths.formula(path))));
            }
        }
        Ok(())
    }

    fn reset(&mut self, memory: &mut Memory, object: ObjectId, is_alive: Term) {
        self.context.cells.of(object).for_each(|cell| memory.set(cell, Slot::EMPTY));
        self.context.cells.lives[object].into_iter().for_each(|cell| memory.set(cell, Slot::of(is_alive)));
    }

    fn input(&mut self, path: PathId, reading: Rc<Reading>, sort: Sort) -> Term {
        let is_flag = reading.ty == Type::Bool;
        let variable = self.terms.variable(&reading.name[..], if is_flag { Sort::Bool } else { sort });
        let Self { result, .. } = self;
        let unsettled = Unsettled {
            index: result.inputs.len(),
            path,
            marks: result.marks.len(),
            strays: result.strays.len(),
        };
        self.unsettled.insert(variable, unsettled);
        result.inputs.push(Input { variable, reading, is_read: self.paths.formula(path), rule: Term::TRUE });
        if !is_flag {
            return variable;
        }
        let [one, zero] = [1, 0].map(|value| self.integer(sort.width(), value));
        self.apply(Op::Ite, &[variable, one, zero])
    }

    pub(super) fn load(&mut self, memory: &Memory, path: PathId, access: &Access) -> Result<Term> {
        let (Access { place, scalar, site }, types) = (access, &self.context.program.types);
        let found = self.locate(memory, path, place, (types.bits(*scalar), false), *site)?;
        let is_scratch = |it: &Object| it.storage == Storage::Temporary && it.ty.scalar().is_some();
        let is_temporary =
            matches!(found.spots[..], [only] if is_scratch(&self.context.program.objects[only.object]));
        let mut halves = Vec::new();
        for piece in Piece::of(*scalar, 0, types) {
            let slot = self.gather(memory, &found, piece, (path, *site));
            let mut value = slot.value.unwrap_or_else(|| self.terms.constant(piece.sort().default_value()));
            if !is_temporary {
                let is_outside = self.not(found.is_valid);
                let is_defined = self.apply(Op::Or, &[is_outside, slot.is_defined]);
                value = self.provided(path, is_defined, value, Hazard::Uninitialized, *site);
            }
            halves.push(self.provided(path, found.is_valid, value, Hazard::Access, *site));
        }
        Ok(if let [object, offset] = halves[..] { self.pointer([object, offset]) } else { halves[0] })
    }

    /// The piece at an offset from a valid place.
    fn gather(&mut self, memory: &Memory, found: &Spots, piece: Piece, occasion: Occasion) -> Slot {
        let mut gathered = None;
        for spot in found.spots.iter().rev() {
            let piece = Piece { offset: spot.offset + piece.offset, ..piece };
            let slot = self.read(memory, spot.object, piece, occasion);
            let slot = self.disturb(slot, spot, piece, occasion);
            gathered =
                Some(gathered.map_or(slot, |later| Slot::choose(self.terms, spot.condition, slot, later)));
        }
        self.size += found.spots.len().saturating_sub(1);
        gathered.unwrap_or(Slot::EMPTY)
    }

    /// Something volatile may have changed since it was written. Only a trace can arrange that, and only for a number.
    fn disturb(&mut self, slot: Slot, spot: &Spot, piece: Piece, (path, site): Occasion) -> Slot {
        let (cells, objects) = (self.context.cells, &self.context.program.objects);
        let overlapping = cells.overlapping(spot.object, piece.offset..piece.end());
        let Some(cell) = overlapping.map(|id| &cells.all[id]).find(|cell| cell.is_volatile) else {
            return slot;
        };
        let Some(path) = self.paths.extend(self.terms, path, spot.condition) else { return slot };
        if self.context.request.question == Question::Error
            && matches!(piece.kind, Kind::Bits | Kind::Float(_))
        {
            let ty = match piece.kind {
                Kind::Float(format) => Type::Float(format),
                _ if cell.is_flag => Type::Bool,
                _ => Type::Integer(cell.signedness, piece.width as u32),
            };
            let name =
                format!("{}{}@{}", objects[spot.object].name, cell.suffix, self.context.sources.line(site).1);
            return Slot::of(self.input(
                path,
                Reading { name, ty, origin: Origin::Volatile }.into(),
                piece.sort(),
            ));
        }
        let has_changed = self.doubt(Hazard::Volatile, site);
        let changed = Slot::of(self.unknown(piece.sort()));
        Slot::choose(self.terms, has_changed, changed, slot)
    }

    /// The spots that a write may go to. After one that misses them all, anything may happen.
    fn targets(&mut self, state: &State, place: &Place, bits: u64, site: Site) -> Result<Vec<Spot>> {
        let Spots { spots, is_valid } = self.locate(&state.memory, state.path, place, (bits, true), site)?;
        let is_stray = self.not(is_valid);
        self.stray(state.path, is_stray, Hazard::Access, site);
        self.size += spots.len().saturating_sub(1);
        Ok(spots)
    }

    fn store(
        &mut self,
        state: &mut State,
        Access { place, scalar, site }: &Access,
        value: Term,
    ) -> Result<()> {
        let types = &self.context.program.types;
        let halves = if *scalar == Scalar::Pointer { self.halves(value) } else { [value; 2] };
        for spot in self.targets(state, place, types.bits(*scalar), *site)? {
            for (piece, half) in Piece::of(*scalar, spot.offset, types).zip(halves) {
                self.write(
                    &mut state.memory,
                    (spot.object, spot.condition),
                    piece,
                    Slot::of(half),
                    (state.path, *site),
                );
            }
        }
        Ok(())
    }

    /// The pieces that a write of whole bytes at a spot consists of: cells, and parts of cells at its ends.
    fn pieces(&self, spot: Spot, bits: u64) -> Vec<Piece> {
        let (cells, end) = (self.context.cells, spot.offset + bits);
        let clip = |own: Piece| match (own.offset.max(spot.offset), own.end().min(end)) {
            (offset, end) if end - offset < own.width => {
                Piece { offset, width: end - offset, kind: Kind::Bits }
            }
            _ => own,
        };
        cells
            .overlapping(spot.object, spot.offset..end)
            .map(|id| clip(cells.all[id].piece))
            .filter(|it| it.width > 0)
            .collect()
    }

    fn bit_count(&mut self, state: &State, bytes: &Expr, site: Site) -> Result<u64> {
        let bytes = self.evaluate(&state.memory, state.path, bytes)?;
        match self.known(bytes) {
            Some(bytes) => Ok((bytes as u64).saturating_mul(8)),
            None => site.refuse("the number of bytes must be the same in all runs"),
        }
    }

    fn copy(&mut self, state: &mut State, to: &Place, from: &Place, bytes: &Expr, site: Site) -> Result<()> {
        let (bits, occasion) = (self.bit_count(state, bytes, site)?, (state.path, site));
        let source = self.locate(&state.memory, state.path, from, (bits, false), site)?;
        let is_outside = self.not(source.is_valid);
        self.hazard(state.path, is_outside, Hazard::Access, site);
        let mut writes = Vec::new();
        for spot in self.targets(state, to, bits, site)? {
            for piece in self.pieces(spot, bits) {
                let slot = self.gather(
                    &state.memory,
                    &source,
                    Piece { offset: piece.offset - spot.offset, ..piece },
                    occasion,
                );
                let is_defined = self.apply(Op::And, &[source.is_valid, slot.is_defined]);
                writes.push((spot, piece, Slot { is_defined, written_bits: 0, ..slot }));
            }
        }
        for (spot, piece, slot) in writes {
            self.write(&mut state.memory, (spot.object, spot.condition), piece, slot, occasion);
        }
        Ok(())
    }

    fn fill(&mut self, state: &mut State, to: &Place, byte: &Expr, bytes: &Expr, site: Site) -> Result<()> {
        let (bits, byte) =
            (self.bit_count(state, bytes, site)?, self.evaluate(&state.memory, state.path, byte)?);
        for spot in self.targets(state, to, bits, site)? {
            for Piece { offset, width, .. } in self.pieces(spot, bits) {
                let low = (offset % 8) as u32;
                let repeated = (1..(offset % 8 + width).div_ceil(8))
                    .fold(byte, |rest, _| self.apply(Op::Concat, &[byte, rest]));
                let value = self.apply(Op::Extract { high: low + width as u32 - 1, low }, &[repeated]);
                let piece = Piece { offset, width, kind: Kind::Bits };
                self.write(
                    &mut state.memory,
                    (spot.object, spot.condition),
                    piece,
                    Slot::of(value),
                    (state.path, site),
                );
            }
        }
        Ok(())
    }
}
