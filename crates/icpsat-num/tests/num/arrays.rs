//! Ordinals, and arrays against plain lists of their elements.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};

use icpsat_num::{Array, ArraySort, BitVec, Format, Scale, Signedness, Sort, Value};

fn values(sort: Sort) -> Vec<Value> {
    (0..usize::try_from(sort.cardinality()).unwrap()).map(|ordinal| sort.nth(ordinal.into())).collect()
}

#[test]
fn ordinals_number_every_value_once() {
    for sort in [Sort::Bool, Sort::Mode, Sort::BitVec(3), Sort::Float(Format::new(3, 3).unwrap())] {
        let (scale, values) = (Scale::of(sort, Signedness::Unsigned).unwrap(), values(sort));
        let expected: HashSet<_> = scale.range().ranks().map(|rank| scale.value(rank)).collect();
        assert_eq!(HashSet::from_iter(values.clone()), expected);
        assert!(values.iter().enumerate().all(|(ordinal, value)| value.ordinal() == ordinal.into()));
    }
}

#[test]
fn array_sorts_keep_the_widest_parts() {
    let format = Format::new(Format::MAX_EXPONENT_BITS, Format::MAX_SIGNIFICAND_BITS).unwrap();
    let parts = (Sort::BitVec(BitVec::MAX_WIDTH), Sort::Float(format));
    let sort = ArraySort::new(parts.0, parts.1).unwrap();
    assert_eq!((sort.index(), sort.element()), parts);
    assert_eq!(ArraySort::new(Sort::Bool, Sort::Array(sort)), None);
}

#[test]
fn equality_and_hashes_follow_the_elements() {
    let (mut rng, hasher) = (fastrand::Rng::with_seed(0), RandomState::new());
    for index in [Sort::Bool, Sort::BitVec(2), Sort::Mode] {
        let (sort, indices) = (ArraySort::new(index, Sort::Bool).unwrap(), values(index));
        let arrays = [0; 100].map(|_| {
            let mut array = Array::constant(sort, rng.bool().into());
            let mut list = vec![array.default().clone(); indices.len()];
            for _ in 0..rng.u8(..10) {
                let position = rng.usize(..list.len());
                list[position] = rng.bool().into();
                array.set(&indices[position], list[position].clone());
            }
            assert!(indices.iter().map(|index| array.get(index)).eq(&list));
            (array, list)
        });
        for (a, a_list) in &arrays {
            for (b, b_list) in &arrays {
                assert_eq!([a == b, hasher.hash_one(a) == hasher.hash_one(b)], [a_list == b_list; 2]);
            }
        }
    }
}
