//! Finds the header of a CSV log, and with it the separator and the columns.

use super::Tidy;
use super::row::Row;
use crate::log::dialect::{Column, Dialect, Meaning};

const SEPARATORS: [u8; 5] = *b",;\t| ";

pub(super) struct Layout {
    pub separator: u8,
    pub names: Vec<String>,
    /// By [`Column`]. A column that is absent lies past the end of every row.
    pub places: [usize; 4],
    pub others: Vec<usize>,
    pub tidy: Tidy,
}

impl Layout {
    /// The layout, if this line is the header, or else the first row under a header that was given.
    pub fn find(line: &str, dialect: &Dialect) -> Option<Result<Self, String>> {
        SEPARATORS.into_iter().find_map(|separator| {
            let fields = Row::split(line.trim_end().as_bytes(), separator);
            if !dialect.header.is_empty() {
                let fits = fields.len() >= dialect.header.len() && !line.starts_with('#');
                return fits.then(|| Self::new(separator, dialect.header.clone(), unlabelled, dialect));
            }
            Self::of_header(fields.iter().map(Vec::as_slice), separator, dialect)
        })
    }

    /// The layout, if these are the fields of a header.
    pub fn of_header<'f>(
        fields: impl Iterator<Item = &'f [u8]> + Clone,
        separator: u8,
        dialect: &Dialect,
    ) -> Option<Result<Self, String>> {
        let names = fields.map(|name| String::from_utf8_lossy(bare(name)));
        let has = |column| names.clone().any(|name| dialect.column(&name) == Some(column));
        let is_header = Column::REQUIRED.into_iter().all(has);
        is_header.then(|| Self::new(separator, names.map(String::from).collect(), bare, dialect))
    }

    /// Whether the line has these columns, and a word for an event in its place.
    pub fn reads_as_event(&self, line: &str, dialect: &Dialect) -> bool {
        let fields = Row::split(line.trim_end().as_bytes(), self.separator);
        let meaning = || dialect.meaning((self.tidy)(&fields[self.places[Column::Event as usize]]));
        fields.len() == self.names.len()
            && !line.starts_with('#')
            && meaning().is_some_and(Meaning::is_addressed)
    }

    fn new(separator: u8, names: Vec<String>, tidy: Tidy, dialect: &Dialect) -> Result<Self, String> {
        let (mut places, mut others) = ([usize::MAX; 4], Vec::new());
        for (place, name) in names.iter().enumerate() {
            match dialect.column(name) {
                Some(column) if places[column as usize] == usize::MAX => places[column as usize] = place,
                Some(column) => {
                    return Err(format!("two columns are named `{}`: rename one", dialect.name(column)));
                }
                None => others.push(place),
            }
        }
        match Column::REQUIRED.into_iter().find(|&column| places[column as usize] == usize::MAX) {
            Some(column) => Err(format!("the header has no column `{}`: add it", dialect.name(column))),
            None => Ok(Self { separator, names, places, others, tidy }),
        }
    }
}

/// The field without the spaces around it, and without the quotes that a space has hidden from the reader.
fn bare(field: &[u8]) -> &[u8] {
    match field.trim_ascii() {
        [b'"', quoted @ .., b'"'] => quoted,
        field => field,
    }
}

/// The `7` of `arg0 = 7`. With no header, the fields may carry their own labels.
fn unlabelled(field: &[u8]) -> &[u8] {
    let field = bare(field);
    field.iter().position(|&byte| byte == b'=').map_or(field, |at| field[at + 1..].trim_ascii())
}
