//! The speed of reading HYS, on generated step functions.

use criterion::{Criterion, Throughput};
use icpsat_syntax::hys;
use icpsat_term::Terms;

/// Rate limiters in each file, which makes it about a megabyte.
const BLOCKS: usize = 3000;

/// One limiter, where `#` stands for its number: in calls as generators write it, and in operators.
const STYLES: [(&str, &str); 2] = [
    (
        "calls",
        "    define change# = cl_float_sub(input#, output#);
    define rising# = cl_float_greater(change#, cl_float_constant(0.5));
    define limit# = cl_float_add(output#, cl_float_constant(0.5));
    output#' = ite(rising#, limit#, input#);
    count#' = ite(rising#, cl_uint8_add(count#, cl_uint8_constant(1)), cl_uint8_constant(0));\n",
    ),
    (
        "operators",
        "    define rising# = input# - output# > 0.5;  -- faster than the limit
    output#' = ite(rising#, output# + 0.5, input#);
    count#' = ite(rising# and count# < 255, count# + 1, 0);\n",
    ),
];

fn model(step: &str) -> String {
    let each = |text: &str| String::from_iter((0..BLOCKS).map(|block| text.replace('#', &block.to_string())));
    let declarations =
        each("    nonan cl_float [0, 250] input#;\n    cl_float output#;\n    cl_uint8 count#;\n");
    let (init, targets) = (each("    output# = 0;\n    count# = 0;\n"), each("TARGET count# > 9;\n"));
    format!("DECL\n{declarations}INIT\n{init}TRANS\n{}{targets}", each(step))
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("hys");
    for (style, step) in STYLES {
        let source = model(step);
        group.throughput(Throughput::Bytes(source.len() as u64)).bench_function(style, |bencher| {
            bencher
                .iter(|| hys::read(&source, &mut Terms::default(), &mut Vec::new()).expect("a valid model"));
        });
    }
    group.finish();
    criterion.final_summary();
}
