//! The report as JSON, from which every other form can be rendered.

use crate::{Report, printable};
use serde::Deserialize;
use std::fmt;

/// Why a text is not a report that this version can read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadError {
    /// It has this format, which is newer than [`Report::FORMAT`].
    Newer(u64),
    /// It is not a report, for this reason.
    Malformed(String),
}

impl Report {
    /// The version of the JSON format that is written, and the newest that is read.
    #[doc(hidden)]
    pub const FORMAT: u32 = 1;

    /// The JSON Schema of what [`to_json`](Self::to_json) writes.
    #[cfg(test)]
    const SCHEMA: &str = include_str!("../report.schema.json");

    /// The report as indented JSON, with a final newline.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key in a report is a string") + "\n"
    }

    /// Reads what [`to_json`](Self::to_json) wrote. Fields that it does not know are skipped.
    pub fn from_json(text: &str) -> Result<Self, ReadError> {
        #[derive(Deserialize)]
        #[serde(expecting = "an object")]
        struct Envelope {
            format: u64,
        }

        let malformed = |error: serde_json::Error| ReadError::Malformed(printable(&error.to_string()));
        // The version comes first, since a newer report may not parse at all.
        let Envelope { format } = serde_json::from_str(text).map_err(malformed)?;
        if format > Self::FORMAT.into() {
            return Err(ReadError::Newer(format));
        }
        serde_json::from_str(text).map_err(malformed)
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Newer(format) => write!(
                f,
                "this report has format {format}, and arbcheck {} reads up to format {}: upgrade arbcheck",
                env!("CARGO_PKG_VERSION"),
                Report::FORMAT
            ),
            Self::Malformed(cause) => {
                write!(f, "this is not the report of a check ({cause}): give a file that `--json` wrote")
            }
        }
    }
}

impl std::error::Error for ReadError {}

/// The schema is derived in tests only, and compared with the published file.
#[cfg(test)]
pub(crate) mod schema {
    use crate::Report;
    use arbcheck_oracles::InputKind;
    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};

    /// How many processes and resources there are, and the priority of each process.
    #[derive(JsonSchema)]
    #[expect(dead_code, reason = "it only describes the type of the same name")]
    pub struct Topology {
        /// One for each process. The larger outranks the smaller.
        priorities: Vec<u32>,
        /// The number of resources.
        resources: usize,
    }

    pub fn input_kind(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "enum": InputKind::ALL.map(InputKind::word) })
    }

    #[test]
    fn the_published_schema_is_current() {
        let derived = serde_json::to_string_pretty(&schema_for!(Report)).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMA").is_some() {
            std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/report.schema.json"), derived).unwrap();
        } else {
            assert!(derived == Report::SCHEMA, "run `UPDATE_SCHEMA=1 cargo test -p arbcheck-reports --lib`");
        }
    }
}
