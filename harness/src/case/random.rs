//! Draws and mutates the bytes of cases, with more aim than uniform chance has.

use super::bytes::{ALIASES, FREE, OTHERS, REPEATS};
use crate::sources::walk::Dice;
use std::cell::RefCell;

/// How many calls are guessed in one run, and how many bytes are played before each.
const GUESSES: usize = 16;
const LEAD_IN: usize = 12;

/// Up to `most` bytes from a few processes and a few other tokens, so that each draw has a mix of
/// its own (swarm testing).
pub(super) fn draw(dice: &mut Dice, most: usize) -> Vec<u8> {
    let mut palette = Vec::new();
    for _ in 0..dice.pick(&[2, 3, 4, 5, 8]) {
        let among = dice.pick(&[4, 8, FREE]);
        let process = dice.below(among.into()) as u8;
        palette.extend([process, process | FREE].repeat(2));
    }
    for _ in 0..dice.below(palette.len() / 2) {
        palette.push(OTHERS + dice.below(256 - usize::from(OTHERS)) as u8);
    }
    (0..dice.below(most + 1)).map(|_| dice.pick(&palette)).collect()
}

/// Changes the first `size` bytes of the buffer, and returns the new size.
pub(super) fn mutate(
    dice: &mut Dice,
    buffer: &mut [u8],
    size: usize,
    usual: impl FnOnce(&mut [u8], usize, usize) -> usize,
) -> usize {
    thread_local!(static LAST: RefCell<[Vec<u8>; 2]> = RefCell::default());
    LAST.with_borrow_mut(|[original, variation]| {
        // libFuzzer mutates what came of a mutation, several times over. After changes as bold as
        // these little would be left of the input that it chose, so each starts from that.
        if buffer[..size] != **variation {
            buffer[..size].clone_into(original);
        }
        let own = vary(dice, original);
        let bytes = own.as_ref().unwrap_or(original);
        let mut size = bytes.len().min(buffer.len());
        buffer[..size].copy_from_slice(&bytes[..size]);
        if own.is_none() || size == 0 {
            // With a custom mutator, libFuzzer no longer keeps its inputs short by itself.
            let most = buffer.len().min(size + 16);
            size = usual(buffer, size, most);
        }
        buffer[..size].clone_into(variation);
        size
    })
}

/// A variation that a fuzzer would seldom make by itself, or `None` to leave it to the fuzzer.
fn vary(dice: &mut Dice, bytes: &[u8]) -> Option<Vec<u8>> {
    let anywhere = dice.below(bytes.len() + 1);
    let start = &bytes[..dice.pick(&[anywhere, bytes.len()])];
    Some(match (dice.below(7), start) {
        (0, _) => return None,
        (1, _) | (_, []) => draw(dice, 128),
        // A part, so that the fuzzer comes to keep only what matters.
        (2, _) => start[dice.below(start.len())..].into(),
        (3, _) => [start, &same_cast(dice, start)].concat(),
        (4, _) => [start, &[dice.below(ALIASES.into()) as u8]].concat(),
        (_, &[.., last]) => {
            let lead_in = start[start.len().saturating_sub(LEAD_IN)..].iter().filter(|&&byte| byte < REPEATS);
            let guess = |_| lead_in.clone().copied().chain([next_call(dice, last)]);
            (0..GUESSES).flat_map(guess).collect()
        }
    })
}

/// More of these bytes, with requests and frees swapped at random.
fn same_cast(dice: &mut Dice, bytes: &[u8]) -> Vec<u8> {
    let count = 1 + dice.below(16);
    let again = |_| match dice.pick(bytes) {
        call @ ..ALIASES => call ^ dice.pick(&[0, FREE]),
        other => other,
    };
    (0..count).map(again).collect()
}

/// A call by anyone, most often of the last one's kind.
fn next_call(dice: &mut Dice, last: u8) -> u8 {
    dice.below(FREE.into()) as u8 | (last ^ dice.pick(&[0, 0, 0, FREE])) & FREE
}

#[test]
fn a_mutation_stays_within_its_buffer() {
    let (mut dice, mut buffer, mut size) = (Dice::new(0, 0), [0; 40], 0);
    let mut seen = std::collections::BTreeSet::new();
    for round in 0..500 {
        // Now and then the fuzzer chooses another input.
        buffer[0] ^= u8::from(round % 5 == 0);
        size = mutate(&mut dice, &mut buffer, size, |_, _, most| most);
        seen.insert(buffer[..size].to_vec());
    }
    assert!(seen.len() > 250 && !seen.contains(&Vec::new()), "{}", seen.len());
}
