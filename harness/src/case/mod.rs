//! The scenarios that proptest, quickcheck and fuzzers generate.

mod bytes;
mod fit;
mod random;
#[cfg(feature = "proptest")]
mod strategy;

#[cfg(feature = "proptest")]
pub use strategy::cases;

use crate::Error;
use crate::sources::walk::Dice;
use arbcheck_oracles::{Input, Topology};
use arbcheck_reports::Scenario;
use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, OnceLock};

/// A topology and its inputs, made without knowing the spec. A check fits it to its own spec and
/// sizes before it plays it, so every case suits every check.
///
/// With the features of the same names it is `Arbitrary` for `proptest`, `quickcheck` and `arbitrary`.
///
/// ```
/// use arbcheck::Case;
///
/// let case: Case = "priorities 1,2; resources 1; request 0 0; request 1 0".parse()?;
/// assert_eq!(Case::from_bytes(&case.to_bytes()), case);
/// # Ok::<(), arbcheck::Error>(())
/// ```
#[derive(Clone)]
pub struct Case {
    scenario: Scenario,
    /// What the minimiser made of it, once it has failed. Clones share it, which is how the
    /// generator's copy hears of it.
    minimal: Arc<OnceLock<Scenario>>,
}

impl Case {
    /// The case that these bytes stand for. Any bytes will do, and similar bytes give similar cases.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        bytes::decode(bytes).into()
    }

    /// Bytes that stand for exactly this case, to seed a fuzzer with.
    pub fn to_bytes(&self) -> Vec<u8> {
        bytes::encode(&self.scenario)
    }

    /// A random case, from up to `size` bytes.
    pub fn random(seed: u64, size: usize) -> Self {
        Self::from_bytes(&random::draw(&mut Dice::new(seed, 0), size))
    }

    /// A custom mutator for libFuzzer, which knows that the bytes are a case. It changes the first
    /// `size` of them, and returns how many there are then. `usual` is the fuzzer's own mutator.
    ///
    /// ```text
    /// fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    ///     Case::mutate(bytes, size, most, seed, fuzzer_mutate)
    /// });
    /// ```
    pub fn mutate(
        bytes: &mut [u8],
        size: usize,
        most: usize,
        seed: u32,
        usual: impl FnOnce(&mut [u8], usize, usize) -> usize,
    ) -> usize {
        random::mutate(&mut Dice::new(seed.into(), 0), &mut bytes[..most.max(size)], size, usual).min(most)
    }

    /// The processes and resources.
    pub fn topology(&self) -> &Topology {
        &self.scenario.topology
    }

    /// The inputs, in order.
    pub fn inputs(&self) -> &[Input] {
        &self.scenario.inputs
    }

    pub(crate) fn shrinks_to(&self, minimal: Scenario) {
        self.minimal.get_or_init(|| minimal);
    }

    /// Simpler cases, the boldest first. After a check has failed this one, the first is the
    /// minimal trace, which has none itself.
    pub fn shrink(&self) -> impl Iterator<Item = Self> + use<> {
        let is_minimal = self.minimal.get() == Some(&self.scenario);
        let minimal = self
            .minimal
            .get()
            .map(|minimal| Self { scenario: minimal.clone(), minimal: Arc::new(minimal.clone().into()) });
        let simpler = minimal.into_iter().chain(simplifications(self.scenario.clone()).map(Self::from));
        (!is_minimal).then_some(simpler).into_iter().flatten()
    }
}

/// For a property of the user's own, of which the minimiser knows nothing: the scenario without
/// ever smaller parts, then without its unused numbers.
fn simplifications(scenario: Scenario) -> impl Iterator<Item = Scenario> {
    let length = scenario.inputs.len();
    let sizes = std::iter::successors(Some(length), |&size| (size > 1).then(|| size.div_ceil(2)));
    let parts =
        sizes.flat_map(move |size| (0..length).step_by(size.max(1)).map(move |at| at..length.min(at + size)));
    let compact = Some(fit::compact(&scenario)).filter(|compact| *compact != scenario);
    let without = move |part| {
        let mut shorter = scenario.clone();
        shorter.inputs.drain(part);
        shorter
    };
    parts.map(without).chain(compact)
}

impl From<Scenario> for Case {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, minimal: Arc::default() }
    }
}

/// Reads the text of a trace.
impl FromStr for Case {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        crate::corpus::parse("the trace".into(), text).map(|(_, scenario)| scenario.into())
    }
}

/// The trace on one line.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.scenario.to_line())
    }
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Case(\"{self}\")")
    }
}

impl PartialEq for Case {
    fn eq(&self, other: &Self) -> bool {
        self.scenario == other.scenario
    }
}

impl Eq for Case {}

#[cfg(feature = "arbitrary")]
impl<'a> arbitrary::Arbitrary<'a> for Case {
    fn arbitrary(source: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        <&[u8]>::arbitrary(source).map(Self::from_bytes)
    }

    fn arbitrary_take_rest(source: arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self::from_bytes(source.take_rest()))
    }
}

#[cfg(feature = "quickcheck")]
impl quickcheck::Arbitrary for Case {
    fn arbitrary(source: &mut quickcheck::Gen) -> Self {
        Self::random(u64::from_le_bytes(std::array::from_fn(|_| u8::arbitrary(source))), source.size())
    }

    fn shrink(&self) -> Box<dyn Iterator<Item = Self>> {
        Box::new(Self::shrink(self))
    }
}
