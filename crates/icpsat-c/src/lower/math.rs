//! The functions and macros of `math.h`. Those that IEEE 754 fixes are written with the operators.

use icpsat_num::RoundingMode::{self, Down, NearestAway, NearestEven, TowardZero, Up};
use icpsat_num::Signedness::Signed;
use icpsat_num::{Float, Format, Op, Sort};
use lang_c::ast::Expression;
use lang_c::span::Node;

use super::Lowerer;
use super::operands::{Form, Operand};
use crate::Hazard;
use crate::ir::Expr;
use crate::library::Inexact;
use crate::source::{Result, Site};
use crate::types::Type;

/// A scaling by two to this power takes every `double` but zero out of range.
const MAX_SCALING: i128 = 4000;

/// A call, with the format that its name asks for.
#[derive(Clone, Copy)]
struct Use<'t> {
    format: Format,
    arguments: &'t [Node<Expression>],
    site: Site,
}

fn constant(float: Float) -> Expr {
    Expr::Constant(float.into())
}

fn absolute(x: &Expr) -> Expr {
    Expr::apply(Op::FpAbs, [x.clone()])
}

fn is_nan(x: &Expr) -> Expr {
    Expr::apply(Op::FpEq, [x.clone(), x.clone()]).not()
}

fn is_below(x: &Expr, limit: Float) -> Expr {
    Expr::apply(Op::FpLt, [absolute(x), constant(limit)])
}

/// A magnitude with the sign of `x`.
fn signed_like(magnitude: Expr, is_negative: Expr) -> Expr {
    Expr::choice(is_negative, Expr::apply(Op::FpNeg, [magnitude.clone()]), magnitude)
}

/// The sign bit, which for NaN may be either.
fn sign_bit(x: &Expr, site: Site) -> Expr {
    Expr::Provided(
        [is_nan(x).not(), Expr::apply(Op::FpIsNegative, [x.clone()])].into(),
        Hazard::NanBits,
        site,
    )
}

fn rounding(name: &str) -> Option<RoundingMode> {
    Some(match name {
        "floor" => Down,
        "ceil" => Up,
        "trunc" => TowardZero,
        "round" => NearestAway,
        "rint" | "nearbyint" => NearestEven,
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn math(
        &mut self,
        name: &str,
        arguments: &[Node<Expression>],
        site: Site,
    ) -> Result<Option<Operand>> {
        for (suffix, ty) in [("", Type::DOUBLE), ("f", Type::FLOAT), ("l", Type::long_double())] {
            let (Some(stem), Type::Float(format)) = (name.strip_suffix(suffix), &ty) else { continue };
            let call = Use { format: *format, arguments, site };
            if let Some(value) = self.float_function(stem, call)? {
                return Ok(Some(Operand::value(ty, value, site)));
            }
            if let Some(result) = self.integer_function(stem, call)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    fn floats<const N: usize>(&mut self, call: Use<'_>) -> Result<[Expr; N]> {
        let mut floats = [Expr::FALSE; N];
        for (float, argument) in floats.iter_mut().zip(self.arguments::<N>(call.arguments, call.site)?) {
            *float = self.convert(argument, &Type::Float(call.format))?;
        }
        Ok(floats)
    }

    fn float_function(&mut self, name: &str, call: Use<'_>) -> Result<Option<Expr>> {
        let (zero, site) = (Expr::zero(Sort::Float(call.format)), call.site);
        Ok(Some(match name {
            "inf" | "huge_val" => constant(Float::infinity(call.format, false)),
            "nan" => constant(Float::nan(call.format)),
            "fabs" => Expr::apply(Op::FpAbs, self.floats::<1>(call)?),
            "sqrt" => Expr::apply(Op::FpSqrt(NearestEven), self.floats::<1>(call)?),
            "fma" => Expr::apply(Op::FpFma(NearestEven), self.floats::<3>(call)?),
            "remainder" => Expr::apply(Op::FpRem, self.floats::<2>(call)?),
            "copysign" => self.floats(call).map(|[x, y]| signed_like(absolute(&x), sign_bit(&y, site)))?,
            "fdim" => {
                let operands = self.floats::<2>(call)?;
                Expr::choice(
                    Expr::apply(Op::FpLe, operands.clone()),
                    zero,
                    Expr::apply(Op::FpSub(NearestEven), operands),
                )
            }
            "fmin" | "fmax" => {
                let operands = self.floats::<2>(call)?;
                let value = Expr::apply(if name == "fmin" { Op::FpMin } else { Op::FpMax }, operands.clone());
                let [x, y] = operands.clone().map(|it| Expr::Signals(it.into(), site));
                let value = Expr::choice(x.or(y), constant(Float::nan(call.format)), value);
                // Of two opposite zeros either may be the result.
                let is_tie = Expr::apply(Op::FpEq, operands.clone()).and(Expr::apply(Op::Eq, operands).not());
                let either = Expr::Provided([Expr::FALSE, Expr::FALSE].into(), Hazard::Unspecified, site);
                Expr::choice(is_tie, signed_like(zero, either), value)
            }
            "fmod" => {
                let [x, y] = self.floats(call)?;
                let nearest = Expr::apply(Op::FpRem, [absolute(&x), absolute(&y)]);
                let raised = Expr::apply(Op::FpAdd(NearestEven), [nearest.clone(), absolute(&y)]);
                let magnitude = Expr::choice(Expr::apply(Op::FpLt, [nearest.clone(), zero]), raised, nearest);
                signed_like(magnitude, Expr::apply(Op::FpIsNegative, [x]))
            }
            "modf" => self.split_fraction(call)?,
            "ldexp" | "scalbn" if call.format.width() <= 64 => self.scale(call)?,
            _ => match (rounding(name), Inexact::named(name).filter(|_| call.format.width() <= 64)) {
                (Some(mode), _) => Expr::apply(Op::FpRound(mode), self.floats::<1>(call)?),
                (_, Some(function)) if function.arity == 1 => {
                    Expr::Inexact(function, self.floats::<1>(call)?.into())
                }
                (_, Some(function)) => Expr::Inexact(function, self.floats::<2>(call)?.into()),
                _ => return Ok(None),
            },
        }))
    }

    fn split_fraction(&mut self, call: Use<'_>) -> Result<Expr> {
        let (ty, [x, pointer]) = (Type::Float(call.format), self.arguments(call.arguments, call.site)?);
        let x = self.convert(x, &ty)?;
        let whole = Expr::apply(Op::FpRound(TowardZero), [x.clone()]);
        let target = self.pointee(pointer, None, call.site)?;
        self.assign(&target, Operand::value(ty, whole.clone(), call.site))?;
        let fraction = absolute(&Expr::apply(Op::FpSub(NearestEven), [x.clone(), whole.clone()]));
        let fraction = Expr::choice(
            Expr::apply(Op::FpEq, [x.clone(), whole]),
            Expr::zero(Sort::Float(call.format)),
            fraction,
        );
        Ok(signed_like(fraction, Expr::apply(Op::FpIsNegative, [x])))
    }

    /// The product with a power of two is exact in quadruple precision, so it is rounded only once.
    fn scale(&mut self, call: Use<'_>) -> Result<Expr> {
        let [x, power] = self.arguments(call.arguments, call.site)?;
        let (x, power) = (self.convert(x, &Type::Float(call.format))?, self.convert(power, &Type::INT)?);
        let [least, most] = [-MAX_SCALING, MAX_SCALING].map(|limit| Expr::integer(32, limit));
        let at_most = |a: &Expr, b: &Expr| Expr::apply(Op::BvLe(Signed), [a.clone(), b.clone()]);
        let power =
            Expr::choice(at_most(&power, &least), least, Expr::choice(at_most(&most, &power), most, power));
        let biased = Expr::apply(Op::BvAdd, [power, Expr::integer(32, Format::QUAD.bias().into())]);
        let top = Expr::apply(Op::Extract { high: 15, low: 0 }, [biased]);
        let factor =
            Expr::apply(Op::FromBits(Format::QUAD), [Expr::apply(Op::Concat, [top, Expr::integer(112, 0)])]);
        let narrow = Op::FpToFp(call.format, NearestEven);
        let own = Expr::apply(narrow, [factor.clone()]);
        if own.value().and_then(|it| it.as_float()).is_some_and(|it| !it.is_zero() && !it.is_infinite()) {
            return Ok(Expr::apply(Op::FpMul(NearestEven), [x, own]));
        }
        let wide = Expr::apply(Op::FpToFp(Format::QUAD, NearestEven), [x]);
        Ok(Expr::apply(narrow, [Expr::apply(Op::FpMul(NearestEven), [wide, factor])]))
    }

    fn integer_function(&mut self, spelled: &str, call: Use<'_>) -> Result<Option<Operand>> {
        let (name, site) = (spelled.trim_start_matches('_'), call.site);
        if matches!(name, "lround" | "lrint" | "llround" | "llrint") {
            let ty = if name.starts_with("ll") { Type::LONG_LONG } else { self.program.types.long(Signed) };
            let mode = rounding(name.trim_start_matches('l')).expect("a function that rounds");
            let whole = Operand::value(
                Type::Float(call.format),
                Expr::apply(Op::FpRound(mode), self.floats::<1>(call)?),
                site,
            );
            return Ok(Some(Operand::value(ty.clone(), self.convert(whole, &ty)?, site)));
        }
        if !matches!(
            name,
            "isnan" | "isinf" | "isinf_sign" | "isfinite" | "finite" | "isnormal" | "signbit" | "fpclassify"
        ) {
            return Ok(None);
        }
        let [argument] = self.arguments(call.arguments, site)?;
        // Only the names without a suffix take any type.
        let ty = if call.format == Format::DOUBLE { argument.ty.clone() } else { Type::Float(call.format) };
        let (x, Type::Float(format)) = (self.convert(argument, &ty)?, ty) else {
            return site.refuse("expected a float");
        };
        let (is_finite, is_small) =
            (is_below(&x, Float::infinity(format, false)), is_below(&x, Float::least_normal(format)));
        let int = |value| Expr::integer(32, value);
        let condition = match name {
            "isnan" => is_nan(&x),
            "isfinite" | "finite" => is_finite,
            "isnormal" => is_finite.and(is_small.not()),
            "signbit" => sign_bit(&x, site),
            "isinf" if name == spelled => is_finite.or(is_nan(&x)).not(),
            "fpclassify" => {
                let is_zero = Expr::apply(Op::FpEq, [x.clone(), Expr::zero(Sort::Float(format))]);
                let finite = Expr::choice(is_small, Expr::choice(is_zero, int(2), int(3)), int(4));
                let class = Expr::choice(is_finite, finite, Expr::choice(is_nan(&x), int(0), int(1)));
                return Ok(Some(Operand::value(Type::INT, class, site)));
            }
            _ => {
                let sign = Expr::choice(Expr::apply(Op::FpIsNegative, [x.clone()]), int(-1), int(1));
                return Ok(Some(Operand::value(
                    Type::INT,
                    Expr::choice(is_finite.or(is_nan(&x)), int(0), sign),
                    site,
                )));
            }
        };
        // For these, gcc's number depends on the type and on whether it folds the call, or it is the library's.
        let is_open = matches!(name, "signbit" | "isinf") || name != spelled;
        let form = if is_open { Form::Nonzero(condition) } else { Form::Truth(condition) };
        Ok(Some(Operand { ty: Type::INT, form, site }))
    }
}
