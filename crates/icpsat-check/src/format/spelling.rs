//! The spelling of lines. One table serves both directions, and whatever is read is in range.

use icpsat_num::{
    ArraySort, Base, BitVec, Elementary, Format, Op, RBig, Rank, RoundingMode, Signedness, Sort, UBig,
};
use icpsat_term::circuit::NodeId;
use icpsat_term::{Id, Term};

use super::{Edge, Expansion, Lemma, Line, Literal, Rule, Side, Slope, Slot, Source, Variable};

/// The rest of a line, and how many things it may refer to.
#[derive(Default)]
pub(crate) struct Words<'a> {
    pub(crate) rest: &'a [u8],
    pub(crate) terms: usize,
    pub(crate) nodes: usize,
    pub(crate) variables: usize,
    pub(crate) slots: usize,
}

impl<'a> Words<'a> {
    /// The line, if the words are exactly one.
    pub(crate) fn line(mut self) -> Option<Line> {
        Line::take(&mut self).filter(|_| self.rest.trim_ascii().is_empty())
    }

    fn word(&mut self) -> Option<&'a str> {
        let rest = self.rest.trim_ascii_start();
        let word;
        (word, self.rest) =
            rest.split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len()));
        str::from_utf8(word).ok()
    }

    fn sign(&mut self) -> bool {
        self.rest = self.rest.trim_ascii_start();
        self.rest.strip_prefix(b"-").inspect(|&digits| self.rest = digits).is_some()
    }
}

/// What can be a field of a line.
pub(crate) trait Spelled: Sized {
    /// Appends its words, with a space after each.
    fn put(&self, text: &mut Vec<u8>);
    fn take(words: &mut Words<'_>) -> Option<Self>;
}

fn put_word(word: &str, text: &mut Vec<u8>) {
    text.extend_from_slice(word.as_bytes());
    text.push(b' ');
}

/// Nearly all of a proof is small numbers, for which `fmt` and `parse` take several times as long.
impl Spelled for u64 {
    #[inline]
    fn put(&self, text: &mut Vec<u8>) {
        let (mut word, mut start, mut rest) = ([b' '; 21], 20, *self);
        while rest > 0 || start == 20 {
            start -= 1;
            (word[start], rest) = (b'0' + (rest % 10) as u8, rest / 10);
        }
        text.extend_from_slice(&word[start..]);
    }

    #[inline]
    fn take(words: &mut Words<'_>) -> Option<Self> {
        let text = words.rest.trim_ascii_start();
        let (mut number, mut length) = (0u64, 0);
        while let Some(digit @ b'0'..=b'9') = text.get(length) {
            (number, length) = (number.checked_mul(10)?.checked_add((digit - b'0').into())?, length + 1);
        }
        words.rest = &text[length..];
        (length > 0 && words.rest.first().is_none_or(u8::is_ascii_whitespace)).then_some(number)
    }
}

impl Spelled for Rank {
    fn put(&self, text: &mut Vec<u8>) {
        text.extend((self.0 < 0).then_some(b'-'));
        self.0.unsigned_abs().put(text);
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        let sign = if words.sign() { -1 } else { 1 };
        (sign * i128::from(u64::take(words)?)).try_into().ok().map(Self)
    }
}

impl Spelled for UBig {
    fn put(&self, text: &mut Vec<u8>) {
        put_word(&self.to_string(), text);
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        words.word()?.parse().ok()
    }
}

impl Spelled for RBig {
    fn put(&self, text: &mut Vec<u8>) {
        put_word(&self.to_string(), text);
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        let word = words.word()?;
        let (above, below) = word.split_once('/').unwrap_or((word, "1"));
        Some(Self::from_parts(above.parse().ok()?, below.parse().ok().filter(|it: &UBig| !it.is_zero())?))
    }
}

impl<T: Spelled> Spelled for Vec<T> {
    fn put(&self, text: &mut Vec<u8>) {
        self.len().put(text);
        self.iter().for_each(|item| item.put(text));
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        let length = usize::take(words).filter(|&length| length <= words.rest.len())?;
        let mut items = Self::with_capacity(length);
        for _ in 0..length {
            items.push(T::take(words)?);
        }
        Some(items)
    }
}

impl<A: Spelled, B: Spelled> Spelled for (A, B) {
    fn put(&self, text: &mut Vec<u8>) {
        self.0.put(text);
        self.1.put(text);
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        Some((A::take(words)?, B::take(words)?))
    }
}

/// Spells each type as another: `type as other: to it, from it`.
macro_rules! converted {
    ($($type:ty as $other:ty: |$this:ident| $to:expr, |$that:pat_param, $words:pat_param| $from:expr;)*) => {$(
        impl Spelled for $type {
            #[inline]
            fn put(&self, text: &mut Vec<u8>) {
                let $this = self;
                <$other>::put(&$to, text);
            }

            #[inline]
            fn take(words: &mut Words<'_>) -> Option<Self> {
                let $that = <$other>::take(words)?;
                let $words = words;
                $from
            }
        }
    )*};
}

fn below<I: Id>(index: usize, count: usize) -> Option<I> {
    (index < count).then(|| I::from_index(index))
}

converted! {
    usize as u64: |it| *it as u64, |it, _| it.try_into().ok();
    u16 as u64: |it| (*it).into(), |it, _| it.try_into().ok();
    u32 as u64: |it| (*it).into(), |it, _| it.try_into().ok();
    f64 as u64: |it| it.to_bits(), |it, _| Some(f64::from_bits(it)).filter(|it| it.is_finite());
    Term as usize: |it| it.index(), |it, words| below(it, words.terms);
    NodeId as usize: |it| it.index(), |it, words| below(it, words.nodes);
    Variable as usize: |it| it.index(), |it, words| below(it, words.variables);
    Side as usize: |it| it.index(), |it, words| below(it, 2 * words.variables);
    Slot as usize: |it| it.index(), |it, words| below(it, words.slots + 1);
    Literal as (Side, Rank): |it| (it.0, it.1), |(side, bound), _| Some(Literal(side, bound));
    Edge as (Term, Side): |it| (it.term, it.from), |(term, from), _| Some(Edge { term, from });
    Slope as (Variable, f64): |it| (it.0, it.1), |(variable, slope), _| Some(Slope(variable, slope));
    Expansion as (Variable, Vec<Slope>): |it| (it.0, it.1.clone()), |it, _| Some(Expansion(it.0, it.1));
    Format as (u32, u32): |it| (it.exponent_bits(), it.significand_bits()), |it, _| Format::new(it.0, it.1);
}

impl Spelled for Sort {
    fn put(&self, text: &mut Vec<u8>) {
        let mut with = |word| put_word(word, text);
        match *self {
            Self::Bool => with("bool"),
            Self::Mode => with("mode"),
            Self::Int => with("int"),
            Self::Real => with("real"),
            Self::BitVec(width) => {
                with("vector");
                width.put(text);
            }
            Self::Float(format) => {
                with("float");
                format.put(text);
            }
            Self::Array(_) => unreachable!("a proof adds no constant or variable that is an array"),
        }
    }

    fn take(words: &mut Words<'_>) -> Option<Self> {
        match words.word()? {
            "bool" => Some(Self::Bool),
            "mode" => Some(Self::Mode),
            "int" => Some(Self::Int),
            "real" => Some(Self::Real),
            "vector" => {
                u32::take(words).filter(|width| (1..=BitVec::MAX_WIDTH).contains(width)).map(Self::BitVec)
            }
            "float" => Format::take(words).map(Self::Float),
            _ => None,
        }
    }
}

converted! {
    ArraySort as (Sort, Sort): |it| (it.index(), it.element()), |it, _| ArraySort::new(it.0, it.1);
}

/// Spells each variant of an enumeration as a keyword and its fields.
macro_rules! keywords {
    ($($type:ty { $($word:literal $variant:ident $(($($field:ident),*))? $({$($name:ident),*})?,)* })*) => {$(
        impl Spelled for $type {
            fn put(&self, text: &mut Vec<u8>) {
                match self {$(
                    Self::$variant $(($($field),*))? $({$($name),*})? => {
                        put_word($word, text);
                        $($($field.put(text);)*)?
                        $($($name.put(text);)*)?
                    }
                )*}
            }

            fn take(words: &mut Words<'_>) -> Option<Self> {
                match words.word()? {
                    $($word => {
                        $($(let $field = Spelled::take(words)?;)*)?
                        $($(let $name = Spelled::take(words)?;)*)?
                        Some(Self::$variant $(($($field),*))? $({$($name),*})?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

keywords! {
    Signedness { "signed" Signed, "unsigned" Unsigned, }
    RoundingMode { "RNE" NearestEven, "RNA" NearestAway, "RTP" Up, "RTN" Down, "RTZ" TowardZero, }
    Base { "e" E, "2" Two, "10" Ten, }
    Elementary { "root" Root(degree), "exp" Exp(base), "log" Log(base), "sin" Sin, "cos" Cos, }
    Source { "comparison" Comparison(term), "bounds" Bounds(term), "branch" Branch(term), "fraction" Fraction(term), }
    Op {
        "not" Not, "and" And, "or" Or, "ite" Ite, "=" Eq,
        "bvnot" BvNot, "bvand" BvAnd, "bvor" BvOr, "bvxor" BvXor, "bvadd" BvAdd, "bvsub" BvSub, "bvmul" BvMul,
        "bvdiv" BvDiv(view), "bvrem" BvRem(view), "bvshl" BvShl, "bvshr" BvShr(view), "bvle" BvLe(view),
        "concat" Concat, "extract" Extract { high, low }, "extend" Extend(view, width),
        "fp.neg" FpNeg, "fp.abs" FpAbs, "fp.add" FpAdd(mode), "fp.sub" FpSub(mode), "fp.mul" FpMul(mode),
        "fp.div" FpDiv(mode), "fp.fma" FpFma(mode), "fp.sqrt" FpSqrt(mode), "fp.round" FpRound(mode),
        "fp.rem" FpRem, "fp.min" FpMin, "fp.max" FpMax, "fp.leq" FpLe, "fp.lt" FpLt, "fp.eq" FpEq,
        "fp.negative" FpIsNegative, "fp.to-fp" FpToFp(format, mode), "int.to-fp" IntToFp(view, format, mode),
        "fp.to-int" FpToInt(view, width, mode), "from-bits" FromBits(format), "to-bits" ToBits,
        "select" Select, "store" Store, "const" ConstArray(sort),
        "+" NumAdd, "*" NumMul, "^" NumPow(exponent), "<=" NumLe, "/" RealDiv, "function" Elementary(function),
        "to-real" ToReal, "floor" Floor, "fp.to-real" FpToReal, "real.to-fp" RealToFp(format, mode),
    }
    Rule {
        "term" Term(term), "gate" Gate(node), "bit" Bit(term, index), "cycle" Cycle(edges),
        "affine" Affine(side, expansions), "linear" Linear(multiples), "equation" Equation(term, below, above),
        "mean-value" MeanValue(term),
    }
    Lemma {
        "monotone" Monotone(f, g), "range" Range(formula), "congruent" Congruent(f, g), "read" Read(read),
        "agree" Agree(equation, index), "agree-elsewhere" AgreeElsewhere(equation), "differ" Differ(equation),
        "identity" Identity(equation),
    }
    Line {
        "resolve" Resolve(slot, first, links), "leaf" Leaf(slot, rule, clause),
        "output" Output(node), "rank" Rank(term, view), "literal" Literal(formula, literal),
        "constant" Constant(sort, ordinal), "number" Number(sort, value),
        "apply" Apply(op, operands), "fresh" Fresh(sort), "name" Name(term),
        "witness" Witness(equation), "elsewhere" Elsewhere(array), "lemma" Lemma(lemma), "lower" Lower,
        "inputs" Inputs(term), "circuit" Circuit(term), "tie" Tie(term), "valid" Valid(term), "link" Link(term),
        "icpsat-proof" Header(version, query), "preprocess" Preprocess(steps, terms), "end" End(slot),
    }
}
