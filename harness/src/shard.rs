//! One machine's part of a search.

use crate::plan::Batch;
use crate::sources::{Run, Source};
use arbcheck_reports::Shard;

/// The shard's runs of the batch. Every shard has some of each batch, so each meets a fault in
/// the short runs first, as a whole search does.
pub(crate) fn share(mut batch: Batch, shard: Shard) -> Batch {
    if let Some(guarantee) = batch.guarantee.as_mut().filter(|_| shard.count > 1) {
        guarantee.sentence.insert_str(0, Shard::PROVISO);
    }
    Batch { source: Box::new(Share(batch.source, shard)), steps: batch.steps / shard.count as u64, ..batch }
}

struct Share(Box<dyn Source>, Shard);

impl Source for Share {
    fn runs(&self) -> usize {
        self.1.share(self.0.runs())
    }

    fn run(&self, index: usize) -> Option<Run<'_>> {
        self.0.run(self.1.place(index))
    }
}
