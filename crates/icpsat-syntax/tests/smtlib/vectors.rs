//! Operators on bit-vectors, against machine integers, for all operands of 1 to 4 bits.

use icpsat_num::{BitVec, Value};
use icpsat_term::random::all_models;

use crate::Script;

/// Two operands of one width, unsigned as `a` and `b`, and signed as `s` and `t`.
#[derive(Clone, Copy, Debug)]
struct Operands {
    width: u32,
    a: i64,
    b: i64,
    s: i64,
    t: i64,
}

impl Operands {
    fn vector(self, integer: i64) -> Value {
        BitVec::wrapping(self.width, &integer.into()).into()
    }

    fn overflows_unsigned(self, integer: i64) -> Value {
        (!(0..1 << self.width).contains(&integer)).into()
    }

    fn overflows_signed(self, integer: i64) -> Value {
        self.overflows_unsigned(integer + (1 << (self.width - 1)))
    }
}

fn check(text: &str, expected: impl Fn(Operands) -> Value) {
    for width in 1..=4 {
        let mut script = Script::new(&format!(
            "(declare-const a (_ BitVec {width})) (declare-const b (_ BitVec {width}))"
        ));
        let (variables, term) = (["a", "b"].map(|name| script.term(name)), script.term(text));
        for model in all_models(&script.terms, &variables) {
            let [a, b] =
                variables.map(|variable| model.variables[&variable].as_bitvec().unwrap().to_u64() as i64);
            let [s, t] = [a, b].map(|bits| bits << (64 - width) >> (64 - width));
            let operands = Operands { width, a, b, s, t };
            assert_eq!(model.value(&script.terms, term), expected(operands), "{text} on {operands:?}");
        }
    }
}

#[test]
fn arithmetic() {
    check("(bvneg a)", |o| o.vector(-o.a));
    check("(bvnand a b)", |o| o.vector(!(o.a & o.b)));
    check("(bvnor a b)", |o| o.vector(!(o.a | o.b)));
    check("(bvxnor a b)", |o| o.vector(!(o.a ^ o.b)));
    check("(bvsmod a b)", |o| {
        let floor = (o.s as f64 / o.t as f64).floor() as i64;
        o.vector(if o.t == 0 { o.s } else { o.s - o.t * floor })
    });
}

#[test]
fn comparisons() {
    check("(bvult a b)", |o| (o.a < o.b).into());
    check("(bvule a b)", |o| (o.a <= o.b).into());
    check("(bvugt a b)", |o| (o.a > o.b).into());
    check("(bvuge a b)", |o| (o.a >= o.b).into());
    check("(bvslt a b)", |o| (o.s < o.t).into());
    check("(bvsle a b)", |o| (o.s <= o.t).into());
    check("(bvsgt a b)", |o| (o.s > o.t).into());
    check("(bvsge a b)", |o| (o.s >= o.t).into());
    check("(bvcomp a b)", |o| BitVec::new(1, o.a == o.b).into());
    check("(bvredor a)", |o| BitVec::new(1, o.a != 0).into());
    check("(bvredand a)", |o| BitVec::new(1, o.s == -1).into());
}

#[test]
fn overflows() {
    check("(bvnego a)", |o| o.overflows_signed(-o.s));
    check("(bvuaddo a b)", |o| o.overflows_unsigned(o.a + o.b));
    check("(bvsaddo a b)", |o| o.overflows_signed(o.s + o.t));
    check("(bvusubo a b)", |o| o.overflows_unsigned(o.a - o.b));
    check("(bvssubo a b)", |o| o.overflows_signed(o.s - o.t));
    check("(bvumulo a b)", |o| o.overflows_unsigned(o.a * o.b));
    check("(bvsmulo a b)", |o| o.overflows_signed(o.s * o.t));
    check("(bvsdivo a b)", |o| o.overflows_signed(o.s.checked_div(o.t).unwrap_or(0)));
}

#[test]
fn indexed_operators() {
    for n in 0..10 {
        let left = |o: Operands, by: u32| o.vector(o.a << by | o.a >> (o.width - by));
        let widened = |o: Operands, integer| Operands { width: o.width + n, ..o }.vector(integer);
        check(&format!("((_ rotate_left {n}) a)"), |o| left(o, n % o.width));
        check(&format!("((_ rotate_right {n}) a)"), |o| left(o, o.width - n % o.width));
        check(&format!("((_ zero_extend {n}) a)"), |o| widened(o, o.a));
        check(&format!("((_ sign_extend {n}) a)"), |o| widened(o, o.s));
        check(&format!("((_ repeat {}) a)", n + 1), |o| {
            Operands { width: o.width * (n + 1), ..o }.vector((0..=n).map(|i| o.a << (i * o.width)).sum())
        });
    }
}
