//! Properties in linear temporal logic, and the monitors that check them on observed events.
//!
//! A formula is parsed (`parser`), expanded into a Büchi automaton (`tableau`) and determinised into a
//! table (`automaton`). [`Monitors`] keeps one state of that table for each instance (`grid`), but only
//! for the processes that matter at present (`roster`).

mod alphabet;
mod automaton;
mod facts;
mod formula;
mod grid;
mod guard;
mod monitors;
mod parser;
mod property;
mod roster;
mod tableau;

pub use facts::{Position, Standing};
pub use guard::Symmetry;
pub use monitors::{Monitors, Rules, Violation};
pub use property::Property;

#[cfg(test)]
mod tests;
