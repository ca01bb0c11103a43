//! What a log calls its columns and its events.

use super::spellings::Spellings;
use arbcheck_oracles::{InputKind, ReplyKind};
use std::convert::Infallible;
use unicode_normalization::UnicodeNormalization;

/// The columns that have a meaning. All but the time are required.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Column {
    Event,
    Process,
    Resource,
    Time,
}

impl Column {
    pub const REQUIRED: [Self; 3] = [Self::Event, Self::Process, Self::Resource];
    pub const ALL: [Self; 4] = [Self::Event, Self::Process, Self::Resource, Self::Time];

    fn word(self) -> &'static str {
        ["event", "process", "resource", "time"][self as usize]
    }
}

/// What a word in the event column stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    Input(InputKind),
    Reply(ReplyKind),
    Ignore,
    /// A word with no meaning, where all such are ignored.
    Unknown,
}

impl Meaning {
    /// Whether its line names a process and a resource.
    pub fn is_addressed(self) -> bool {
        matches!(self, Self::Input(InputKind::Request | InputKind::Free) | Self::Reply(_))
    }
}

/// As the word to ignore, it stands for every word that has no other meaning.
const ALL_OTHERS: &str = "*";
const INPUTS: [InputKind; 4] = [InputKind::Request, InputKind::Free, InputKind::Tick, InputKind::Settle];

fn own_words() -> impl Iterator<Item = (&'static str, Meaning)> {
    let replies = ReplyKind::ALL.into_iter().filter_map(|kind| Some((kind.word()?, Meaning::Reply(kind))));
    INPUTS.into_iter().map(|kind| (kind.word(), Meaning::Input(kind))).chain(replies)
}

/// The user's names, as they were given: each after the name that arbcheck has for it.
#[derive(Clone, Debug, Default)]
pub(super) struct Mapping {
    pub columns: Vec<(String, String)>,
    pub events: Vec<(String, String)>,
    /// The names of the columns of a log that has no header.
    pub header: Vec<String>,
    /// Names that differ only in case are two.
    pub case_matters: bool,
}

pub(super) struct Dialect {
    /// By [`Column`].
    columns: [String; 4],
    /// Folded. The user's words come first, so that they can take over one of ours.
    words: Vec<(String, Meaning)>,
    pub header: Vec<String>,
}

impl Dialect {
    pub fn new(Mapping { columns: renamed, events, header, .. }: &Mapping) -> Result<Self, String> {
        let mut columns = Column::ALL.map(|column| column.word().to_owned());
        for (ours, theirs) in renamed {
            let all = Column::ALL.map(|column| (column.word(), column));
            columns[choose(ours, theirs, "column", all)? as usize] = theirs.trim().into();
        }
        let mut words = Vec::<(String, _)>::new();
        for (ours, theirs) in events {
            let meaning = choose(ours, theirs, "event", own_words().chain([("ignore", Meaning::Ignore)]))?;
            if words.iter().any(|(word, other)| *word == fold(theirs) && *other != meaning) {
                return Err(format!("the event `{theirs}` is given two meanings: remove one"));
            }
            words.push((fold(theirs), meaning));
        }
        words.extend(own_words().map(|(word, meaning)| (word.into(), meaning)));
        let dialect = Self { columns, words, header: header.clone() };
        let folded = dialect.columns.each_ref().map(|name| fold(name));
        match Column::ALL.into_iter().find(|&it| folded[..it as usize].contains(&folded[it as usize])) {
            Some(twice) => {
                Err(format!("the column `{}` is given two meanings: remove one", dialect.name(twice)))
            }
            None => Ok(dialect),
        }
    }

    /// What the log calls the column.
    pub fn name(&self, column: Column) -> &str {
        &self.columns[column as usize]
    }

    pub fn column(&self, name: &str) -> Option<Column> {
        let is_it = |own: &str| match name.is_ascii() {
            true => own.eq_ignore_ascii_case(name.trim_ascii()),
            false => fold(own) == fold(name),
        };
        let exact = self.columns.iter().position(|own| own == name);
        exact.or_else(|| self.columns.iter().position(|own| is_it(own))).map(|at| Column::ALL[at])
    }

    /// Whether a column lies in the nested JSON object with this path.
    pub fn looks_into(&self, path: &str) -> bool {
        self.columns.iter().any(|name| name.get(..path.len()).is_some_and(|it| it.eq_ignore_ascii_case(path)))
    }

    pub fn meaning(&self, event: &[u8]) -> Option<Meaning> {
        let folded = fold(&String::from_utf8_lossy(event));
        let find =
            |wanted: &str| self.words.iter().find(|(word, _)| word == wanted).map(|&(_, meaning)| meaning);
        let others = || (find(ALL_OTHERS) == Some(Meaning::Ignore)).then_some(Meaning::Unknown);
        find(&folded).or_else(others)
    }

    /// What to do about a word that has no meaning.
    #[cold]
    pub fn unknown(&self, event: &[u8]) -> String {
        let event = &*String::from_utf8_lossy(event);
        let words: Vec<_> = own_words().map(|(word, _)| word).collect();
        match event {
            "" => format!(
                "this line has no `{}`: name the column or key that has it, as in `--column event=action` or \
                 `--column event=fields.action`, or skip such lines with `--event ignore=`",
                self.name(Column::Event)
            ),
            _ => format!(
                "`{event:.40}` is not an event: use one of {}, map it, as in `--event grant={}`, or skip all unknown \
                 events with `--event 'ignore={ALL_OTHERS}'`",
                words.join(", "),
                shell_words::quote(&format!("{event:.40}"))
            ),
        }
    }
}

/// What the words of a log mean, each worked out once.
pub(super) struct Meanings<'a> {
    dialect: &'a Dialect,
    known: Spellings<Option<Meaning>>,
}

impl<'a> Meanings<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, known: Spellings::new(None) }
    }

    #[inline(always)]
    pub fn get(&mut self, word: &[u8], tidy: fn(&[u8]) -> &[u8]) -> Option<Meaning> {
        let Ok(meaning) = self.known.get(word, |word| Ok::<_, Infallible>(self.dialect.meaning(tidy(word))));
        meaning
    }
}

/// The same for all spellings of a word, in any case, with composed or combining accents, and at any width.
pub(super) fn fold(word: &str) -> String {
    word.trim().nfkc().collect::<String>().to_lowercase()
}

fn choose<T>(
    ours: &str,
    theirs: &str,
    noun: &str,
    all: impl IntoIterator<Item = (&'static str, T)>,
) -> Result<T, String> {
    let (words, mut values): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let at = words.iter().position(|word| word.eq_ignore_ascii_case(ours.trim()));
    at.map(|at| values.swap_remove(at)).ok_or_else(|| {
        format!(
            "`{ours}` is no {noun} of arbcheck's: put one of {} first and the log's name second, as in `{}={}`",
            words.join(", "),
            words[0],
            if words.contains(&theirs) { ours } else { theirs },
        )
    })
}
