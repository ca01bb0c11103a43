//! Gives the names and sparse numbers of a log dense numbers.

use arbcheck_oracles::Topology;
use std::borrow::Cow;
use std::collections::HashMap;

const LONGEST_NAME: usize = 256;

/// The processes or the resources of a log.
pub(super) struct Roll {
    noun: &'static str,
    /// How many it takes; `None` if it takes no newcomers.
    capacity: Option<usize>,
    names: Vec<String>,
    numbers: HashMap<String, i32>,
}

impl Roll {
    pub fn open_to_processes() -> Self {
        Self::open("process", Topology::MAX_PROCESSES)
    }

    pub fn open_to_resources() -> Self {
        Self::open("resource", Topology::MAX_RESOURCES)
    }

    fn open(noun: &'static str, capacity: usize) -> Self {
        Self { noun, capacity: Some(capacity), names: Vec::new(), numbers: HashMap::new() }
    }

    /// These processes, in this order, and no others.
    pub fn closed(names: &[String]) -> Result<Self, String> {
        let mut roll = Self::open_to_processes();
        for (index, name) in names.iter().enumerate() {
            if roll.number(name)? as usize != index {
                return Err(format!("process `{name}` is given two priorities: remove one"));
            }
        }
        Ok(Self { capacity: None, ..roll })
    }

    /// The number for a name. A new name gets the next one.
    pub fn number(&mut self, name: &str) -> Result<i32, String> {
        let (name, noun) = (canonical(name), self.noun);
        if let Some(&number) = self.numbers.get(&*name) {
            return Ok(number);
        }
        match self.capacity {
            _ if name.is_empty() => Err(format!("the {noun} is missing: every event but a tick needs one")),
            _ if name.len() > LONGEST_NAME => {
                Err(format!("the {noun} is longer than {LONGEST_NAME} bytes: shorten it"))
            }
            None => Err(format!(
                "process `{name}` has no priority: give one for each process, in order from 0 or by name, as in `--priorities {name}=1,...`"
            )),
            Some(most) if self.names.len() == most => {
                Err(format!("the `{noun}` column has more than {most} different values: split the log"))
            }
            Some(_) => {
                let number = self.names.len() as i32;
                self.names.push(name.to_string());
                self.numbers.insert(name.into_owned(), number);
                Ok(number)
            }
        }
    }

    /// The names, by number.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The log's own numbers, if they are all below the limit and so could be used as they are.
    pub fn own_numbers(&self, limit: usize) -> Option<Vec<usize>> {
        self.names.iter().map(|name| name.parse().ok().filter(|&number| number < limit)).collect()
    }
}

/// `07` and a spreadsheet's `7.0` are both `7`.
fn canonical(name: &str) -> Cow<'_, str> {
    match name.strip_suffix(".0").unwrap_or(name).parse::<i64>() {
        Ok(number) => number.to_string().into(),
        Err(_) => name.into(),
    }
}
