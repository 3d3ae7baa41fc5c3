//! The text of a float reads back exactly, and no shorter or closer decimal does.

use icpsat_num::RoundingMode::NearestEven;
use icpsat_num::{Float, Format, IBig, RBig, UBig};

use crate::rational::{Real, power};
use crate::samples::{
    all_floats, boundary_floats, extended, format, from_fields, random_float, tiny_formats,
};

/// The significant digits of a positive decimal, and the power of ten of the last one.
fn parse(text: &str) -> (IBig, i64) {
    let (number, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = format!("{whole}{fraction}");
    let significant = digits.trim_end_matches('0');
    let shift = (digits.len() - significant.len()) as i64 - fraction.len() as i64;
    (significant.parse().unwrap(), exponent.parse::<i64>().unwrap() + shift)
}

fn check_shortest(float: &Float) {
    let real = Real::of(float);
    let Some(exact) = real.value().filter(|&value| *value > RBig::ZERO) else { return };
    let text = float.to_string();
    assert_eq!(float.neg().to_string(), format!("-{text}"));

    let reads_back = |decimal: &RBig| Float::from_ratio(float.format(), NearestEven, decimal) == *float;
    let around = |last: i64| {
        let unit = power(10, last);
        let below = (exact / &unit).floor();
        [&unit * &below, unit * (below + 1)]
    };
    let distance = |decimal: &RBig| (decimal - exact).max(exact - decimal);
    let (digits, last) = parse(&text);
    let printed = power(10, last) * &digits;
    assert!(reads_back(&printed), "{text} is not {float:?}");
    assert!(digits < IBig::from(10) || !around(last + 1).iter().any(reads_back), "{text} is too long");
    // A power of ten above the value competes with single digits one place further down.
    let rivals = around(if digits == IBig::ONE && printed > *exact { last - 1 } else { last });
    assert!(!rivals.iter().any(|x| reads_back(x) && distance(x) < distance(&printed)), "{text} is too far");
}

#[test]
fn every_value_of_the_small_formats() {
    for format in tiny_formats().into_iter().chain([format(8, 2), format(2, 9), format(5, 7)]) {
        all_floats(format).iter().for_each(check_shortest);
    }
}

#[test]
fn samples_of_the_large_formats() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (format, count) in [(Format::HALF, 1000), (extended(), 30), (Format::QUAD, 30), (format(9, 400), 100)]
    {
        boundary_floats(format).iter().for_each(check_shortest);
        (0..count).for_each(|_| check_shortest(&random_float(&mut rng, format)));
    }
}

#[test]
fn layout() {
    let texts =
        ["1.0", "0.1", "12.5", "1500.0", "0.0001", "9.9e-5", "9000000000000000.0", "1e16", "1.25e300"];
    for (text, format) in texts.into_iter().flat_map(|text| [(text, Format::DOUBLE), (text, Format::QUAD)]) {
        let (digits, last) = parse(text);
        assert_eq!(Float::from_ratio(format, NearestEven, &(power(10, last) * digits)).to_string(), text);
    }
    for format in [Format::HALF, Format::SINGLE, Format::DOUBLE, format(60, 2)] {
        let signed = [false, true].map(|sign| [Float::zero(format, sign), Float::infinity(format, sign)]);
        assert_eq!(signed.map(|pair| pair.map(|x| x.to_string())), [["0.0", "inf"], ["-0.0", "-inf"]]);
        assert_eq!(Float::nan(format).to_string(), "nan");
    }
    assert_eq!(Float::largest(Format::HALF, false).to_string(), "65500.0");
    assert_eq!(Float::from(0.1f32).to_string(), "0.1");
}

#[test]
fn vast_exponents_are_hexadecimal() {
    let format = format(60, 7);
    let text = |negative, exponent: i64, fraction: u8| {
        from_fields(format, negative, (format.bias() + exponent) as u64, UBig::from(fraction)).to_string()
    };
    assert_eq!(text(false, 600_000, 0), "0x1p600000");
    assert_eq!(text(true, -600_000, 0b10_0000), "-0x1.8p-600000");
    assert_eq!(text(false, format.bias(), 0b11_1111), "0x1.fcp576460752303423487");
    assert_eq!(text(false, -format.bias(), 0b11), "0x1.8p-576460752303423491");
    // 2^262144 is 1.6113...e78913.
    assert_eq!(text(false, 262_144, 0), "1.61e78913");
}
