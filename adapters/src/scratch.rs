//! A temporary folder that is removed however this process ends.

use std::io;
use std::path::Path;
use std::process::Child;
use tempfile::TempDir;

/// A process that is killed, or that exits in mid-call as a fuzzer does, drops nothing. So a shell
/// waits for this one's end, and removes the folder then.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _sweeper: Option<Sweeper>,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("arbcheck-").tempdir()?;
        Ok(Self { _sweeper: Sweeper::start(folder.path()), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

#[derive(Debug)]
struct Sweeper(Child);

impl Sweeper {
    #[cfg(unix)]
    fn start(folder: &Path) -> Option<Self> {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"trap '' HUP INT TERM; read -r _; exec rm -rf -- "$0""#]).arg(folder);
        // In a group of its own, it outlives whoever kills ours.
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        shell.spawn().ok().map(Self)
    }

    #[cfg(not(unix))]
    fn start(_: &Path) -> Option<Self> {
        None
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
