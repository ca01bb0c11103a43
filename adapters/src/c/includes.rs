//! Reads which files a source has included, from the make rule that `-MMD` writes.

use super::build::as_operand;
use std::path::{Path, PathBuf};

/// Those outside the scratch folder. Those below the current folder are named from there.
pub(super) fn read(rule: &Path, scratch: &Path) -> Vec<PathBuf> {
    let (rule, here) = (std::fs::read(rule).unwrap_or_default(), as_operand("."));
    // The object and the source come first.
    let files = words(&String::from_utf8_lossy(&rule)).into_iter().skip(2).map(as_operand);
    let files = files.filter(|file| !file.starts_with(as_operand(scratch)));
    files.map(|file| file.strip_prefix(&here).unwrap_or(&file).into()).collect()
}

fn words(rule: &str) -> Vec<String> {
    // No path has a NUL, so one can stand for an escaped space.
    let rule = rule.replace("\\\n", " ").replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
    rule.split_ascii_whitespace().map(|word| word.replace('\0', " ")).collect()
}
