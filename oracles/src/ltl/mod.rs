//! Properties in linear temporal logic, and the monitors that check them on observed events.
//!
//! A formula is parsed (`parser`), expanded into a Büchi automaton (`tableau`) and determinised into a
//! table (`automaton`). [`Monitors`] keeps one state of that table for each instance (`grid`), but only
//! for the processes that matter at present (`roster`).

mod alphabet;
pub(crate) mod automaton;
pub(crate) mod facts;
pub(crate) mod formula;
mod grid;
pub(crate) mod guard;
mod monitors;
mod observer;
mod parser;
mod property;
mod roster;
mod tableau;

pub use facts::{Position, Standing};
pub use guard::Symmetry;
pub use monitors::{Monitors, Rules, Violation};
pub use property::Property;

pub(crate) use alphabet::Letter;
pub(crate) use observer::{Observer, Phases, Reading};
pub(crate) use parser::formula_over;
pub(crate) use property::Clause;
pub(crate) use tableau::{Buchi, TooComplex};

#[cfg(test)]
mod tests;
