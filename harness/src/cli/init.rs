//! `arbcheck init`: a shim to start from, for each common shape of C interface.

use super::output::print;
use arbcheck::Error;
use arbcheck_adapters::HEADER;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

const TEST: &str = include_str!("../../templates/conformance.rs");

#[derive(clap::Args)]
pub struct Init {
    /// How the library reports a grant
    shape: Shape,
    /// Where to write; no file is ever overwritten
    #[arg(default_value = ".")]
    dir: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shape {
    /// The request returns "yours" or "busy"
    ReturnValue,
    /// A function of yours is called before the call returns
    Callback,
    /// You ask after each call
    Getter,
    /// A task or an event loop signals it after the call
    LaterEvent,
    /// A thread of the library's own calls you
    OwnThread,
    /// A grant line rises after some cycles of a clock
    BitMask,
}

impl Shape {
    /// The shim, and the spec that libraries of this shape most often follow.
    fn template(self) -> (&'static str, &'static str) {
        match self {
            Self::ReturnValue => (include_str!("../../templates/return-value.c"), "try-lock"),
            Self::Callback => (include_str!("../../templates/callback.c"), "fifo"),
            Self::Getter => (include_str!("../../templates/getter.c"), "index"),
            Self::LaterEvent => (include_str!("../../templates/later-event.c"), "fifo"),
            Self::OwnThread => (include_str!("../../templates/own-thread.c"), "fifo"),
            Self::BitMask => (include_str!("../../templates/bit-mask.c"), "round-robin"),
        }
    }
}

impl Init {
    /// Writes the files, or none if one exists.
    pub fn run(self) -> Result<(), Error> {
        let (shim, spec) = self.shape.template();
        let test = TEST.replace("{spec}", spec);
        let files = [("shim.c", shim), ("arbcheck.h", HEADER), ("tests/conformance.rs", &test)]
            .map(|(name, text)| (self.dir.join(name), text));

        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            let path = path.display();
            return Err(Error(format!(
                "`{path}` exists, so nothing was written; move it, or name another folder"
            )));
        }
        let mut message = String::new();
        for (path, text) in &files {
            let shown = path.display();
            create(path, text).map_err(|cause| {
                Error(format!("cannot write `{shown}`: {cause}; name a folder that can be written"))
            })?;
            message += &format!("wrote {shown}\n");
        }
        print(format!(
            "{message}\nReplace the vendor_ names in shim.c with your own. Then, in its folder:\n\n    \
             arbcheck check shim.c vendor.c -Iinclude --spec {spec}\n"
        ))
    }
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
