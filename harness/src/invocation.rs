//! A check written out again, as a command and as Rust.

use crate::settings::{Replay, Settings};
use arbcheck_adapters::Build;
use arbcheck_reports::Scenario;
use std::fmt::Debug;
use std::path::Path;
use std::time::Duration;

pub(crate) struct Invocation<'a> {
    /// `None` for a Rust type, which only its test can make.
    build: Option<&'a Build>,
    words: Vec<String>,
    calls: Vec<String>,
    /// Whether the command can say all that the calls do.
    has_command: bool,
}

impl<'a> Invocation<'a> {
    /// The subject, how it is called and what it is held to.
    pub fn new(build: Option<&'a Build>, settings: &Settings) -> Self {
        let Settings { spec, property_files, threads, callbacks, timeout, .. } = settings;
        let is_option =
            |flag: &String| ["-I", "-D", "-L", "-l"].iter().any(|option| flag.starts_with(option));
        let has_command =
            build.is_some_and(|build| build.flags.iter().all(is_option)) && spec.properties.is_empty();
        let mut this = Self { build, words: Vec::new(), calls: Vec::new(), has_command };
        if let Some(sanitizers) = build.and_then(|build| build.sanitize.as_ref()) {
            this.add([format!("--sanitize={sanitizers}")], format!("sanitize({sanitizers:?})"));
        }
        this.value("spec", Some(&spec.spec).filter(|&name| name != "index"));
        for (name, value) in &spec.params {
            this.add(["--param".into(), format!("{name}={value}")], format!("param({name:?}, {value:?})"));
        }
        for path in property_files {
            this.add(["--properties".into(), text(path)], format!("properties({path:?})"));
        }
        this.calls.extend(spec.properties.iter().map(|(_, text)| format!("property({text:?})")));
        this.value("clients", settings.clients.as_deref().map(text));
        this.value("threads", *threads);
        this.switch("callbacks", *callbacks);
        this.duration("timeout", *timeout);
        this
    }

    /// Adds what steers the search.
    pub fn searching(mut self, settings: &Settings, seed: Option<u64>) -> Self {
        self.value("processes", settings.processes);
        self.value("resources", settings.resources);
        if let Some(list) = &settings.priorities {
            self.add(
                ["--priorities".into(), Scenario::priorities_text(list)],
                format!("priorities({list:?})"),
            );
        }
        self.value("seed", seed);
        self.value("steps", settings.steps);
        self.duration("time", settings.time);
        self.has_command &= settings.steps.is_none() || settings.time.is_none();
        self.value("extra-states", settings.extra_states);
        self.switch("valid-numbers-only", settings.valid_numbers_only);
        self.value("corpus", settings.corpus.as_deref().map(text));
        self.value("accepted", settings.accepted.as_deref().map(text));
        if let Some(shard) = settings.shard {
            self.add(
                ["--shard".into(), shard.to_string()],
                format!("shard({}, {})", shard.index, shard.count),
            );
        }
        self.calls.extend(settings.fuzz.then(|| "fuzz()".into()));
        self.calls.extend(settings.minimise.then(|| "minimise()".into()));
        self
    }

    /// Adds the traces to play.
    pub fn replaying(mut self, replays: &[Replay]) -> Self {
        for replay in replays {
            match replay {
                Replay::Text(trace) => self.add(["--trace".into(), trace.clone()], replay.call()),
                Replay::File(path) => self.add([text(path)], replay.call()),
            }
        }
        self
    }

    /// The command line, or nothing if only Rust can say it.
    pub fn command(&self, verb: &str) -> String {
        let Some(build) = self.build.filter(|_| self.has_command) else { return String::new() };
        let subject = build.files.iter().map(|file| text(file)).chain(build.flags.iter().cloned());
        shell_words::join(
            ["arbcheck".into(), verb.into()].into_iter().chain(subject).chain(self.words.clone()),
        )
    }

    /// The options alone, for a command that has another kind of subject.
    #[cfg(any(feature = "analysis", feature = "logs"))]
    pub fn into_words(self) -> Vec<String> {
        self.words
    }

    /// An expression for the `Check`.
    pub fn rust(&self) -> String {
        let start = match self.build {
            None => {
                "your_check() // the call that starts your check, such as `arbcheck::arbiter(...)`".into()
            }
            Some(Build { files, flags, .. }) => match (&files[..], &flags[..]) {
                ([file], []) => format!("arbcheck::library({file:?})"),
                (_, []) => format!("arbcheck::sources({files:?}, [\"\"; 0])"),
                _ => format!("arbcheck::sources({files:?}, {flags:?})"),
            },
        };
        self.calls.iter().fold(start, |chain, call| format!("{chain}\n    .{call}"))
    }

    fn add(&mut self, words: impl IntoIterator<Item = String>, call: String) {
        self.words.extend(words);
        self.calls.push(call);
    }

    fn value(&mut self, option: &str, value: Option<impl ToString + Debug>) {
        if let Some(value) = value {
            self.add(
                [format!("--{option}"), value.to_string()],
                format!("{}({value:?})", option.replace('-', "_")),
            );
        }
    }

    fn switch(&mut self, option: &str, on: bool) {
        if on {
            self.add([format!("--{option}")], format!("{}()", option.replace('-', "_")));
        }
    }

    fn duration(&mut self, option: &str, duration: Option<Duration>) {
        if let Some(millis) = duration.map(|duration| duration.as_millis()) {
            let call = format!("{option}(std::time::Duration::from_millis({millis}))");
            self.add([format!("--{option}"), format!("{millis}ms")], call);
        }
    }
}

impl Replay {
    /// The call of the builder that plays it.
    pub fn call(&self) -> String {
        match self {
            Self::Text(text) => format!("replay({text:?})"),
            Self::File(path) => format!("replay_file({path:?})"),
        }
    }
}

fn text(path: &Path) -> String {
    path.display().to_string()
}
