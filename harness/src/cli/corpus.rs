//! `arbcheck corpus`: scenarios to start from, as text or as a fuzzer's seeds.

use super::options::Params;
use super::output::print;
use super::scenarios::{named, seeds};
use crate::Error;
use crate::settings::{Settings, SpecChoice};
use arbcheck_reports::{counted, write_atomically};
use std::fs;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Corpus {
    /// Where to write; a file that is there already stays as it is
    dir: PathBuf,
    /// The protocol: a built-in spec (see `arbcheck specs`) or a spec file
    #[arg(long, value_name = "NAME|FILE", default_value = "index")]
    spec: String,
    #[command(flatten)]
    params: Params,
    /// Write bytes for a fuzzer, and add the complete suite
    #[arg(long)]
    seeds: bool,
    /// Also convert the traces in this folder
    #[arg(long, value_name = "DIR", requires = "seeds")]
    from: Option<PathBuf>,
}

impl Corpus {
    pub fn run(self) -> Result<(), Error> {
        let spec = SpecChoice { spec: self.spec, params: self.params.values, properties: Vec::new() };
        let settings = Settings { spec, corpus: self.from, ..Settings::default() };
        let files: Vec<(String, Vec<u8>)> = match self.seeds {
            true => seeds(&settings)?.into_iter().map(|(name, case)| (name, case.to_bytes())).collect(),
            false => named(&settings)?.into_iter().map(|(name, text)| (name, text.into())).collect(),
        };
        let (folder, mut written) = (self.dir.display(), 0);
        let unwritable = |cause| Error(format!("cannot write in {folder}: {cause}; name another folder"));
        fs::create_dir_all(&self.dir).map_err(unwritable)?;
        for (name, bytes) in files.iter().filter(|(name, _)| !self.dir.join(name).exists()) {
            write_atomically(self.dir.join(name), bytes).map_err(unwritable)?;
            written += 1;
        }
        print(format!("wrote {} in {folder}\n", counted(written, "file")))
    }
}
