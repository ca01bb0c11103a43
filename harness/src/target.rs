//! The implementation under test, from its description to a saved report.

use crate::invocation::Invocation;
use crate::progress::{Bulletin, Progress};
use crate::session::Session;
use crate::settings::{Replay, Settings};
use crate::{Error, Report, provenance};
use arbcheck_adapters::{Build, Hosting, Subject, announce};
use arbcheck_reports::SourceFile;

pub(crate) enum Target<'a> {
    Rust(Box<dyn Subject + 'a>),
    C(Build),
}

/// A target that needs no more compiling.
pub(crate) struct Built<'a> {
    pub subject: Box<dyn Subject + 'a>,
    build: Option<Build>,
    /// They may be rebuilt during a long check, so they are hashed before it.
    files: Vec<SourceFile>,
}

/// Who started a check, and so in which language its findings say how to replay them.
#[derive(Clone, Copy)]
pub(crate) enum Caller<'a> {
    Rust,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    Command(&'a dyn Fn(Progress)),
}

impl<'a> Target<'a> {
    pub fn sources(&self) -> Option<&Build> {
        match self {
            Self::Rust(_) => None,
            Self::C(build) => Some(build),
        }
    }

    pub fn build(self) -> Result<Built<'a>, Error> {
        Ok(match self {
            Self::Rust(subject) => Built { subject, build: None, files: Vec::new() },
            Self::C(build) => {
                let library = build.compile()?;
                let files = provenance::build_files(&build, library.included());
                Built { subject: Box::new(library), files, build: Some(build) }
            }
        })
    }
}

impl Built<'_> {
    pub fn check(&self, settings: &Settings, hosting: Hosting, caller: Caller) -> Result<Report, Error> {
        let build = self.build.as_ref();
        let replay_hint = &|replay: &Replay| match caller {
            Caller::Rust => format!(".{}", replay.call()),
            Caller::Command(_) => {
                Invocation::new(build, settings).replaying(std::slice::from_ref(replay)).command("replay")
            }
        };
        let bulletin = settings.fuzz.then(Bulletin::new);
        let into_log = |progress: Progress| {
            bulletin
                .iter()
                .flat_map(|bulletin| bulletin.lines(progress))
                .flatten()
                .for_each(|line| announce(&line))
        };
        let progress = if let Caller::Command(progress) = caller { progress } else { &into_log };
        let mut report = Session { subject: &*self.subject, settings, progress, replay_hint }.run(hosting)?;
        provenance::record(&mut report, build, self.files.clone(), settings);
        settings.outputs.iter().try_for_each(|(form, path)| form.save(&report, path))?;
        Ok(report)
    }

    #[cfg(feature = "analysis")]
    pub fn learn(&self, settings: &Settings, hosting: Hosting, caller: Caller) -> Result<Report, Error> {
        let check = |settings: &Settings| self.check(settings, hosting.clone(), caller);
        let mut report = crate::analysis::learn(&*self.subject, settings, &hosting, check)?;
        provenance::record(&mut report, self.build.as_ref(), self.files.clone(), settings);
        let whole = Invocation::new(self.build.as_ref(), settings).searching(settings, None);
        report.provenance.command = whole.command("learn");
        report.provenance.rust += "\n    .learn()";
        settings.outputs.iter().try_for_each(|(form, path)| form.save(&report, path))?;
        Ok(report)
    }
}
