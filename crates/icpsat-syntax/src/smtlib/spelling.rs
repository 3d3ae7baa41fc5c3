//! Each operator in standard SMT-LIB.
//!
//! Operators here are total, and the text means exactly what [`Op::apply`] says, even where the standard's
//! namesake is unspecified. Such a text binds its operands with `let` and mentions no other variable, so
//! each operand is written once and no name is captured.

use std::borrow::Cow;

use icpsat_num::Signedness::{Signed, Unsigned};
use icpsat_num::{BitVec, Enclosure, Float, Format, Op, RoundingMode, Signedness, Sort};

use super::float::limits;
use super::number::function_name;
use super::text::{mode_text, with_format};
use super::{sort_text, value_text};

/// The one local that is in scope of an operand. No variable may have this symbol.
pub(super) const OUTER_LOCAL: &str = "?first";

/// The text around the operands of an application.
pub(super) struct Spelling {
    pub(super) before: Cow<'static, str>,
    pub(super) between: &'static str,
    pub(super) after: Cow<'static, str>,
}

impl Spelling {
    /// `(head operands)`.
    pub(super) fn application(head: &str) -> Self {
        Self { before: format!("({head} ").into(), between: " ", after: ")".into() }
    }

    /// The text, and then the operand if there is one.
    pub(super) fn bare(text: impl Into<Cow<'static, str>>) -> Self {
        Self { before: text.into(), between: "", after: "".into() }
    }

    /// A body in which the operand is `x`.
    fn binding(body: &str) -> Self {
        Self { before: "(let ((x ".into(), between: "", after: format!(")) {body})").into() }
    }

    /// `fp.min` or `fp.max`. Of equal operands it takes the first if that one passes `test`.
    fn extremum(name: &str, test: &str) -> Self {
        let x = OUTER_LOCAL;
        Self::binding_two(&format!("(ite (fp.eq {x} y) (ite ({test} {x}) {x} y) ({name} {x} y))"))
    }

    /// A body in which the operands are [`OUTER_LOCAL`] and `y`.
    ///
    /// One parallel `let` would do, but Bitwuzla 0.9 refuses it if its first binding has another inside.
    fn binding_two(body: &str) -> Self {
        Self {
            before: format!("(let (({OUTER_LOCAL} ").into(),
            between: ")) (let ((y ",
            after: format!(")) {body}))").into(),
        }
    }

    /// An operator on operands of these sorts.
    pub(super) fn of(op: Op, sorts: &[Sort]) -> Self {
        let rounded = |head: &str, mode| Self::application(&format!("{head} {}", mode_text(mode)));
        let head: &str = match (op, sorts) {
            (Op::And, []) => return Self::bare("true"),
            (Op::Or, []) => return Self::bare("false"),
            (Op::And | Op::Or, [_]) => return Self::bare(""),
            (Op::Not, _) => "not",
            (Op::And, _) => "and",
            (Op::Or, _) => "or",
            (Op::Ite, _) => "ite",
            (Op::Eq, _) => "=",

            (Op::BvNot, _) => "bvnot",
            (Op::BvAnd, _) => "bvand",
            (Op::BvOr, _) => "bvor",
            (Op::BvXor, _) => "bvxor",
            (Op::BvAdd, _) => "bvadd",
            (Op::BvSub, _) => "bvsub",
            (Op::BvMul, _) => "bvmul",
            (Op::BvDiv(Unsigned), _) => "bvudiv",
            (Op::BvDiv(Signed), _) => "bvsdiv",
            (Op::BvRem(Unsigned), _) => "bvurem",
            (Op::BvRem(Signed), _) => "bvsrem",
            (Op::BvShl, _) => "bvshl",
            (Op::BvShr(Unsigned), _) => "bvlshr",
            (Op::BvShr(Signed), _) => "bvashr",
            (Op::BvLe(Unsigned), _) => "bvule",
            (Op::BvLe(Signed), _) => "bvsle",
            (Op::Concat, _) => "concat",
            (Op::Extract { high, low }, _) => &format!("(_ extract {high} {low})"),
            (Op::Extend(Unsigned, width), _) => &format!("(_ zero_extend {})", width - sorts[0].width()),
            (Op::Extend(Signed, width), _) => &format!("(_ sign_extend {})", width - sorts[0].width()),

            (Op::FpNeg, _) => "fp.neg",
            (Op::FpAbs, _) => "fp.abs",
            (Op::FpAdd(mode), _) => return rounded("fp.add", mode),
            (Op::FpSub(mode), _) => return rounded("fp.sub", mode),
            (Op::FpMul(mode), _) => return rounded("fp.mul", mode),
            (Op::FpDiv(mode), _) => return rounded("fp.div", mode),
            (Op::FpFma(mode), _) => return rounded("fp.fma", mode),
            (Op::FpSqrt(mode), _) => return rounded("fp.sqrt", mode),
            (Op::FpRound(mode), _) => return rounded("fp.roundToIntegral", mode),
            (Op::FpRem, _) => "fp.rem",
            (Op::FpMin, _) => return Self::extremum("fp.min", "fp.isNegative"),
            (Op::FpMax, _) => return Self::extremum("fp.max", "fp.isPositive"),
            (Op::FpLe, _) => "fp.leq",
            (Op::FpLt, _) => "fp.lt",
            (Op::FpEq, _) => "fp.eq",
            (Op::FpIsNegative, _) => "fp.isNegative",

            (Op::FpToFp(format, mode) | Op::IntToFp(Signed, format, mode), _) => {
                return rounded(&with_format("to_fp", format), mode);
            }
            (Op::IntToFp(Unsigned, format, mode), _) => {
                return rounded(&with_format("to_fp_unsigned", format), mode);
            }
            (Op::FromBits(format), _) => &with_format("to_fp", format),
            (Op::FpToInt(signedness, width, mode), &[Sort::Float(format)]) => {
                return Self::binding(&saturated_integer(format, signedness, width, mode));
            }
            (Op::ToBits, &[Sort::Float(format)]) => return Self::binding(&encoding(format)),
            (Op::FpToInt(..) | Op::ToBits, _) => unreachable!("the operand is a float"),

            (Op::Select, _) => "select",
            (Op::Store, _) => "store",
            (Op::ConstArray(sort), _) => &format!("(as const {})", sort_text(Sort::Array(sort))),

            (Op::NumAdd, _) => "+",
            (Op::NumMul, _) => "*",
            (Op::NumLe, _) => "<=",
            (Op::ToReal, _) => "to_real",
            (Op::Floor, _) => "to_int",
            (Op::NumPow(exponent), _) => {
                return Self::binding(&format!("(*{})", " x".repeat(exponent.into())));
            }
            (Op::RealDiv, _) => {
                return Self::binding_two(&format!("(ite (= y 0.0) 0.0 (/ {OUTER_LOCAL} y))"));
            }
            (Op::Elementary(function), _) if function.domain() == Enclosure::ALL => &function_name(function),
            (Op::Elementary(function), _) => {
                return Self::binding(&format!("(ite (> x 0.0) ({} x) 0.0)", function_name(function)));
            }
            (Op::FpToReal, _) => {
                return Self::binding("(ite (or (fp.isNaN x) (fp.isInfinite x)) 0.0 (fp.to_real x))");
            }
            (Op::RealToFp(format, mode), _) => return rounded(&with_format("to_fp", format), mode),
        };
        Self::application(head)
    }
}

/// `x` as an integer: zero for NaN, and the nearer end of the range for what lies beyond it.
fn saturated_integer(format: Format, signedness: Signedness, width: u32, mode: RoundingMode) -> String {
    let [(above, low), (below, high)] = limits(format, signedness, width, mode).map(|limit| {
        (if limit.comparison == Op::FpLt { "fp.lt" } else { "fp.leq" }, value_text(&limit.value.into()))
    });
    let range: [_; 2] = signedness.range(width).into();
    let [least, greatest] = range.map(|end| value_text(&BitVec::wrapping(width, &end).into()));
    let name = if signedness == Signed { "fp.to_sbv" } else { "fp.to_ubv" };
    let capped = format!("(ite ({below} x {high}) ((_ {name} {width}) {} x) {greatest})", mode_text(mode));
    format!("(ite (fp.isNaN x) (_ bv0 {width}) (ite ({above} {low} x) {capped} {least}))")
}

/// The bits of `x`. The standard has no operator for them, and most solvers refuse `fp.to_ieee_bv`.
/// But magnitudes are ordered as their encodings are, so a binary search finds one bit after another.
fn encoding(format: Format) -> String {
    let (decode, magnitude_bits) = (with_format("to_fp", format), format.width() - 1);
    let mut text = "(let ((m (fp.abs x)) (b #b0)) ".to_owned();
    for later in (0..magnitude_bits).rev() {
        let rest = if later == 0 { "#b1".to_owned() } else { format!("(concat #b1 (_ bv0 {later}))") };
        text += &format!("(let ((b (concat b (ite (fp.leq ({decode} (concat b {rest})) m) #b1 #b0)))) ");
    }
    let nan = value_text(&Float::nan(format).to_bits().into());
    let bits = format!("(concat (ite (fp.isNegative x) #b1 #b0) ((_ extract {} 0) b))", magnitude_bits - 1);
    format!("{text}(ite (fp.isNaN x) {nan} {bits}){}", ")".repeat(format.width() as usize))
}
