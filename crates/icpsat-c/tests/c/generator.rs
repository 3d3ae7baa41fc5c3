//! Random programs. Each reads some inputs, computes, and passes every variable to `OUT`.
//!
//! They are written so that the order of evaluation never matters, and undefined behaviour is rare but present.

use fastrand::Rng;

const INTEGERS: [&str; 13] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "long long",
    "unsigned long long",
    "enum level",
];
const FLOATS: [&str; 3] = ["float", "double", "long double"];
const INTEGER_LITERALS: [&str; 16] = [
    "0",
    "1",
    "2",
    "7",
    "100",
    "255",
    "3u",
    "65535",
    "0x80000000",
    "2147483648",
    "4294967295u",
    "077L",
    "5ull",
    "'\\377'",
    "HIGH",
    "sizeof(struct record)",
];
const FLOAT_LITERALS: [&str; 9] =
    ["0.0", "0.1", "0.1f", "1.5f", "16777217.0", "1e-3L", "0x1.8p3", "3e9f", "1e-320"];
const UNARY_MATH: [&str; 7] = ["fabs", "floor", "ceil", "trunc", "round", "rint", "sqrt"];
const BINARY_MATH: [&str; 5] = ["fmod", "remainder", "fdim", "copysign", "fmax"];
/// The integer inputs, and the floating ones.
pub(crate) const INPUTS: [usize; 2] = [5, 3];

pub(crate) struct Generator {
    rng: Rng,
    /// Lvalues of each kind.
    integers: Vec<String>,
    floats: Vec<String>,
    labels: usize,
    /// Whether `pure` has been defined.
    may_call: bool,
}

pub(crate) fn program(seed: u64) -> String {
    let mut this = Generator {
        rng: Rng::with_seed(seed),
        integers: Vec::new(),
        floats: Vec::new(),
        labels: 0,
        may_call: false,
    };
    let declarations = this.declarations();
    let (result, parameter) = (this.pick(&INTEGERS), this.pick(&INTEGERS));
    let pure = format!(
        "static {result} pure({parameter} n) {{ if ({}) return n; return {}; }}",
        this.integer(1),
        this.integer(2)
    );
    this.may_call = true;
    let helper = format!(
        "static struct record change(struct record r) {{ static short calls = 3; {} r.m0 ^= calls++; return r; }}",
        this.block(1, false)
    );
    let reads = (0..INPUTS[0]).map(|it| format!("i{it} = __VERIFIER_nondet_longlong();\n"));
    let reads = String::from_iter(
        reads.chain((0..INPUTS[1]).map(|it| format!("f{it} = __VERIFIER_nondet_double();\n"))),
    );
    let body = String::from_iter((0..6).map(|_| this.statement(2, true)));
    let floats = this.floats.iter().map(|it| format!("OUT(bits({it})); OUT(bits({it} - (double) {it}));\n"));
    let outputs = String::from_iter(this.integers.iter().map(|it| format!("OUT({it});\n")).chain(floats));
    format!("{declarations}{pure}\n{helper}\nint main(void) {{\n{reads}{body}{outputs}END;\n}}\n")
}

impl Generator {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn declarations(&mut self) -> String {
        let mut members = String::new();
        for index in 0..6 {
            let (ty, width) = (self.pick(&INTEGERS), self.rng.u32(1..=32));
            members += &match self.rng.u8(..5) {
                0 if ty.contains("long") || ty == "int" || ty == "unsigned" => {
                    format!("{ty} m{index} : {width}; ")
                }
                1 if ty != "_Bool" => format!("{ty} m{index} : {}; ", 1 + width % 8),
                2 => format!("unsigned : {}; {ty} m{index}; ", width % 3),
                _ => format!("{ty} m{index}; "),
            };
            self.integers.extend([format!("records[0].m{index}"), format!("current->m{index}")]);
        }
        let mut text = format!(
            "#include <math.h>\n#include <string.h>\nenum level {{ LOW = {}, HIGH }};\nstruct {} record {{ {members} {} x; }} {};\n",
            self.rng.i8(-1..=1),
            self.pick(&["", "", "", "", "__attribute__((packed))"]),
            self.pick(&FLOATS),
            self.pick(&["", "", "", "", "__attribute__((packed))"]),
        );
        text += "struct record records[2] = { 1, 1, [1].m2 = 1, 1 }, *current = records + 1;
            union { float f; unsigned word; unsigned char bytes[4]; struct { int low : 5; unsigned high : 20; }; } mixed = { 1.5f };
            short table[2][4] = { { 1, -2 }, 3, 4, 5 }, *cursor = table[1];
            static unsigned long long bits(double x) { unsigned long long b; if (isnan(x)) return 1; memcpy(&b, &x, 8); return b; }
            static int whole(long double x) { return fabsl(x) < 1e9 ? x : 0; }\n";
        self.integers.extend(
            [
                "mixed.word",
                "mixed.bytes[2]",
                "mixed.low",
                "mixed.high",
                "table[0][1]",
                "table[1][2]",
                "*cursor",
            ]
            .map(str::to_owned),
        );
        self.floats.extend(["mixed.f", "records[0].x", "current->x"].map(str::to_owned));
        for index in 0..INPUTS[0] {
            text += &format!("{} i{index};\n", self.pick(&INTEGERS));
            self.integers.extend(vec![format!("i{index}"); 2]);
        }
        for index in 0..INPUTS[1] {
            text += &format!("{} f{index};\n", self.pick(&FLOATS));
            self.floats.push(format!("f{index}"));
        }
        text
    }

    fn integer_place(&mut self, depth: u32) -> String {
        match self.rng.u8(..12) {
            0 if depth > 0 => {
                format!("table[{} & 1][{} & 3]", self.integer(depth - 1), self.integer(depth - 1))
            }
            1 if depth > 0 => format!("records[!{}].m{}", self.any(depth - 1), self.rng.u8(..6)),
            2 if depth > 0 => format!("((unsigned char *) table)[{} & 15]", self.integer(depth - 1)),
            _ => self.integers[self.rng.usize(..self.integers.len())].clone(),
        }
    }

    fn float_place(&mut self) -> String {
        self.floats[self.rng.usize(..self.floats.len())].clone()
    }

    fn any(&mut self, depth: u32) -> String {
        if self.rng.u8(..3) == 0 { self.float(depth) } else { self.integer(depth) }
    }

    fn integer(&mut self, depth: u32) -> String {
        let inner = depth.saturating_sub(1);
        let text = match self.rng.u8(..if depth == 0 { 3 } else { 16 }) {
            0 => self.pick(&INTEGER_LITERALS).to_owned(),
            1 | 2 => self.integer_place(depth),
            3..=5 => format!(
                "{} {} {}",
                self.integer(inner),
                self.pick(&["+", "-", "*", "&", "|", "^"]),
                self.integer(inner)
            ),
            6 => format!(
                "{} {} ({} | {})",
                self.integer(inner),
                self.pick(&["/", "%"]),
                self.integer(inner),
                self.rng.u8(..8)
            ),
            7 => format!(
                "{} {} ({} & 15)",
                self.integer(inner),
                self.pick(&[">>", ">>", "* 1u <<", "<<"]),
                self.integer(inner)
            ),
            8 | 9 => format!(
                "{} {} {}",
                self.any(inner),
                self.pick(&["<", "<=", ">", ">=", "==", "!=", "&&", "||"]),
                self.any(inner)
            ),
            10 => format!("{} {}", self.pick(&["-", "~", "!", "+"]), self.integer(inner)),
            11 => format!("({}) {}", self.pick(&INTEGERS), self.integer(inner)),
            12 => format!("{} ? {} : {}", self.any(inner), self.integer(inner), self.integer(inner)),
            13 if self.rng.u8(..4) == 0 => format!("({}) {}", self.pick(&INTEGERS), self.float(inner)),
            13 => format!(
                "{}({})",
                self.pick(&["whole", "whole", "!isnan", "!isinf", "!isnormal", "fpclassify"]),
                self.float(inner)
            ),
            14 if self.may_call => format!("pure({})", self.integer(inner)),
            _ => format!("sizeof({} + {})", self.any(inner), self.any(inner)),
        };
        format!("({text})")
    }

    fn float(&mut self, depth: u32) -> String {
        let (inner, suffix) = (depth.saturating_sub(1), self.pick(&["", "f"]));
        let text = match self.rng.u8(..if depth == 0 { 3 } else { 12 }) {
            0 => self.pick(&FLOAT_LITERALS).to_owned(),
            1 | 2 => self.float_place(),
            3..=5 => {
                format!("{} {} {}", self.float(inner), self.pick(&["+", "-", "*", "/"]), self.any(inner))
            }
            6 => format!("({}) {}", self.pick(&FLOATS), self.any(inner)),
            7 => format!("{} ? -{} : {}", self.any(inner), self.float(inner), self.any(inner)),
            8 => format!("{}{suffix}({})", self.pick(&UNARY_MATH), self.any(inner)),
            9 => format!("{}{suffix}({}, {})", self.pick(&BINARY_MATH), self.any(inner), self.any(inner)),
            10 => format!("ldexp{suffix}({}, (signed char) {})", self.any(inner), self.integer(inner)),
            _ => format!("fma{suffix}({}, {}, {})", self.any(inner), self.any(inner), self.any(inner)),
        };
        format!("({text})")
    }

    fn block(&mut self, depth: u32, in_main: bool) -> String {
        format!(
            "{{\n{}}}\n",
            String::from_iter((0..self.rng.u8(1..=3)).map(|_| self.statement(depth, in_main)))
        )
    }

    fn statement(&mut self, depth: u32, in_main: bool) -> String {
        let inner = depth.saturating_sub(1);
        self.labels += 1;
        let label = self.labels;
        match self.rng.u8(..if depth == 0 { 9 } else { 16 }) {
            0..=2 => format!(
                "{} {} {};\n",
                self.integer_place(1),
                self.pick(&["=", "=", "+=", "-=", "^=", "|="]),
                self.integer(3)
            ),
            3 | 4 => format!("{} {} {};\n", self.float_place(), self.pick(&["=", "+=", "*="]), self.any(3)),
            5 => format!(
                "{{ long long old = {}{}; {} = old; }}\n",
                self.integer_place(0).replace("*cursor", "cursor[0]"),
                self.pick(&["++", "--"]),
                self.integer_place(0)
            ),
            6 => format!(
                "{{ long long now = {} = {}; {} = now; }}\n",
                self.integer_place(0),
                self.integer(2),
                self.integer_place(0)
            ),
            7 => format!(
                "cursor = &table[0][0] + ({} & 3); current = {} ? records : &records[1];\n",
                self.integer(1),
                self.any(1)
            ),
            8 if in_main => "{ struct record copy = change(*current); records[0] = copy; }\n".to_owned(),
            8 => format!("memset(&table[0][1], {}, 3);\n", self.integer(1)),
            9 | 10 => format!(
                "if ({}) {} else {}",
                self.any(2),
                self.block(inner, in_main),
                self.block(inner, in_main)
            ),
            11 => format!(
                "for (int k = 0; k < ({} & 3); k++) {{ if ({}) {}; {} }}\n",
                self.integer(1),
                self.any(1),
                self.pick(&["break", "continue"]),
                self.block(inner, in_main)
            ),
            12 => format!(
                "switch ({} & 3) {{ case 0: {} case 2: {} break; default: {} case 1: ; }}\n",
                self.integer(1),
                self.block(inner, in_main),
                self.block(inner, in_main),
                self.block(inner, in_main)
            ),
            13 => format!(
                "if ({}) goto skip{label}; {} skip{label}: ;\n",
                self.any(1),
                self.block(inner, in_main)
            ),
            14 => format!(
                "{{ int k = 0; if ({}) goto middle{label}; do {{ {} middle{label}: {} }} while (++k < 2); }}\n",
                self.any(1),
                self.block(0, in_main),
                self.block(inner, in_main)
            ),
            _ => format!("{} && ({} = {});\n", self.any(1), self.integer_place(0), self.integer(2)),
        }
    }
}
