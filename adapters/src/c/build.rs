//! Makes a library from a shim and a vendor's sources or binaries.

use super::compiler::Language;
use super::instrumented::Instrumented;
use super::{HEADER, Library, diagnosis, includes};
use crate::Error;
use crate::scratch::Scratch;
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::fs;
use std::path::{self, Path, PathBuf};

const APPLE: bool = cfg!(target_vendor = "apple");

/// These must be in a program from its start, so no library can bring them.
const WHOLE_PROGRAM_SANITIZERS: [&str; 4] = ["thread", "memory", "leak", "hwaddress"];

/// Lets a sanitizer be loaded late, and makes each of its reports a crash.
pub(super) const SANITIZER_OPTIONS: &str = r#"
#pragma GCC visibility push(default)
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0:abort_on_error=1:detect_leaks=0:print_legend=0";
}
const char *__ubsan_default_options(void) { return "halt_on_error=1:abort_on_error=1"; }

/* A report takes so long to write that it could pass for a hang. So one that nobody reads is skipped. */
extern int arbcheck_is_unheard;
int arbcheck_is_unheard;
void abort(void);
void __asan_on_error(void);
__attribute__((weak)) void __asan_on_error(void) { if (arbcheck_is_unheard) abort(); }
"#;

/// Files to compile and link into a [`Library`], with the compilers that `CC` and `CXX` name, or
/// else the system's. Sources can include `arbcheck.h` with no flag.
///
/// ```no_run
/// use arbcheck_adapters::Build;
///
/// let library = Build {
///     files: vec!["shim.c".into(), "vendor/libarbiter.a".into()],
///     flags: vec!["-Ivendor/include".into()],
///     sanitize: Some("address,undefined".into()),
/// }
/// .compile()?;
/// # Ok::<(), arbcheck_adapters::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    /// C and C++ sources, object files, archives and shared libraries.
    pub files: Vec<PathBuf>,
    /// Flags for the compiler and the linker, such as `-I`, `-D`, `-L` and `-l`.
    pub flags: Vec<String>,
    /// What follows `-fsanitize=`, such as `address,undefined`.
    pub sanitize: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Source(Language),
    Object,
    Archive,
    /// Any other name, since a shared library may end in a version or in nothing.
    Shared,
}

impl Kind {
    fn of(file: &Path) -> Self {
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("c") => Self::Source(Language::C),
            Some("cc" | "cpp" | "cxx" | "c++" | "C") => Self::Source(Language::Cpp),
            Some("o") => Self::Object,
            Some("a") => Self::Archive,
            _ => Self::Shared,
        }
    }
}

impl Build {
    /// Builds in a temporary folder, which lasts as long as the library. A lone shared library
    /// needs no building, and no compiler unless it was built with a sanitizer.
    pub fn compile(&self) -> Result<Library, Error> {
        let names: Vec<_> = self.files.iter().map(|file| file.to_string_lossy()).collect();
        let name = names.join(" ");
        let built = match &self.files[..] {
            [] => return Err(Error("there is nothing to check: name a library or its sources".into())),
            [file] if Kind::of(file) == Kind::Shared && self.sanitize.is_none() => Instrumented::read(file)
                .map_or_else(|| Ok(Library::new(file)), |needs| needs.wrap(file, &name)),
            [_, _, ..] if self.files.iter().all(|file| Kind::of(file) == Kind::Shared && file.is_file()) => {
                Err("a check takes one library; check each on its own, or give the shim as a .c file".into())
            }
            _ => self.build(&name),
        };
        built.map_err(|cause| Error(format!("cannot build `{name}`: {cause}")))
    }

    /// Whether its name marks the file as a source, an object or a library, such as `libvendor.so.1`.
    pub fn is_code(file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let unversioned = name.trim_end_matches(|c: char| c == '.' || c.is_ascii_digit());
        Kind::of(file) != Kind::Shared || unversioned.ends_with(".so") || unversioned.ends_with(".dylib")
    }

    /// Whether any file is compiled, and so can include `arbcheck.h`.
    pub fn has_sources(&self) -> bool {
        self.sources().next().is_some()
    }

    /// Whether any file is C++, and so needs that runtime.
    pub fn has_cpp(&self) -> bool {
        self.sources().any(|(_, language)| language == Language::Cpp)
    }

    fn build(&self, name: &str) -> Result<Library, String> {
        self.check_sanitizers()?;
        for file in &self.files {
            check_file(file).map_err(|cause| format!("`{}`: {cause}", file.display()))?;
        }

        let folder = Scratch::new().map_err(unwritable)?;
        fs::write(folder.path().join("arbcheck.h"), HEADER).map_err(unwritable)?;
        let options = folder.path().join("sanitizer_options.c");
        let mut sources: Vec<_> = self.sources().collect();
        if self.sanitize.is_some() {
            fs::write(&options, SANITIZER_OPTIONS).map_err(unwritable)?;
            sources.push((&options, Language::C));
        }

        let mut objects: Vec<_> = self.files_of(Kind::Object).collect();
        let mut included = Vec::new();
        for (index, (source, language)) in sources.into_iter().enumerate() {
            // The linker names objects in its errors, and two sources may have one name.
            let stem = source.file_stem().unwrap_or_default().display();
            let object = folder.path().join(format!("{stem}.{index}.o"));
            language.run(|compiler| {
                compiler.args(["-c", "-fPIC", "-g", "-O1", "-MMD"]).args(self.flags_for(language));
                compiler.arg("-I").arg(folder.path()).arg(as_operand(source)).arg("-o").arg(&object)
            })?;
            included.extend(includes::read(&object.with_extension("d"), folder.path()));
            objects.push(object);
        }

        let library = folder.path().join("arbiter.so");
        self.link(&objects, &library)?;
        diagnosis::check_optional_functions(&library)?;
        let mut library = Library::compiled(name.to_owned(), library, folder, self.sanitize.is_some());
        library.included = included;
        Ok(library)
    }

    fn check_sanitizers(&self) -> Result<(), String> {
        let Some(sanitizers) = &self.sanitize else { return Ok(()) };
        if let Some(name) = sanitizers.split(',').find(|name| WHOLE_PROGRAM_SANITIZERS.contains(name)) {
            Err(format!("the {name} sanitizer cannot work in a library; use address or undefined"))
        } else if !self.has_sources() {
            Err("a sanitizer is compiled in; give the sources, or leave the sanitizer out".into())
        } else {
            Ok(())
        }
    }

    fn link(&self, objects: &[PathBuf], library: &Path) -> Result<(), String> {
        let language = if self.has_cpp() { Language::Cpp } else { Language::C };
        let runtime = self.sanitizer_runtime(language)?;
        // With no shim to refer to an archive's members, the linker would take none of them.
        let (take_all, take_needed): (&[&str], &[&str]) = match (objects, APPLE) {
            ([], true) => (&["-Wl,-all_load"], &[]),
            ([], false) => (&["-Wl,--whole-archive"], &["-Wl,--no-whole-archive"]),
            _ => (&[], &[]),
        };
        language.run(|linker| {
            linker.arg("-shared").arg("-o").arg(library).args(objects);
            linker.args(take_all).args(self.files_of(Kind::Archive)).args(take_needed);
            linker.args(self.files_of(Kind::Shared)).args(self.flags_for(language));
            if !APPLE {
                // As on macOS: a missing symbol is an error now, and a vendor's `wait` or `error`
                // is its own function, not the C library's.
                linker.args(["-Wl,--no-undefined", "-Wl,-Bsymbolic"]);
            }
            linker.args(runtime).args(self.library_folders().flat_map(search_at_load));
            linker.args(["-pthread", "-lm"])
        })?;
        Ok(())
    }

    /// clang links a sanitizer's runtime into a library only on request.
    fn sanitizer_runtime(&self, language: Language) -> Result<Vec<OsString>, String> {
        if self.sanitize.is_none() || !language.run(|cc| cc.arg("--version"))?.contains("clang") {
            return Ok(Vec::new());
        }
        let folder = language.run(|clang| clang.arg("-print-runtime-dir"))?;
        Ok(search_at_load(folder.trim().into()).into_iter().chain(["-shared-libsan".into()]).collect())
    }

    fn flags_for(&self, language: Language) -> Vec<String> {
        // Linker flags are given to the compiler too, and the other way round.
        let mut flags = vec!["-Wno-unused-command-line-argument".to_owned()];
        if let Some(sanitizers) = &self.sanitize {
            flags.push(format!("-fsanitize={sanitizers}"));
            flags.extend(["-fno-sanitize-recover=all", "-fno-omit-frame-pointer"].map(String::from));
        }
        flags.extend(self.flags.iter().filter(|flag| language.takes(flag)).cloned());
        flags
    }

    /// Where the linker finds shared libraries, and so where the loader must look.
    fn library_folders(&self) -> impl Iterator<Item = PathBuf> {
        let named =
            self.flags.iter().enumerate().filter_map(|(index, flag)| match flag.strip_prefix("-L")? {
                "" => self.flags.get(index + 1).map(String::as_str),
                folder => Some(folder),
            });
        let holding = self.files_of(Kind::Shared).filter_map(|file| Some(file.parent()?.into()));
        named.map(as_operand).chain(holding)
    }

    fn sources(&self) -> impl Iterator<Item = (&PathBuf, Language)> {
        self.files.iter().filter_map(|file| match Kind::of(file) {
            Kind::Source(language) => Some((file, language)),
            _ => None,
        })
    }

    fn files_of(&self, kind: Kind) -> impl Iterator<Item = PathBuf> {
        self.files.iter().filter(move |file| Kind::of(file) == kind).map(as_operand)
    }
}

fn check_file(file: &Path) -> Result<(), String> {
    diagnosis::check_is_file(file)?;
    if file.extension().is_some_and(|extension| extension == "h" || extension == "hpp") {
        return Err("it is a header; include it in the shim, and name its folder with -I".into());
    }
    diagnosis::check_is_native(file)
}

/// An absolute path cannot be taken for a flag, and means the same to the loader.
pub(super) fn as_operand(file: impl AsRef<Path>) -> PathBuf {
    path::absolute(&file).unwrap_or_else(|_| file.as_ref().to_owned())
}

pub(super) fn search_at_load(folder: PathBuf) -> [OsString; 4] {
    ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()]
}

pub(super) fn unwritable(cause: std::io::Error) -> String {
    format!("{cause}; set TMPDIR to a folder that can be written")
}
