//! The code that runs the program: a call of `main`, or `init(); for (;;) { read inputs; step(); }`.
//!
//! It does only what another C file could do, so that a test can be replayed by linking with one.

use std::collections::BTreeSet;

use icpsat_num::{BitVec, Float, IBig, Value};
use lang_c::ast::BinaryOperator::LessOrEqual;

use super::literals::nearest_float;
use super::operands::Operand;
use super::operators::comparison;
use super::{Entity, Lowerer};
use crate::cells::MAX_BYTES;
use crate::ir::{Access, Base, Callee, Exit, Expr, Instruction, ObjectId, Place, Reading, Storage};
use crate::source::{Fault, Result, Site};
use crate::types::{Member, Type};
use crate::{Entry, Origin, Question};

impl Lowerer<'_> {
    pub(super) fn harness(&mut self) -> Result<()> {
        match &self.request.entry {
            Entry::Main => {
                self.read_volatiles();
                self.run("main")?;
                self.builder.leave(Exit::Halt);
            }
            Entry::Cycle { init, step, inputs } => {
                init.iter().try_for_each(|init| self.run(init))?;
                self.builder.site = None;
                let head = self.builder.block();
                self.builder.fall_into(head);
                inputs.iter().try_for_each(|input| self.read_named(input))?;
                self.read_volatiles();
                self.run(step)?;
                self.builder.leave(Exit::Goto(head));
            }
        }
        Ok(())
    }

    fn nowhere(&self) -> Site {
        Site { unit: self.unit, start: 0, end: 0 }
    }

    fn external(&self, name: &str, kind: &str) -> Result<Entity> {
        self.linked.get(&(None, name.to_owned())).cloned().ok_or_else(|| {
            let is_static = self.linked.keys().any(|(_, own)| own == name);
            Fault::general(match is_static {
                true => format!("the {kind} `{name}` is static, so no test could reach it"),
                false => format!("the program has no {kind} `{name}`"),
            })
        })
    }

    fn run(&mut self, name: &str) -> Result<()> {
        let (Entity::Function(function, Type::Function(prototype)), true) =
            (self.external(name, "function")?, self.defined.contains(name))
        else {
            return Err(Fault::general(format!("the program defines no function `{name}`")));
        };
        if name != "main" && !prototype.parameters.is_empty() {
            return Err(Fault::general(format!(
                "`{name}` must take no arguments: call it from a function without"
            )));
        }
        self.invoke(Callee::Known(function), &prototype, &[], self.nowhere()).map(drop)
    }

    /// The numbers in an object, with their full names.
    fn numbers(&self, object: ObjectId) -> Vec<Member> {
        let own = &self.program.objects[object];
        let whole = Member {
            name: Some(own.name.clone()),
            ty: own.ty.clone(),
            offset: 0,
            width: None,
            is_volatile: own.is_volatile,
        };
        let mut leaves = self.program.types.leaves(whole);
        leaves.retain(|leaf| leaf.ty.integer().is_some() || [Type::FLOAT, Type::DOUBLE].contains(&leaf.ty));
        leaves
    }

    /// Lets tests set the other volatile numbers that another file can write.
    fn read_volatiles(&mut self) {
        let is_wanted = |object: ObjectId| {
            let own = &self.program.objects[object];
            matches!(self.linked.get(&(None, own.name.clone())), Some(&Entity::Object(linked, _)) if linked == object)
                && own.storage == Storage::Static
                && !own.is_constant
                && self.program.types.size(&own.ty).is_some_and(|size| size <= MAX_BYTES)
                && self.request.question != Question::Error
        };
        for object in Vec::from_iter(self.program.objects.ids().filter(|&object| is_wanted(object))) {
            let named = BTreeSet::from_iter(self.program.objects[object].inputs.clone());
            let others = self
                .numbers(object)
                .into_iter()
                .filter(|leaf| leaf.is_volatile && !named.contains(&leaf.offset));
            others.for_each(|leaf| drop(self.read_leaf(object, leaf)));
        }
    }

    fn read_leaf(&mut self, object: ObjectId, leaf: Member) -> Operand {
        let (whole, scalar, site) =
            (Place::from(Base::Object(object)), leaf.scalar().expect("a number"), self.nowhere());
        let origin = Origin::Variable {
            symbol: self.program.objects[object].name.clone(),
            offset: leaf.offset,
            width: scalar.sort().width(),
        };
        let reading = Reading { name: leaf.name.clone().unwrap_or_default(), ty: leaf.ty.clone(), origin };
        self.builder.emit(Instruction::Read(
            Access { place: whole.after(leaf.offset), scalar, site },
            reading.into(),
        ));
        Operand::member(&whole, leaf, site)
    }

    /// Reads the input `NAME` or `NAME=LO..HI`.
    fn read_named(&mut self, input: &str) -> Result<()> {
        let refuse = |reason: &str| Fault::general(format!("--input {input}: {reason}"));
        let compact = String::from_iter(input.split_whitespace());
        let (name, range) =
            compact.split_once('=').map_or((&compact[..], None), |(name, range)| (name, Some(range)));
        let Entity::Object(object, _) =
            self.external(name.split(['.', '[']).next().unwrap_or_default(), "variable")?
        else {
            return Err(refuse("this is a function"));
        };
        let own = &self.program.objects[object];
        if self.program.types.size(&own.ty).is_some_and(|size| size > MAX_BYTES) {
            return Err(refuse("the variable is too large"));
        } else if own.is_constant || own.storage == Storage::Missing {
            return Err(refuse("an input must be defined in the program, and not as `const`"));
        }
        let mut leaves = self.numbers(object);
        leaves.retain(|leaf| {
            let rest = leaf.name.as_ref().and_then(|own| own.strip_prefix(name));
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        });
        if leaves.is_empty() {
            return Err(refuse("the variable has no such part, or it holds no numbers"));
        }
        for leaf in leaves {
            let (ty, width) = (leaf.ty.clone(), leaf.width);
            self.program.objects[object].inputs.push(leaf.offset);
            let operand = self.read_leaf(object, leaf);
            let Some(range) = range else { continue };
            let limits = range
                .split_once("..")
                .and_then(|(low, high)| Some([number(low, &ty, width)?, number(high, &ty, width)?]));
            let [low, high] = limits
                .ok_or_else(|| refuse("expected LO..HI, two values of the input's type"))?
                .map(Expr::Constant);
            let at_most = |a: &Expr, b: &Expr| {
                comparison(&LessOrEqual, &ty, a.clone(), b.clone()).expect("a comparison")
            };
            if at_most(&low, &high).value().is_some_and(|value| !value.is_true()) {
                return Err(refuse("the range is empty"));
            }
            let value = self.convert(operand, &ty)?;
            self.builder.require(at_most(&low, &value).and(at_most(&value, &high)), Exit::Halt);
        }
        Ok(())
    }
}

/// The value of a signed decimal or hexadecimal number, if a type or a bit-field of it holds that.
fn number(text: &str, ty: &Type, bit_width: Option<u32>) -> Option<Value> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    if let &Type::Float(format) = ty {
        let magnitude =
            if digits == "inf" { Float::infinity(format, false) } else { nearest_float(digits, format)? };
        return Some(if text.starts_with('-') { magnitude.neg() } else { magnitude }.into());
    }
    let (value, (signedness, width)) = (IBig::from_str_with_radix_prefix(text).ok()?.0, ty.integer()?);
    let (least, greatest) = signedness.range(if *ty == Type::Bool { 1 } else { bit_width.unwrap_or(width) });
    (least..=greatest).contains(&value).then(|| BitVec::wrapping(width, &value).into())
}
