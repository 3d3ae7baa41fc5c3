//! Operands whose order of evaluation C leaves open.
//!
//! In `x - f()`, a compiler may read `x` before or after the call. So it is read at both times, and if the two
//! values differ, that is a hazard which yields either.

use icpsat_num::Op;
use lang_c::ast::Expression;
use lang_c::span::Node;

use super::Lowerer;
use super::operands::Operand;
use crate::Hazard;
use crate::ir::{Access, Base, BlockId, Expr, Instruction};
use crate::source::Result;

/// A point in a body: a block, the instructions so far in it, and the calls so far.
#[derive(Clone, Copy, PartialEq)]
struct Point(BlockId, usize, usize);

impl Lowerer<'_> {
    fn point(&self) -> Point {
        let block = self.builder.current;
        Point(block, self.builder.body.blocks[block].instructions.len(), self.builder.calls)
    }

    /// The operands of an arithmetic or relational operator. If both have effects, the left one's come first.
    pub(super) fn unordered(
        &mut self,
        left: &Node<Expression>,
        right: &Node<Expression>,
    ) -> Result<[Operand; 2]> {
        let start = self.point();
        let mut left = self.operand(left)?;
        if self.point().2 > start.2 {
            left = self.save(left)?;
        }
        let middle = self.point();
        let mut right = self.operand(right)?;
        let end = self.point();
        if start == middle && end.2 > middle.2 {
            left = self.at_either_time(left, start)?;
        } else if middle == end && middle.2 > start.2 {
            right = self.at_either_time(right, start)?;
        }
        Ok([left, right])
    }

    /// The value of an operand without effects, now or at an earlier point.
    fn at_either_time(&mut self, operand: Operand, Point(block, position, _): Point) -> Result<Operand> {
        let site = operand.site;
        let (ty, value) = self.read(operand)?;
        let Some(scalar) = ty.scalar().filter(|_| value.value().is_none()) else {
            return Ok(Operand::value(ty, value, site));
        };
        let [early, late] =
            [(); 2].map(|()| Access { place: Base::Object(self.temporary(ty.clone())).into(), scalar, site });
        self.builder.body.blocks[block]
            .instructions
            .insert(position, Instruction::Store(early.clone(), value.clone()));
        self.builder.emit(Instruction::Store(late.clone(), value));
        let [early, late] = [early, late].map(|access| Expr::Load(access.into()));
        let is_same = Expr::apply(Op::Eq, [early.clone(), late.clone()]);
        let is_late = Expr::Provided([is_same, Expr::TRUE].into(), Hazard::Order, site);
        Ok(Operand::value(ty, Expr::choice(is_late, late, early), site))
    }
}
