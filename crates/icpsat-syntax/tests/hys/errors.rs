//! Refused HYS input: where each error points, and what it says.

use icpsat_syntax::hys;
use icpsat_term::Terms;

/// Each line is an input with the place of its error between `«` and `»`, then `=>` and a part of the message.
fn refused(before: &str, lines: &str) {
    for line in lines.trim().lines() {
        let (input, message) = line.split_once(" => ").expect("a message");
        let marked = format!("{before} {}", input.trim());
        let span = marked.find('«').expect("a place")..marked.find('»').expect("a place") - '«'.len_utf8();
        let source = marked.replace(['«', '»'], "");
        let error = hys::read(&source, &mut Terms::default(), &mut Vec::new()).expect_err(line);
        let rendered = error.render("test", &source);
        assert!(
            error.is_error && error.span == span && error.message.contains(message),
            "{line}\n{rendered}"
        );
    }
}

const FORMULA: &str = "DECL boole a, b; cl_float x; cl_double y; cl_uint8 u; cl_sint8 s; EXPR";

#[test]
fn surprises_of_isat3() {
    refused(
        FORMULA,
        "x = «3/2^2»; => add brackets
         x = x * -«3/2^2^2»; => add brackets
         1 < x «<» 3; => join them with `and`
         a = b «!=» a; => do not chain
         a -> b «->» a; => add brackets
         a <-> b «implies» a; => add brackets
         x = «010»; => write `8` or `10`
         x = «09»; => write `9`
         a «|» b; => `or`
         a «&» b; => `and`
         abs «y» > 0; => as in `abs(y)`
         «d.x» / d.time = 1; => differential equations are not supported",
    );
}

#[test]
fn minus_before_an_even_power_warns() {
    for (text, count) in
        [("-x^2", 1), ("-2^2", 1), ("-x^2^3", 1), ("-x^3", 0), ("-(x^2)", 0), ("(-x)^2", 0), ("1-x^2", 0)]
    {
        let mut warnings = Vec::new();
        hys::read(&format!("{FORMULA} x = {text};"), &mut Terms::default(), &mut warnings).expect(text);
        assert_eq!(warnings.iter().filter(|warning| !warning.is_error).count(), count, "{text}");
    }
}

#[test]
fn syntax() {
    refused(
        FORMULA,
        "a «b»; => expected an operator or `;`, but found `b`
         a and «;» => expected an expression, but found `;`
         (a«]»; => expected an operator or `)`, but found `]`
         min(x, x«;» => expected an operator, `,` or `)`, but found `;`
         a«» => expected an operator or `;`, but the file ends
         define «1» = 2; => expected a name
         a; «INIT» => expected an expression or `define`
         x ^ «-»1 > 0; => natural number
         a «≤» b; => unexpected character `≤`
         «\"»open => closing",
    );
    refused(
        "",
        "«EXPR» => expected `DECL`
         DECL«» => expected a declaration, `EXPR`, `INIT` or `define`, but the file ends
         DECL INIT TRANS«» => `TARGET`
         DECL boole «and»; EXPR => expected a name, `(` or `[`, but found `and`",
    );
}

#[test]
fn types() {
    refused(
        FORMULA,
        "x < «y»; => expected a cl_float, but this is a cl_double: convert it with `cl_float_cast`
         u = «s»; => expected a cl_uint8, but this is a cl_sint8
         u + (1 + «a») = 1; => this is a formula
         ite(a, «b», x) = x; => this is a formula
         «x»; => expected a formula, but this is a cl_float
         a and «2»; => expected a formula, but this is a number
         u = «256»; => from 0 to 255
         u = -«1»; => `-1` does not fit cl_uint8
         define k = «128»; s = -k; => from -128 to 127
         u = «0.5»; => does not fit
         u = «1e999999999»; => does not fit
         «x % 2» = 0; => floats have no `%`
         x = «3 % 2»; => floats have no `%`
         «1.5 % 2» = 0; => expected integers
         x ^ «0.5» = 0; => exponent
         x ^ «u» = 0; => exponent
         x ^ «(1/0)» = 0; => exponent
         x ^ «999999999» = 0; => exponent
         «1e999999999» > a; => limited to 16384 bits
         «10^4096^2» > 0; => limited to 16384 bits
         cl_float_constant(«x») = x; => expected literals
         «cl_float_add(x)» = x; => expected 2 arguments
         «cl_float_shl»(x, x) = x; => cl_float has no function `shl`
         «cl_float»(u) = x; => is a type
         «cl_uint8_nan» = u; => not declared
         «a»(b); => not a function
         nrt(2, «0») = 0; => at least 1
         sin(«x») = 0; => do not mix
         x = «sin(1)»; => do not mix",
    );
    refused(FORMULA, &format!("x = «{}»; => at most 4096 characters", "1".repeat(5000)));
}

#[test]
fn declarations() {
    refused(
        "DECL",
        "int («0, 1») i; EXPR => empty
         int [0, «1/0»] i; EXPR => a defined constant
         float [«1, 1») x; EXPR => empty
         «cl_uint65» u; EXPR => N from 1 to 64
         «cl_uint0» u; EXPR => N from 1 to 64
         «const» cl_float x; EXPR => expected a type
         cl_float x «y»; EXPR => expected `,` or `;`
         «nonan» cl_uint8 u; EXPR => only for `cl_float`
         boole [«0, 1»] a; EXPR => no range
         boole a, «a»; EXPR => already declared
         boole a; EXPR define «a» = 1; => already declared
         define k = 1; define «k» = 2; EXPR => already defined
         define k = 1; boole «k»; EXPR => already defined
         define k = «k»; EXPR => not declared
         cl_float [«1, 0»] x; EXPR => empty
         cl_float («-0.0, 1e-45») x; EXPR => empty
         cl_double («cl_double_posinf, cl_double_posinf»] x; EXPR => empty
         cl_uint8 («1, 2») u; EXPR => empty
         cl_sint64 («0x7fffffffffffffff, 0x7fffffffffffffff»] s; EXPR => empty
         cl_float [«0/0», 1] x; EXPR => NaN
         cl_float x; cl_float [0, «x + 1»] y; EXPR => expected a constant",
    );
}

#[test]
fn steps_and_targets() {
    refused(
        "DECL boole a; static boole s;",
        "EXPR «a'»; => only TRANS
         INIT !«a'»; TRANS TARGET => only TRANS
         INIT TRANS define n = a'; TARGET a or «n»; => `n` refers to the next step
         INIT TRANS define n = a'; «n'»; TARGET => already refers to the next step
         INIT TRANS «s'»; TARGET => static
         INIT TRANS TARGET \"t\" «TARGET \"t\"» => already a target
         INIT TRANS TARGET \"1\" «TARGET» => already a target called \"1\"
         INIT TRANS «TARGET \"\"» => expected a name",
    );
}
