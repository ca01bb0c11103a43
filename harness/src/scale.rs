//! The priorities to use where they are not fixed.

use std::fmt;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Scale {
    pub lowest: u32,
    pub levels: usize,
    /// No two processes are equal: those of one level get neighbouring priorities.
    pub distinct: bool,
    /// How they must run along the process numbers, as in a daisy chain.
    pub slope: Option<Slope>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slope {
    Falling,
    Rising,
}

impl Scale {
    pub fn arrange(self, mut priorities: Vec<u32>) -> Vec<u32> {
        match self.slope {
            Some(Slope::Falling) => priorities.sort_unstable_by(|a, b| b.cmp(a)),
            Some(Slope::Rising) => priorities.sort_unstable(),
            None => {}
        }
        priorities
    }
}

impl fmt::Display for Scale {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self { lowest, distinct: true, .. } => write!(f, "distinct priorities from {lowest} up"),
            Self { lowest, levels: 1, .. } => write!(f, "priority {lowest}"),
            Self { lowest, levels, .. } => write!(f, "priorities {lowest} to {}", lowest + levels as u32 - 1),
        }?;
        f.write_str(match self.slope {
            Some(Slope::Falling) => ", the highest first",
            Some(Slope::Rising) => ", the lowest first",
            None => "",
        })
    }
}
