mod builtins;
mod language;
mod naive;

use super::Property;

fn property(text: &str) -> Property {
    Property::parse_all("test.ltl", text).unwrap().remove(0)
}
