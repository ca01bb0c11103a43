//! The types with which a Rust arbiter names its processes and resources.

use std::fmt::Debug;

/// A process or a resource: `i32`, `u8`, `u16`, `u32`, `usize`, or an [`Enumerated`] type.
///
/// An input is sent only if the type can express its number: a `u8` is never -1.
pub trait Id: Copy {
    /// How many values there are, if each one must exist in the topology.
    #[doc(hidden)]
    const COUNT: Option<usize> = None;
    /// Whether some `i32` has no value of this type.
    #[doc(hidden)]
    const RESTRICTED: bool = true;

    /// The value with this number, if there is one.
    fn from_number(number: i32) -> Option<Self>;

    /// The number of this value; `i32::MAX`, which no topology has, if it does not fit.
    fn number(self) -> i32;

    /// The name of each value, by number; empty for plain numbers.
    #[doc(hidden)]
    fn names() -> Vec<String> {
        Vec::new()
    }
}

/// A type with a few named values, such as an enum of tasks or of devices.
///
/// The topology has exactly these values, no invalid number is sent, and traces use the names
/// that `Debug` gives.
///
/// ```
/// use arbcheck_adapters::{Enumerated, Id};
///
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Device { Arm, Radio }
///
/// impl Enumerated for Device {
///     const ALL: &[Self] = &[Self::Arm, Self::Radio];
/// }
///
/// assert_eq!(Device::from_number(1), Some(Device::Radio));
/// assert_eq!(Device::names(), ["Arm", "Radio"]);
/// ```
pub trait Enumerated: Copy + Debug + PartialEq + 'static {
    /// Every value, once. Its position here is its number.
    const ALL: &'static [Self];
}

impl<T: Enumerated> Id for T {
    const COUNT: Option<usize> = Some(T::ALL.len());

    #[inline(always)]
    fn from_number(number: i32) -> Option<Self> {
        let index = number as usize;
        if index < T::ALL.len() { Some(T::ALL[index]) } else { None }
    }

    #[inline(always)]
    fn number(self) -> i32 {
        // Not `position`, which is several times slower in the debug builds that tests use.
        let mut index = 0;
        while index < T::ALL.len() {
            if T::ALL[index] == self {
                return index as i32;
            }
            index += 1;
        }
        i32::MAX
    }

    fn names() -> Vec<String> {
        T::ALL.iter().map(|value| format!("{value:?}")).collect()
    }
}

impl Id for i32 {
    const RESTRICTED: bool = false;

    #[inline(always)]
    fn from_number(number: i32) -> Option<Self> {
        Some(number)
    }

    #[inline(always)]
    fn number(self) -> i32 {
        self
    }
}

macro_rules! unsigned_ids {
    ($($unsigned:ty),*) => {$(
        impl Id for $unsigned {
            #[inline(always)]
            fn from_number(number: i32) -> Option<Self> {
                let fits = number >= 0 && number as u64 <= Self::MAX as u64;
                if fits { Some(number as Self) } else { None }
            }

            #[inline(always)]
            fn number(self) -> i32 {
                if self as u64 <= i32::MAX as u64 { self as i32 } else { i32::MAX }
            }
        }
    )*};
}

unsigned_ids!(u8, u16, u32, usize);
