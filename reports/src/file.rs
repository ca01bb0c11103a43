//! Output files that are never seen half written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces the file at `path` in one step, so a reader sees either the old or the new content.
///
/// A link, a pipe or a device such as `/dev/stdout` is written through, not replaced.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    if fs::symlink_metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    // Unlike a plain temporary file, this one gets the usual permissions.
    let mut draft = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(path), |draft| fs::File::create_new(draft))?;
    draft.write_all(bytes.as_ref())?;
    draft.persist(path)?;
    Ok(())
}
