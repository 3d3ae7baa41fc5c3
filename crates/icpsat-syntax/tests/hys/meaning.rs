//! What HYS formulas mean: closed facts, and tables compared with native arithmetic.

use fastrand::Rng;
use icpsat_num::{BitVec, Float, IBig, RBig, Value};
use icpsat_syntax::hys::{self, Formula, Problem};
use icpsat_term::{Model, Terms, random};

fn formula(terms: &mut Terms, declarations: &str, text: &str) -> Formula {
    let source = format!("DECL {declarations} EXPR {text};");
    match hys::read(&source, terms, &mut Vec::new()) {
        Ok(Problem::Formula(formula)) => formula,
        Ok(Problem::System(_)) => panic!("a system: {source}"),
        Err(error) => panic!("{}", error.render("test", &source)),
    }
}

/// The truth of a formula in every model of its variables.
fn table(declarations: &str, text: &str) -> Vec<bool> {
    let mut terms = Terms::default();
    let Formula { variables, assertions } = formula(&mut terms, declarations, text);
    let variables = Vec::from_iter(variables.iter().map(|variable| variable.0));
    random::all_models(&terms, &variables).map(|model| model.satisfies(&terms, &assertions)).collect()
}

/// Each line holds in every model of the declarations.
fn valid(declarations: &str, lines: &str) {
    for line in lines.trim().lines() {
        assert!(!table(declarations, line).contains(&false), "{line}");
    }
}

/// Whether a formula holds when its variables have these values.
fn holds(declarations: &str, text: &str, values: &[Value]) -> bool {
    let mut terms = Terms::default();
    let Formula { variables, assertions } = formula(&mut terms, declarations, text);
    let variables = variables.iter().map(|variable| variable.0).zip(values.iter().cloned()).collect();
    Model { variables, ..Model::default() }.satisfies(&terms, &assertions)
}

#[test]
fn connectives_have_their_tables() {
    let tables = [
        ("and &&", "0001"),
        ("nand", "1110"),
        ("or ||", "0111"),
        ("nor", "1000"),
        ("xor !=", "0110"),
        ("nxor xnor <-> iff = ==", "1001"),
        ("-> impl implies <=", "1011"),
        (">=", "1101"),
        ("<", "0010"),
        (">", "0100"),
    ];
    for (spellings, bits) in tables {
        for operator in spellings.split(' ') {
            let expected = Vec::from_iter(bits.chars().map(|bit| bit == '1'));
            assert_eq!(table("boole a, b;", &format!("a {operator} b")), expected, "{operator}");
        }
    }
}

#[test]
fn operators_bind_by_level_and_to_the_left() {
    let groupings = [
        ("not a and b", "(not a) and b", "not (a and b)"),
        ("!a + b = 2", "(!a) + b = 2", "!(a + b = 2)"),
        ("not a ^ 0 = 1", "(not a) ^ 0 = 1", "not (a ^ 0 = 1)"),
        ("a = b and c", "(a = b) and c", "a = (b and c)"),
        ("a xor b and c", "a xor (b and c)", "(a xor b) and c"),
        ("a or b xor c", "a or (b xor c)", "(a or b) xor c"),
        ("a or b -> c", "(a or b) -> c", "a or (b -> c)"),
        ("a <-> b nor c", "a <-> (b nor c)", "(a <-> b) nor c"),
        ("a nand b and c", "(a nand b) and c", "a nand (b and c)"),
        ("a nor b or c", "(a nor b) or c", "a nor (b or c)"),
        ("a - b - c = 0", "(a - b) - c = 0", "a - (b - c) = 0"),
        ("a + b * c = 1", "a + (b * c) = 1", "(a + b) * c = 1"),
    ];
    for (bare, right, wrong) in groupings {
        let [bare_table, right, wrong] = [bare, right, wrong].map(|text| table("boole a, b, c;", text));
        assert!(bare_table == right && bare_table != wrong, "{bare}");
    }
}

#[test]
fn literals_are_exact() {
    valid(
        "",
        "0.1 + 0.2 = 0.3; 1/4 = 0.25; 0.1 != 0.10000000000000000001; 1e-2 * 100 = 1; 1E+2 = 100
         0x1F = 31; 0X1f = 31; 0x1.8 = 1.5; 0x1.8p1 = 3; 0x1P-1 = 0.5; 0b11 = 3; 0B10 = 2; 0x1e+2 = 32
         2^3^2 = 64; 0^0 = 1; 2^2.0 = 4; -2^2 = -4; (-2)^3 = -8; pow(2, 1 + 2) = 8; 2^(1 < 2) = 2; 2*3^2 = 18
         3/(2^2) = 0.75; (3/2)^2 = 2.25; 3/(2)^2 = 0.75; 12/2*3 = 18; 2- -3 = 5; - - 3 = +3; 1/-4 = -0.25
         [1 + 2] * {3} = 9; abs[-3] = 3; min{1, 0.5} = 1/2; max(-1, -2) = -1; -7 % 2 = -1; 7.0 % -2 = 1
         1; not 0; true + true = 2; (3 > 2) = 1; 0e999999999999999999999 = 0; 1e300 > 1e299; .5 + 1. = 1.5
         not (1/0 = 1/0); not (1/0 != 1); not (1 % 0 < 2); not ((1/0)^0 = 1); ite(true, 1, 1/0) = 1",
    );
}

#[test]
fn literals_take_the_type_of_their_use() {
    valid(
        "define tenth = 0.1; define seven = 7; define f = cl_float_constant(0); define d = cl_double_constant(0);
         define u = cl_uint8_constant(0); define s = cl_sint8_constant(0);",
        "cl_float_to_bits(tenth) = 0x3dcccccd; cl_double_to_bits(tenth) = 0x3fb999999999999a; tenth * 10 = 1
         d + (tenth + 0.2) != 0.3; f + seven / 2 = 3.5; u + seven / 2 = 3; seven / 2 = 3.5
         u + (200 + 100) = 44; s + -128 < 0; u + -(1) = 255; u + 2.0 = 2; u + 1e2 = 100; u + 2^7 = 128
         cl_float_signbit(-0.0); not cl_float_signbit(0.0); cl_float_constant(1/0) = cl_float_posinf
         cl_float_constant(ite(u = 0, 1/3, 2)) = cl_float_from_bits(0x3eaaaaab); ite(u > 0, u, 9) = 9
         cl_float_to_bits(1.00000005960464477539062500001) = 0x3f800001
         cl_float_to_bits(1.000000059604644775390625) = 0x3f800000; cl_double_to_bits(0x1p-1074) = 1
         d + 1e999999999 = cl_double_posinf; cl_double_constant(-1e-999999999) = -0.0
         cl_uint64_constant(18446744073709551615) > 0; cl_sint1_constant(-1) < 0; 2 ^ cl_uint8_constant(3) = 8
         cl_float_cast(2.5) = 2.5; cl_uint8_cast(1) = 1; (d + 3)^2 = 9; (d + 3)^0 = 1; pow(s - 2, 3) = -8",
    );
}

#[test]
fn floats_follow_ieee() {
    valid(
        "define nan = cl_float_nan; define inf = cl_float_posinf; define zero = cl_float_constant(0);",
        "nan = nan; nan != nan; not (nan == nan); not (zero = -zero); zero == -zero; -inf = cl_float_neginf
         not (nan < inf or nan >= inf); cl_float_not_equal(nan, nan); cl_float_equal(0, -0.0)
         cl_float_min(nan, 1) = 1; max(1, nan) = 1; min(zero, -0.0) = -0.0; cl_float_max(-0.0, 0) = 0
         cl_float_floor(-0.5) = -1; cl_float_ceil(-0.5) = -0.0; cl_float_trunc(-1.5) = -1; cl_float_trunc(1.5) = 1
         cl_float_round(2.5) = 3; cl_float_round(-0.5) = -1; cl_float_round(2.4) = 2; cl_float_abs(-2) = 2
         cl_float_sqrt(2.25) = 1.5; cl_float_isnan(cl_float_sqrt(-1)); cl_double_fma(0.1, 10, -1) = 0x1p-54
         cl_float_isinf(-inf); not cl_float_isinf(nan); cl_float_isnormal(-1); not cl_float_isnormal(1e-40)
         not cl_float_signbit(-nan); cl_float_to_bits(cl_float_from_bits(0xffc00001)) = 0x7fc00000",
    );
}

#[test]
fn casts_round_saturate_and_wrap() {
    valid(
        "define big = cl_sint32_constant(16777217); define minus = cl_sint8_constant(-1);",
        "cl_float_cast(big) = 16777216; cl_double_cast(big) = 16777217; cl_float_cast(minus) = -1
         cl_uint8_cast(minus) = 255; cl_uint16_cast(minus) = 65535; cl_sint16_cast(cl_uint8_cast(minus)) = 255
         cl_uint8_cast(big) = 1; cl_sint8_cast(cl_float_constant(-1.9)) = -1; cl_uint8_cast(cl_float_nan) = 0
         cl_sint8_cast(cl_double_posinf) = 127; cl_uint8_cast(cl_float_constant(-5)) = 0
         cl_float_cast(cl_double_constant(0.1)) = 0.1; cl_double_cast(cl_float_constant(0.1)) != 0.1
         cl_float_cast(true) = 1; cl_double_cast(false) = 0; cl_sint1_cast(true) = -1; cl_uint8_cast(1 > 2) = 0",
    );
}

#[test]
fn float_operations_agree_with_the_hardware() {
    let values = [0.0, -0.0, 0.1, -3.0, f32::MAX, f32::INFINITY, f32::NAN];
    for (x, y) in values.into_iter().flat_map(|x| values.map(|y| (x, y))) {
        for (operator, name, z) in
            [("+", "add", x + y), ("-", "sub", x - y), ("*", "mul", x * y), ("/", "div", x / y)]
        {
            let text = format!("z = x {operator} y; z = cl_float_{name}(x, y)");
            assert!(
                holds("cl_float x, y, z;", &text, &[x, y, z].map(|x| Float::from(x).into())),
                "{text} {x} {y}"
            );
        }
        for (operator, name, truth) in comparisons(x, y) {
            let text = format!("x {operator} y <-> {truth}; cl_float_{name}(x, y) <-> {truth}");
            assert!(holds("cl_float x, y;", &text, &[x, y].map(|x| Float::from(x).into())), "{text} {x} {y}");
        }
    }
}

fn comparisons<T: PartialOrd>(x: T, y: T) -> [(&'static str, &'static str, bool); 6] {
    [
        ("<", "less", x < y),
        ("<=", "less_equal", x <= y),
        (">", "greater", x > y),
        (">=", "greater_equal", x >= y),
        ("==", "equal", x == y),
        ("!=", "not_equal", x != y),
    ]
}

#[test]
fn integer_operations_agree_with_native_ones() {
    for (of, range) in [("cl_uint3", 0..8i32), ("cl_sint3", -4..4)] {
        for (x, y) in range.clone().flat_map(|x| range.clone().map(move |y| (x, y))) {
            let wrap = |z: i32| (z - range.start).rem_euclid(8) + range.start;
            let quotient = x.checked_div(y).unwrap_or(if x < 0 { 1 } else { -1 });
            let mut text = format!("{of}_neg(x) = {}; -x = {0}; {of}_not(x) = {}", wrap(-x), wrap(!x));
            text += &format!("; {of}_abs(x) = {}; abs(x) = {0}; x^3 = {}", wrap(x.abs()), wrap(x.pow(3)));
            let operators =
                [("+", "add", x + y), ("-", "sub", x - y), ("*", "mul", x * y), ("/", "div", quotient)];
            for (operator, name, z) in
                operators.into_iter().chain([("%", "rem", x.checked_rem(y).unwrap_or(x))])
            {
                text += &format!("; x {operator} y = {}; {of}_{name}(x, y) = {0}", wrap(z));
            }
            let bitwise =
                [("and", x & y), ("or", x | y), ("xor", x ^ y), ("shl", x << (y & 7)), ("shr", x >> (y & 7))];
            for (name, z) in bitwise.into_iter().chain([("min", x.min(y)), ("max", x.max(y))]) {
                text += &format!("; {of}_{name}(x, y) = {}", wrap(z));
            }
            for (operator, name, truth) in comparisons(x, y) {
                text += &format!("; x {operator} y <-> {truth}; {of}_{name}(x, y) <-> {truth}");
            }
            let values = [x, y].map(|x| BitVec::wrapping(3, &x.into()).into());
            assert!(holds(&format!("{of} x, y;"), &text, &values), "{x} {y}: {text}");
        }
    }
}

#[test]
fn ranges_compare_as_in_c_and_keep_nan() {
    let values = [-1e-45, -0.0, 0.0, 1e-45, 1.0, 1.5, f32::INFINITY, f32::NAN];
    let ranges = [
        ("cl_float", "11111111"),
        ("nonan cl_float", "11111110"),
        ("cl_float [0, 1]", "01111001"),
        ("nonan cl_float [0, 1]", "01111000"),
        ("cl_float (0, 1]", "00011001"),
        ("nonan cl_float [0, 1)", "01110000"),
        ("nonan cl_float (-0.0, 1e-45]", "00010000"),
        ("static nonan cl_float [0, -0.0]", "01100000"),
        ("define k = 3; cl_float [k/2, cl_float_posinf)", "00000101"),
    ];
    for (declaration, bits) in ranges {
        let inside = values.map(|x| holds(&format!("{declaration} x;"), "true", &[Float::from(x).into()]));
        assert_eq!(String::from_iter(inside.map(|is| if is { '1' } else { '0' })), bits, "{declaration}");
    }
    assert_eq!(table("cl_uint3 (0, 3) i;", "true"), table("cl_uint3 i;", "i = 1 or i = 2"));
    assert_eq!(table("cl_sint3 [-4, 1) i;", "true"), table("cl_sint3 i;", "i <= 0"));
}

#[test]
fn formulas_count_as_zero_or_one() {
    valid(
        "boole a, b, c;",
        "a + b + c = 1 <-> (a xor b xor c) and not (a and b and c)
         -a = -1 <-> a; a * 3 = 3 <-> a; a^2 = 1 <-> a; (a = 0) = not a; ite(a, b, 0) <-> a and b
         1 / a = 1 <-> a; 1 / a != 1 <-> false; ite(a, 1 / a, 2) >= 1; 1e30 * a + 1e-30 * b > 1e30 <-> a and b",
    );
}

/// A random classic expression over `a`, `b` and `c`, and its value in each of their eight models.
fn classic(rng: &mut Rng, depth: u32) -> (String, [Option<RBig>; 8]) {
    let bit = rng.usize(..3);
    let (name, is_set) = (["a", "b", "c"][bit], |model: usize| model >> bit & 1 == 1);
    if depth == 0 || rng.u8(..8) == 0 {
        let tenths = rng.i8(-4..=4) * [5, 10, 30][bit];
        return match rng.bool() {
            true => (name.to_owned(), std::array::from_fn(|model| Some(u8::from(is_set(model)).into()))),
            false => (format!("({tenths}e-1)"), [(); 8].map(|()| Some(RBig::from(tenths) / RBig::from(10)))),
        };
    }
    let ((left, x), (right, y), choice) = (classic(rng, depth - 1), classic(rng, depth - 1), rng.usize(..11));
    let shapes =
        ["L + R", "L - R", "L * R", "L / R", "min(L, R)", "max(L, R)", "-L", "abs(L)", "L^3", "L < R"];
    let shape = shapes.get(choice).map_or(format!("ite({name}, L, R)"), |&shape| shape.to_owned());
    let value = |model: usize| {
        let (x, y) = (x[model].clone(), y[model].clone());
        match choice {
            0 => Some(x? + y?),
            1 => Some(x? - y?),
            2 => Some(x? * y?),
            3 => Some(x? / y.filter(|y| !y.is_zero())?),
            4 => Some(x?.min(y?)),
            5 => Some(x?.max(y?)),
            6 => Some(-x?),
            7 => x.map(|x| x.clone().max(-x)),
            8 => x.map(|x| &x * &x * &x),
            9 => Some(u8::from(x.zip(y).is_some_and(|(x, y)| x < y)).into()),
            _ if is_set(model) => x,
            _ => y,
        }
    };
    (format!("({})", shape.replace('L', &left).replace('R', &right)), std::array::from_fn(value))
}

#[test]
fn classic_arithmetic_agrees_with_rationals() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..500 {
        let (text, values) = classic(&mut rng, 4);
        let pivot = values[rng.usize(..8)].clone().unwrap_or_default();
        for (index, (operator, ..)) in comparisons(0, 0).into_iter().enumerate() {
            let text = format!("{text} {operator} {} / {}", pivot.numerator(), pivot.denominator());
            let expected =
                values.each_ref().map(|x| x.as_ref().is_some_and(|x| comparisons(x, &pivot)[index].2));
            assert_eq!(table("boole a, b, c;", &text), expected, "{text}");
        }
    }
}

#[test]
fn classic_remainders_take_the_sign_of_the_dividend() {
    for result in -3..=3 {
        let expected = Vec::from_iter((0..32).map(|model| {
            let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|bit| IBig::from(model >> bit & 1));
            let divisor: IBig = 2 * d - 4 * e;
            !divisor.is_zero() && (a + 2 * b - 8 * c) % divisor == IBig::from(result)
        }));
        assert_eq!(
            table("boole a, b, c, d, e;", &format!("(a + 2*b - 8*c) % (2*d - 4*e) = {result}")),
            expected
        );
    }
}
