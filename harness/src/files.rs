//! Reads the files that a user names.

use crate::Error;
use std::io::Read;
use std::path::Path;

/// The largest spec, property file or trace that is read.
const LARGEST_FILE: u64 = 64 << 20;

pub(crate) fn read_text(path: &Path, what: &str) -> Result<String, Error> {
    read_bytes(path, what).map(|bytes| decode(&bytes))
}

/// UTF-8, or what its byte order mark says, with any line ends.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

pub(crate) fn read_bytes(path: &Path, what: &str) -> Result<Vec<u8>, Error> {
    let fail =
        |why: &dyn std::fmt::Display| Error(format!("cannot read the {what} {}: {why}", path.display()));
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| fail(&format_args!("{error}; check the path")))? as u64 > LARGEST_FILE {
        return Err(fail(&"it is larger than 64 MB; check that it is the right file"));
    }
    Ok(bytes)
}
