//! Remembers what the short fields of a log stand for, so that a record costs no comparison of text.

use std::fmt::Debug;

/// There is room for 2 to this power. A spelling takes the place of another, so memory is fixed.
const BITS: u32 = 14;

pub(super) struct Spellings<T>(Box<[(Key, T); 1 << BITS]>);

/// The first and the last bytes of a field, which may overlap, and its length.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key(u64, u64, u32);

impl<T: Copy + Debug> Spellings<T> {
    /// The `filler` is never returned, since no key has the length 0.
    pub fn new(filler: T) -> Self {
        Self(vec![(Key(0, 0, 0), filler); 1 << BITS].try_into().expect("it has that length"))
    }

    #[inline(always)]
    pub fn get(&self, field: &[u8]) -> Option<T> {
        let key = key(field)?;
        let (known, value) = self.0[key.place()];
        (known == key).then_some(value)
    }

    pub fn insert(&mut self, field: &[u8], value: T) {
        if let Some(key) = key(field) {
            self.0[key.place()] = (key, value);
        }
    }
}

impl Key {
    /// Multiplicative hashing, with two odd constants.
    #[inline(always)]
    fn place(self) -> usize {
        let Self(first, last, length) = self;
        let mixed = (first ^ u64::from(length) << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ last.wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        (mixed >> (u64::BITS - BITS)) as usize
    }
}

/// `None` for a field that is empty or longer than 16 bytes.
#[inline(always)]
fn key(field: &[u8]) -> Option<Key> {
    let length = field.len();
    let (first, last) = match length {
        1..4 => (u64::from(field[0]) << 8 | u64::from(field[length / 2]), field[length - 1].into()),
        4..8 => (
            u32::from_le_bytes(*field.first_chunk()?).into(),
            u32::from_le_bytes(*field.last_chunk()?).into(),
        ),
        8..=16 => (u64::from_le_bytes(*field.first_chunk()?), u64::from_le_bytes(*field.last_chunk()?)),
        _ => return None,
    };
    Some(Key(first, last, length as u32))
}

#[test]
fn every_byte_of_a_field_counts() {
    for length in 1..=16 {
        for at in 0..length {
            let mut other = vec![0; length];
            other[at] = 1;
            assert_ne!(key(&other), key(&vec![0; length]));
        }
    }
}
