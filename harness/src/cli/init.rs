//! `arbcheck init`: the files to start from, for a Rust arbiter or a common shape of C interface.

use super::origin::Origin;
use super::output::print;
use crate::Error;
use arbcheck_adapters::HEADER;
use serde_json::Value;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

macro_rules! template {
    ($name:literal) => {
        include_str!(concat!("../../templates/", $name))
    };
}

const WORKFLOW: &str = ".github/workflows/arbcheck.yml";

#[derive(clap::Args)]
pub struct Init {
    /// How the library reports a grant, or rust
    shape: Shape,
    /// Where to write; no file is ever overwritten
    #[arg(default_value = ".")]
    dir: PathBuf,
    /// Also write a nightly workflow for GitHub Actions, as rust always does
    #[arg(long)]
    nightly: bool,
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
    /// A Rust type, which gets tests, a fuzz target and a nightly workflow
    Rust,
}

/// The files to write, by name, and what to do next.
struct Scaffold {
    files: Vec<(&'static str, String)>,
    advice: String,
}

impl Init {
    /// Writes the files, or none if one exists.
    pub fn run(self) -> Result<(), Error> {
        // Each shim comes with the spec that libraries of its shape most often follow.
        let Scaffold { files, advice } = match self.shape {
            Shape::ReturnValue => self.for_c(template!("return-value.c"), "try-lock"),
            Shape::Callback => self.for_c(template!("callback.c"), "fifo"),
            Shape::Getter => self.for_c(template!("getter.c"), "index"),
            Shape::LaterEvent => self.for_c(template!("later-event.c"), "fifo"),
            Shape::OwnThread => self.for_c(template!("own-thread.c"), "fifo"),
            Shape::BitMask => self.for_c(template!("bit-mask.c"), "round-robin"),
            Shape::Rust => self.for_rust(),
        };
        let files: Vec<_> = files.into_iter().map(|(name, text)| (self.dir.join(name), text)).collect();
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
        if files.iter().any(|(path, _)| path.ends_with(WORKFLOW)) {
            let origin = Origin::of(&self.manifest()).to_arguments();
            message += &format!(
                "\nThe workflow runs `cargo install {origin}`. Change its INSTALL if CI cannot reach that.\n"
            );
        }
        print(format!("{message}\n{advice}\n"))
    }

    fn for_c(&self, shim: &str, spec: &str) -> Scaffold {
        let subject = format!("shim.c vendor.c -Iinclude --spec {spec}");
        let test = template!("conformance.rs").replace("{spec}", spec);
        let mut files =
            vec![("shim.c", shim.into()), ("arbcheck.h", HEADER.into()), ("tests/conformance.rs", test)];
        files.extend(self.nightly.then(|| workflow(Some(&subject), &Origin::of(&self.manifest()))));
        let advice = "Replace the vendor_ names in shim.c with your own. Then, in its folder:";
        Scaffold { files, advice: format!("{advice}\n\n    arbcheck check {subject}") }
    }

    fn for_rust(&self) -> Scaffold {
        let own = self.manifest();
        let name = own.get("package").and_then(|package| package.get("name")?.as_str());
        let dependency = name.map(|name| format!("{} = {{ path = \"..\" }}\n", Value::from(name)));
        let origin = Origin::of(&own);
        let manifest = template!("rust/fuzz.toml").replace("{origin}", &origin.to_nested_keys());
        let files = vec![
            ("tests/arbiter/mod.rs", template!("rust/arbiter.rs").replace("{spec}", "fifo")),
            ("tests/conformance.rs", template!("rust/conformance.rs").into()),
            ("fuzz/Cargo.toml", manifest + &dependency.unwrap_or_default()),
            ("fuzz/fuzz_targets/arbiter.rs", template!("rust/fuzz_target.rs").into()),
            workflow(None, &origin),
        ];
        let advice =
            "Fill in tests/arbiter/mod.rs, with arbcheck under [dev-dependencies]. Then, here and in CI:";
        Scaffold { files, advice: format!("{advice}\n\n    cargo test --test conformance") }
    }

    /// That of the crate in the folder, or an empty one.
    fn manifest(&self) -> toml::Table {
        let text = fs::read_to_string(self.dir.join("Cargo.toml")).unwrap_or_default();
        toml::from_str(&text).unwrap_or_default()
    }
}

/// arbcheck's own workflow, turned to a C subject or else to the campaign of a Rust test.
fn workflow(subject: Option<&str>, origin: &Origin) -> (&'static str, String) {
    let (mut lines, install) = (Vec::<String>::new(), Value::from(origin.to_arguments()));
    for line in template!("github.yml").lines().filter(|line| !line.starts_with("# To use it")) {
        let (indent, code) = line.split_at(line.len() - line.trim_start().len());
        match (code.split(' ').next(), subject) {
            (Some("INSTALL:"), _) => lines.push(format!("{indent}INSTALL: {install}")),
            (Some("SUBJECT:"), Some(subject)) => lines.push(format!("{indent}SUBJECT: {subject}")),
            // Each of these goes with the line before it: a comment, and the command's installation.
            (Some("SUBJECT:" | "read"), None) => drop(lines.pop()),
            (Some("exec"), None) => {
                lines.push(format!("{indent}exec cargo test --release --test conformance -- --ignored"))
            }
            _ => lines.push(line.into()),
        }
    }
    (WORKFLOW, lines.join("\n") + "\n")
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(text.as_bytes())
}
