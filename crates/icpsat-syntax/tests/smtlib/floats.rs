//! Operators on floats: literals, classes, rounding modes and unspecified results.

use icpsat_num::{BitVec, Float, Format, RoundingMode, Signedness, Sort, Value};
use icpsat_syntax::smtlib::value_text;
use icpsat_term::random::{all_models, all_values};
use icpsat_term::{Function, Kind, Model, Term};

use crate::Script;

fn declare(exponent: u32, significand: u32) -> Script {
    Script::new(&format!(
        "(define-sort F () (_ FloatingPoint {exponent} {significand}))
         (declare-const x F) (declare-const y F) (declare-const m RoundingMode)"
    ))
}

/// The one uninterpreted function in a term.
fn function_in(script: &Script, term: Term) -> Function {
    let called =
        |term| if let Kind::Call(function) = script.terms.kind(term) { Some(function) } else { None };
    let functions = Vec::from_iter(script.terms.cone(&[term]).into_iter().filter_map(called));
    assert_eq!(functions.len(), 1);
    functions[0]
}

#[test]
fn literals_are_constants_that_are_rounded_once() {
    let mut script = Script::default();
    for (text, expected) in [
        ("((_ to_fp 8 24) RNE 0.1)", 0.1),
        ("((_ to_fp 8 24) roundTowardZero 0.1)", 0.1f32.next_down()),
        ("((_ to_fp 8 24) RTP (- 0.1))", (-0.1f32).next_up()),
        ("((_ to_fp 8 24) RTN -0.1)", -0.1),
        ("((_ to_fp 8 24) RNE (/ (- 1) 3.0))", -1.0 / 3.0),
        ("(let ((third (/ 1 3))) ((_ to_fp 8 24) RNE (- third)))", -1.0 / 3.0),
        ("((_ to_fp 8 24) RNA 16777217)", 16_777_218.0),
        // Through a double, this would be a tie.
        ("((_ to_fp 8 24) RNE 16777217.00000000000000001)", 16_777_218.0),
        ("((_ to_fp 8 24) RTN (- 0.0))", 0.0),
        ("(fp #b1 #x80 #b10000000000000000000000)", -3.0),
        ("(fp #b1 #xff #b00000000000000000000001)", f32::NAN),
        ("(_ -zero 8 24)", -0.0),
        ("(_ +zero 8 24)", 0.0),
        ("(_ -oo 8 24)", f32::NEG_INFINITY),
        ("(_ +oo 8 24)", f32::INFINITY),
        ("(_ NaN 8 24)", f32::NAN),
    ] {
        let term = script.term(text);
        assert_eq!(script.terms.value(term), Some(&Float::from(expected).into()), "{text}");
    }
}

#[test]
fn conversions_from_vectors() {
    let mut script = Script::default();
    for (text, expected) in [
        ("((_ to_fp 8 24) #x3fc00000)", 1.5f32),
        ("((_ to_fp 8 24) RNE #xff)", -1.0),
        ("((_ to_fp_unsigned 8 24) RNE #xff)", 255.0),
        ("(fp (bvnot #b0) #x80 #b10000000000000000000000)", -3.0),
    ] {
        assert_eq!(script.value(text), Float::from(expected).into(), "{text}");
    }
}

#[test]
fn classes() {
    const LEAST_NORMAL: f64 = 0.25;
    let mut script = declare(3, 3);
    let x = script.term("x");
    let mut check = |name: &str, expected: fn(f64) -> bool| {
        let term = script.term(&format!("(fp.{name} x)"));
        for model in all_models(&script.terms, &[x]) {
            let value = model.variables[&x].as_float().unwrap().to_f64();
            assert_eq!(model.satisfies(&script.terms, &[term]), expected(value), "{name} of {value}");
        }
    };
    check("isNaN", f64::is_nan);
    check("isInfinite", f64::is_infinite);
    check("isZero", |x| x == 0.0);
    check("isNormal", |x| x.is_finite() && x.abs() >= LEAST_NORMAL);
    check("isSubnormal", |x| x != 0.0 && x.abs() < LEAST_NORMAL);
    check("isNegative", |x| !x.is_nan() && x.is_sign_negative());
    check("isPositive", |x| !x.is_nan() && x.is_sign_positive());
}

#[test]
fn a_symbolic_mode_acts_as_its_value() {
    let mut script = declare(2, 3);
    let variables = ["m", "x", "y"].map(|name| script.term(name));
    for text in [
        "(fp.div m x y)",
        "(fp.fma m x y x)",
        "(fp.sqrt m x)",
        "((_ to_fp 2 2) m x)",
        "((_ to_fp 2 3) m 0.625)",
    ] {
        let symbolic = script.term(text);
        for mode in all_values(Sort::Mode) {
            let constant = script.term(&text.replace(" m ", &format!(" {} ", value_text(&mode))));
            for mut model in all_models(&script.terms, &variables[1..]) {
                model.variables.insert(variables[0], mode.clone());
                assert_eq!(
                    model.value(&script.terms, symbolic),
                    model.value(&script.terms, constant),
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn conversion_to_an_integer_is_free_exactly_outside_the_range() {
    let conversions = [("fp.to_ubv", Signedness::Unsigned), ("fp.to_sbv", Signedness::Signed)];
    for (exponent, significand) in [(2, 2), (2, 4), (3, 5), (4, 2)] {
        for ((name, signedness), width) in
            conversions.into_iter().flat_map(|it| (1..=5).map(move |width| (it, width)))
        {
            let mut script = declare(exponent, significand);
            let (variables, term) =
                (["m", "x"].map(|name| script.term(name)), script.term(&format!("((_ {name} {width}) m x)")));
            let function = function_in(&script, term);
            let least = if signedness == Signedness::Signed { -f64::from(1 << (width - 1)) } else { 0.0 };
            for mut model in all_models(&script.terms, &variables) {
                let arguments = variables.map(|variable| model.variables[&variable].clone());
                let [Value::Mode(mode), Value::Float(x)] = &arguments else { unreachable!() };
                let integer = round(*mode, x.to_f64());
                let is_specified = (least..least + f64::from(1 << width)).contains(&integer);
                for choice in [BitVec::zero(width), BitVec::ones(width)] {
                    model.functions.set(function, arguments.to_vec(), choice.clone().into());
                    let expected =
                        if is_specified { BitVec::wrapping(width, &(integer as i64).into()) } else { choice };
                    assert_eq!(
                        model.value(&script.terms, term),
                        expected.into(),
                        "{name} {width} {mode:?} {x}"
                    );
                }
            }
        }
    }
}

fn round(mode: RoundingMode, x: f64) -> f64 {
    match mode {
        RoundingMode::NearestEven => x.round_ties_even(),
        RoundingMode::NearestAway => x.round(),
        RoundingMode::Up => x.ceil(),
        RoundingMode::Down => x.floor(),
        RoundingMode::TowardZero => x.trunc(),
    }
}

#[test]
fn an_extremum_of_opposite_zeros_is_either_of_them() {
    for (name, expected) in [("min", f64::min as fn(f64, f64) -> f64), ("max", f64::max)] {
        let mut script = declare(2, 2);
        let (variables, term) =
            (["x", "y"].map(|name| script.term(name)), script.term(&format!("(fp.{name} x y)")));
        for mut model in all_models(&script.terms, &variables) {
            let arguments = variables.map(|variable| model.variables[&variable].clone());
            let [x, y] = arguments.each_ref().map(|value| value.as_float().unwrap().to_f64());
            let results = [false, true].map(|choice| {
                model.functions.set(function_in(&script, term), arguments.to_vec(), choice.into());
                Float::from(model.value(&script.terms, term).as_float().unwrap().to_f64())
            });
            if x == y && arguments[0] != arguments[1] {
                assert!(results[0] != results[1] && results.iter().all(Float::is_zero));
            } else {
                assert_eq!(results, [expected(x, y); 2].map(Float::from));
            }
        }
    }
}

#[test]
fn the_encoding_of_nan_is_any_of_its_own() {
    let format = Format::new(2, 3).unwrap();
    let mut script = declare(2, 3);
    let term = script.term("(fp.to_ieee_bv (_ NaN 2 3))");
    let is_nan = |bits: &Value| Float::from_bits(format, bits.as_bitvec().unwrap()).is_nan();
    for choice in all_values(Sort::BitVec(5)) {
        let mut model = Model::default();
        model.functions.set(function_in(&script, term), vec![Float::nan(format).into()], choice.clone());
        let result = model.value(&script.terms, term);
        assert!(is_nan(&result) && (result == choice) == is_nan(&choice));
    }
    assert_eq!(script.value("(fp.to_ieee_bv (fp #b1 #b01 #b10))"), script.value("#b10110"));
}

#[test]
fn there_is_one_unspecified_function_for_each_operator_and_sorts() {
    let mut script = declare(3, 3);
    script.run("(declare-const z (_ FloatingPoint 2 4))");
    let mut function = |text: &str| {
        let term = script.term(text);
        function_in(&script, term)
    };
    assert_eq!(function("(fp.min x y)"), function("(fp.min y y)"));
    assert_eq!(function("((_ fp.to_sbv 4) RNE x)"), function("((_ fp.to_sbv 4) m y)"));
    assert_ne!(function("(fp.min x y)"), function("(fp.max x y)"));
    assert_ne!(function("(fp.min x y)"), function("(fp.min z z)"));
    assert_ne!(function("((_ fp.to_sbv 4) m x)"), function("((_ fp.to_ubv 4) m x)"));
    assert_ne!(function("((_ fp.to_sbv 4) m x)"), function("((_ fp.to_sbv 5) m x)"));
}
