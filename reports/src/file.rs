//! Output files that are never seen half written.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Replaces the file at `path` in one step, so a reader sees either the old or the new content.
///
/// A link, a pipe or a device such as `/dev/stdout` is written through, not replaced.
pub fn write_atomically(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    let path = path.as_ref();
    let Some(mut draft) = draft(path)? else { return fs::write(path, bytes) };
    draft.write_all(bytes.as_ref())?;
    draft.persist(path)?;
    Ok(())
}

/// Finds out now whether [`write_atomically`] can work later, and leaves nothing behind.
pub fn check_writable(path: impl AsRef<Path>) -> io::Result<()> {
    draft(path.as_ref()).map(drop)
}

/// A new file beside `path`, or `None` if `path` must not be replaced.
fn draft(path: &Path) -> io::Result<Option<NamedTempFile>> {
    if path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(ErrorKind::IsADirectory.into());
    }
    match fs::symlink_metadata(path) {
        Ok(existing) if !existing.is_file() => return Ok(None),
        Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    // Unlike a plain temporary file, this one gets the usual permissions.
    tempfile::Builder::new().make_in(path.parent().unwrap_or(path), |draft| File::create_new(draft)).map(Some)
}
