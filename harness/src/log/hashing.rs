//! The SHA-256 of a log, taken as it is read.

use arbcheck_reports::SourceFile;
use sha2::{Digest, Sha256};
use std::io::{self, Read};

pub(super) struct Hashing<R>(R, Sha256);

impl<R> Hashing<R> {
    pub fn new(source: R) -> Self {
        Self(source, Sha256::new())
    }

    pub fn finish(self, name: String) -> SourceFile {
        SourceFile { name, sha256: format!("{:x}", self.1.finalize()), text: None }
    }
}

impl<R: Read> Read for Hashing<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&length| self.1.update(&buffer[..length]))
    }
}
