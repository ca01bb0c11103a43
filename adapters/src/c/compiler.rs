//! Runs the system's C or C++ compiler, and explains its complaints.

use std::env;
use std::process::{Command, Stdio};

/// The first errors are the ones that matter.
const LINES_SHOWN: usize = 40;

/// Words of gcc, clang and their linkers, and the remedy for what they usually mean in a shim.
/// The first entry that matches is used.
const REMEDIES: &[(&[&str], &str)] = &[
    (
        &["static declaration of 'arbcheck_", "declared 'extern' and later 'static'"],
        "the shim's `arbcheck_` functions must not be `static`",
    ),
    (
        &["conflicting types for 'arbcheck_", "conflicting declaration of C function"],
        "give the shim's function the signature that it has in `arbcheck.h`",
    ),
    (
        &["unknown type name 'arbcheck_", "'ARBCHECK_", "'arbcheck_sink' has not been declared"],
        "start the shim with `#include \"arbcheck.h\"`, and spell names as it does",
    ),
    (&[".h: No such file", ".hpp: No such file", "' file not found"], "name the header's folder with -I"),
    (&["cannot find -l", "library not found", "unable to find library"], "name the library's folder with -L"),
    (&["recompile with -fPIC"], "rebuild the archive or object with -fPIC, or give its sources"),
    (
        &["multiple definition of", "duplicate symbol"],
        "give each source once: a file that the shim includes is not also named",
    ),
    (&["to `operator ", "to `std::", "to `__cxa_", "to `__gxx_"], "the code is C++: add -lstdc++"),
    (
        &["undefined reference to", "Undefined symbols", "undefined symbol"],
        "add the file or the -l flag that defines each symbol, or define a stand-in in the shim. \
         A `static` function is reached only by including its source in the shim. A C++ shim \
         includes a C header inside `extern \"C\" { }`, and C++ code needs a C++ shim",
    ),
];

/// A language, and so its compiler.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
}

impl Language {
    /// The environment variable that names its compiler, and the default.
    fn compiler_names(self) -> (&'static str, &'static str) {
        match self {
            Self::C => ("CC", "cc"),
            Self::Cpp => ("CXX", "c++"),
        }
    }

    /// Whether a flag is meant for this language: `-std=c++17` is not for C.
    pub fn takes(self, flag: &str) -> bool {
        !flag.starts_with("-std=") || flag.contains("++") == (self == Self::Cpp)
    }

    /// Runs the compiler with the arguments that `configure` adds, and returns what it prints.
    pub fn run(self, configure: impl FnOnce(&mut Command) -> &mut Command) -> Result<String, String> {
        let (variable, default) = self.compiler_names();
        let chosen = env::var(variable).unwrap_or_default();
        let words =
            shell_words::split(&chosen).map_err(|error| format!("{variable} has a {error}; correct it"))?;
        let (program, words) = words.split_first().map_or((default, &[][..]), |(first, rest)| (first, rest));

        let mut command = Command::new(program);
        // The remedies are found by the compiler's English words.
        command.args(words).env("LC_ALL", "C").stdin(Stdio::null());
        let output = configure(&mut command).output().map_err(|error| {
            format!("`{program}` does not run: {error}; install a compiler, or name one in {variable}")
        })?;
        match output.status.success() {
            true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            false => Err(explain(program, &String::from_utf8_lossy(&output.stderr))),
        }
    }
}

fn explain(program: &str, complaint: &str) -> String {
    let shown = complaint.lines().take(LINES_SHOWN);
    let shown: String = shown.map(|line| format!("  {line}\n")).collect();
    let remedy = (REMEDIES.iter())
        .find(|(symptoms, _)| symptoms.iter().any(|symptom| complaint.contains(symptom)))
        .map_or("correct the first error above", |(_, remedy)| remedy);
    format!("`{program}` failed\n{shown}help: {remedy}")
}
