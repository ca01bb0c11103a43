//! Where in its log an event is, with the columns that are only carried along.

use arbcheck_reports::LogLine;
use smallvec::SmallVec;

/// No UTF-8 text has this byte.
const END: u8 = 0xff;

#[derive(Clone, Copy)]
pub(super) struct Mark<'a> {
    pub line: u64,
    /// The time, then the name and the value of each other column, each after an `END`.
    /// Few lines reach a report, so they are not taken apart before.
    pub columns: &'a [u8],
}

/// Some marks that outlive the reading of their lines.
#[derive(Clone, Default)]
pub(super) struct Marks {
    /// The line of each, and where its columns end.
    ends: SmallVec<[(u64, usize); 2]>,
    columns: Vec<u8>,
}

/// Adds a column to those of a mark, which start with its time.
#[inline]
pub(super) fn carry(columns: &mut Vec<u8>, name: &str, value: &[u8]) {
    if !value.is_empty() {
        for part in [name.as_bytes(), value] {
            columns.push(END);
            columns.extend_from_slice(part);
        }
    }
}

impl Marks {
    #[inline(always)]
    pub fn push(&mut self, Mark { line, columns }: Mark) {
        if !columns.is_empty() {
            self.columns.extend_from_slice(columns);
        }
        self.ends.push((line, self.columns.len()));
    }

    /// Keeps this mark alone.
    #[inline(always)]
    pub fn restart(&mut self, Mark { line, columns }: Mark) {
        self.columns.clear();
        if !columns.is_empty() {
            self.columns.extend_from_slice(columns);
        }
        self.ends = SmallVec::from_buf_and_len([(line, columns.len()), (0, 0)], 1);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> Mark<'_> {
        let (start, (line, end)) = (at.checked_sub(1).map_or(0, |before| self.ends[before].1), self.ends[at]);
        Mark { line, columns: &self.columns[start..end] }
    }

    pub fn iter(&self) -> impl Iterator<Item = Mark<'_>> {
        (0..self.len()).map(|at| self.get(at))
    }
}

impl<'a> Mark<'a> {
    fn parts(self) -> impl Iterator<Item = &'a str> {
        self.columns.split(|&byte| byte == END).map(|part| str::from_utf8(part).unwrap_or_default())
    }

    /// The time as it was written.
    #[inline]
    pub fn time(self) -> Option<&'a str> {
        if self.columns.is_empty() { None } else { self.parts().next().filter(|time| !time.is_empty()) }
    }

    pub fn to_log_line(self) -> LogLine {
        let parts: Vec<_> = self.parts().skip(1).collect();
        let columns = parts.chunks_exact(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
        LogLine { line: self.line, time: self.time().map(String::from), columns }
    }
}
