//! The lines of the printed table.

#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

pub fn heading(text: &str) {
    println!("\n{text}");
}

/// Prints a rate in steps a second, and passes it on.
pub fn speed(name: &str, rate: f64) -> f64 {
    println!("  {name:<44}{:>8.2} M steps/s {:>9.1} ns", rate / 1e6, 1e9 / rate);
    rate
}

pub fn figure(name: &str, value: f64, unit: &str, goal: Goal) {
    let (relation, bound, met) = match goal {
        Goal::AtLeast(bound) => ("at least", bound, value >= bound),
        Goal::AtMost(bound) => ("at most", bound, value <= bound),
    };
    let verdict = if met { "met" } else { "MISSED" };
    println!("  {name:<44}{value:>8.2} {unit:<4}{relation:<9}{bound:>5.2}  {verdict}");
}
