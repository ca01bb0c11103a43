//! Cases from each generator, played until they add up to so many inputs.

use arbcheck::{Case, Check, Error};
use proptest::strategy::{Strategy, ValueTree};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

/// On one rig.
pub fn play(check: Check, inputs: u64, cases: impl FnMut() -> Case) -> Result<u64, Error> {
    let rig = check.rig()?;
    Ok(until(inputs, cases, |case| rig.assert_passes(case)))
}

/// With a new check for each case.
pub fn play_each_alone<'a>(check: impl Fn() -> Check<'a>, inputs: u64, cases: impl FnMut() -> Case) -> u64 {
    until(inputs, cases, |case| check().assert_passes(case))
}

fn until(inputs: u64, mut cases: impl FnMut() -> Case, play: impl Fn(&Case)) -> u64 {
    let mut played = 0;
    while played < inputs {
        let case = cases();
        play(&case);
        played += case.inputs().len() as u64;
    }
    played
}

pub fn proptest() -> impl FnMut() -> Case {
    let (strategy, mut runner) = (arbcheck::cases(), proptest::test_runner::TestRunner::deterministic());
    move || strategy.new_tree(&mut runner).expect("it rejects nothing").current()
}

pub fn quickcheck() -> impl FnMut() -> Case {
    let mut generator = quickcheck::Gen::from_size_and_seed(100, 1);
    move || quickcheck::Arbitrary::arbitrary(&mut generator)
}

pub fn arbitrary() -> impl FnMut() -> Case {
    let (mut random, mut bytes) = (Xoshiro256PlusPlus::seed_from_u64(1), [0; 200]);
    move || {
        random.fill_bytes(&mut bytes);
        let bytes = arbitrary::Unstructured::new(&bytes);
        arbitrary::Arbitrary::arbitrary_take_rest(bytes).expect("any bytes will do")
    }
}
