//! Remembers what the fields of a log stand for, so that a record costs no comparison of text.

use rustc_hash::FxHashMap;
use std::fmt::Debug;

/// There is room for 2 to this power of short spellings. One takes the place of another.
const BITS: u32 = 12;
/// Past these, a spelling is not kept, so memory is bounded.
const MOST: usize = 1 << 17;
const LONGEST: usize = 512;

pub(super) struct Spellings<T> {
    short: Box<[(Key, T); 1 << BITS]>,
    all: FxHashMap<Box<[u8]>, T>,
}

/// The first and the last bytes of a field, which may overlap, and its length.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Key(u64, u64, u32);

impl<T: Copy + Debug> Spellings<T> {
    /// The `filler` is never returned, since no key has the length 0.
    pub fn new(filler: T) -> Self {
        let short = vec![(Key(0, 0, 0), filler); 1 << BITS].try_into().expect("it has that length");
        Self { short, all: FxHashMap::default() }
    }

    /// What the field stands for. `read` works that out the first time.
    #[inline(always)]
    pub fn get<E>(&mut self, field: &[u8], read: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T, E> {
        match key(field).map(|key| (key, self.short[key.place()])) {
            Some((key, (known, value))) if key == known => Ok(value),
            _ => self.look_up(field, read),
        }
    }

    #[inline(never)]
    fn look_up<E>(&mut self, field: &[u8], read: impl FnOnce(&[u8]) -> Result<T, E>) -> Result<T, E> {
        let known = self.all.get(field).copied();
        let value = known.map_or_else(|| read(field), Ok)?;
        if known.is_none() && self.all.len() < MOST && field.len() <= LONGEST {
            self.all.insert(field.into(), value);
        }
        if let Some(key) = key(field) {
            self.short[key.place()] = (key, value);
        }
        Ok(value)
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
