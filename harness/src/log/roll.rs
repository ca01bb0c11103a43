//! Gives the names and sparse numbers of a log dense numbers.

use super::dialect::fold;
use arbcheck_oracles::Topology;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

const LONGEST_NAME: usize = 256;
/// Below this, process numbers are kept as they are, and the gaps between them are idle processes.
const DENSE_PROCESSES: usize = 256;

/// The processes or the resources of a log.
pub(super) struct Roll {
    noun: &'static str,
    /// How many it takes; `None` if it takes no newcomers.
    capacity: Option<usize>,
    /// A number below this stands for itself, unless a name has taken it.
    dense: usize,
    /// By number; `None` for a gap.
    names: Vec<Option<String>>,
    /// No number below this is free.
    first_gap: usize,
    /// By name, which is folded unless case matters.
    numbers: FxHashMap<String, i32>,
    case_matters: bool,
    /// The first two names that were taken for one, since they differ only in case or width.
    merged: Option<[String; 2]>,
    /// Whether any number stands for something other than itself.
    has_aliases: bool,
}

impl Roll {
    pub fn open_to_processes(case_matters: bool) -> Self {
        Self::open("process", Topology::MAX_PROCESSES, DENSE_PROCESSES, case_matters)
    }

    pub fn open_to_resources(case_matters: bool) -> Self {
        Self::open("resource", Topology::MAX_RESOURCES, Topology::MAX_RESOURCES, case_matters)
    }

    fn open(noun: &'static str, capacity: usize, dense: usize, case_matters: bool) -> Self {
        let (names, numbers) = Default::default();
        Self {
            noun,
            capacity: Some(capacity),
            dense,
            names,
            first_gap: 0,
            numbers,
            case_matters,
            merged: None,
            has_aliases: false,
        }
    }

    /// These processes, in this order, and no others.
    pub fn closed<'a>(names: impl Iterator<Item = &'a str>, case_matters: bool) -> Result<Self, String> {
        let mut roll = Self::open("process", Topology::MAX_PROCESSES, 0, case_matters);
        for (index, name) in names.enumerate() {
            if roll.number(name.as_bytes())? as usize != index {
                return Err(format!("process `{name}` is given two priorities: remove one"));
            }
        }
        Ok(Self { capacity: None, ..roll })
    }

    /// The number for a name. A new name gets the lowest that is free.
    pub fn number(&mut self, name: &[u8]) -> Result<i32, String> {
        let name = &canonical(&String::from_utf8_lossy(name));
        let key = self.key(name);
        if let Some(&number) = self.numbers.get(&key) {
            let known = self.name(number as usize);
            if known != *name {
                self.merged.get_or_insert([known, name.into()]);
            }
            return Ok(number);
        }
        self.check_room(name)?;
        let is_free = |number: usize| self.names.get(number).is_none_or(Option::is_none);
        while !is_free(self.first_gap) {
            self.first_gap += 1;
        }
        let own = name.parse().ok();
        let number = own.filter(|&own| own < self.dense && is_free(own)).unwrap_or(self.first_gap);
        self.has_aliases |= own != Some(number);
        self.names.resize(self.names.len().max(number + 1), None);
        self.names[number] = Some(name.into());
        self.numbers.insert(key, number as i32);
        Ok(number as i32)
    }

    fn key(&self, name: &str) -> String {
        if self.case_matters { name.into() } else { fold(name) }
    }

    fn check_room(&self, name: &str) -> Result<(), String> {
        let noun = self.noun;
        Err(match self.capacity {
            _ if name.is_empty() => format!("the {noun} is missing: every event but a tick needs one"),
            _ if name.len() > LONGEST_NAME => {
                format!("the {noun} is longer than {LONGEST_NAME} bytes: shorten it")
            }
            // Names that differ only in such bytes would be taken for one.
            _ if name.contains(char::REPLACEMENT_CHARACTER) => {
                format!(
                    "the {noun} `{name}` is not UTF-8: convert the log, as with `iconv -f latin1 -t utf8`"
                )
            }
            None => format!(
                "process `{name}` has no priority: give one for each process, in order from 0 or by name, \
                 as in `--priorities {name}=1,...`"
            ),
            Some(most) if self.numbers.len() == most => {
                format!("the `{noun}` column has more than {most} different values: split the log")
            }
            Some(_) => return Ok(()),
        })
    }

    /// One more than the highest number.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Whether the numbers say nothing of the order that the arbiter counts in.
    pub fn has_aliases(&self) -> bool {
        self.has_aliases
    }

    /// Says so, if names were taken for one.
    pub fn note(&self) -> Option<String> {
        let ([first, second], noun) = (self.merged.as_ref()?, self.noun);
        Some(format!("{first} and {second} were read as one {noun}. If they are two, add --case-sensitive."))
    }

    /// Whether a longer name starts with this one.
    pub fn extends(&self, start: &[u8]) -> bool {
        let start = String::from_utf8_lossy(start);
        // It may stop inside a character.
        start.ends_with(char::REPLACEMENT_CHARACTER) || {
            let start = self.key(&start);
            self.numbers.keys().any(|name| name.len() > start.len() && name.starts_with(&start))
        }
    }

    pub fn name(&self, number: usize) -> String {
        self.names.get(number).cloned().flatten().unwrap_or_else(|| number.to_string())
    }

    /// The names by number, or none if every number stands for itself.
    pub fn names(&self) -> Vec<String> {
        (0..if self.has_aliases { self.len() } else { 0 }).map(|number| self.name(number)).collect()
    }
}

/// Accents are composed. `07`, a spreadsheet's `7.0` and a full-width `７` are all `7`.
fn canonical(name: &str) -> String {
    let narrow: String = name.trim().nfkc().collect();
    match narrow.strip_suffix(".0").unwrap_or(&narrow).parse::<i64>() {
        Ok(number) => number.to_string(),
        Err(_) => name.trim().nfc().collect(),
    }
}
