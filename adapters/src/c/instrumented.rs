//! Makes a library loadable that was built with sanitizers or for a fuzzer.
//!
//! Such a library expects its program to bring a runtime. A wrapper brings it in its place.

use super::Library;
use super::build::{SANITIZER_OPTIONS, as_operand, search_at_load, unwritable};
use super::compiler::Language;
use super::loader::is_exported;
use crate::scratch::Scratch;
use object::elf::{DT_NEEDED, DT_SONAME};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol};
use std::fs;
use std::path::Path;

/// How the symbols of a runtime start, and the library that has them.
const RUNTIMES: [(&str, &str); 2] = [("__asan_", "asan"), ("__ubsan_", "ubsan")];
const COVERAGE: &str = "__sanitizer_cov_";
/// A program that exports one of these is a fuzzer or is sanitized, and brings the runtime itself.
const HOSTS: [&str; 2] = ["__asan_init", "__sanitizer_cov_8bit_counters_init"];

/// What a library asks of the program that loads it.
pub(super) struct Instrumented {
    imports: Vec<String>,
    needed: Vec<String>,
    soname: Option<String>,
}

impl Instrumented {
    /// `None` if the library can be loaded as it is, or its loader must say why not.
    pub fn read(path: &Path) -> Option<Self> {
        let bytes = path.is_file().then(|| fs::read(path).ok())??;
        let file = ElfFile64::<Endianness>::parse(&*bytes).ok()?;
        let is_runtime = |name: &&str| {
            name.starts_with(COVERAGE) || RUNTIMES.iter().any(|(start, _)| name.starts_with(start))
        };
        let imports = file.dynamic_symbols().filter(|symbol| symbol.is_undefined() && !symbol.is_weak());
        let imports: Vec<_> =
            imports.flat_map(|symbol| symbol.name()).filter(is_runtime).map(String::from).collect();
        if imports.is_empty() || HOSTS.into_iter().any(is_exported) {
            return None;
        }
        let table = file.elf_dynamic_table().ok()?;
        let strings = |tag| {
            let strings =
                table.iter().filter(move |entry| entry.tag == tag).flat_map(|entry| table.string(entry));
            strings.map(|string| String::from_utf8_lossy(string).into_owned())
        };
        Some(Self { imports, needed: strings(DT_NEEDED).collect(), soname: strings(DT_SONAME).next() })
    }

    pub fn wrap(&self, path: &Path, name: &str) -> Result<Library, String> {
        let folder = Scratch::new().map_err(unwritable)?;
        let [source, wrapper] = ["support.c", "arbiter.so"].map(|file| folder.path().join(file));
        fs::write(&source, self.support()).map_err(unwritable)?;
        // The wrapper asks for the library by that name, which must lead to this very code.
        let links = folder.path().join("links");
        fs::create_dir(&links).map_err(unwritable)?;
        if let Some(soname) = self.soname.as_ref().filter(|soname| !soname.contains('/')) {
            fs::copy(path, links.join(soname)).map_err(unwritable)?;
        }
        Language::C.run(|cc| {
            // Without the C library here, the runtime's `malloc` comes before that one's.
            cc.args(["-shared", "-fPIC", "-nostdlib", "-Wl,--no-as-needed", "-o"]).arg(&wrapper).arg(&source);
            cc.args(self.missing_runtimes()).arg(as_operand(path)).args(search_at_load(links))
        })?;
        Ok(Library::compiled(name.to_owned(), wrapper, folder, true))
    }

    /// gcc links a library with its runtimes, and clang does not.
    fn missing_runtimes(&self) -> impl Iterator<Item = String> {
        let has_one =
            self.needed.iter().any(|name| RUNTIMES.iter().any(|(_, runtime)| name.contains(runtime)));
        let is_used = move |start: &str| !has_one && self.imports.iter().any(|name| name.starts_with(start));
        RUNTIMES
            .into_iter()
            .filter(move |(start, _)| is_used(start))
            .map(|(_, runtime)| format!("-l{runtime}"))
    }

    /// The sanitizers' options, and coverage hooks that do nothing.
    fn support(&self) -> String {
        let is_hook = |name: &&String| {
            name.starts_with(COVERAGE) && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let hooks: String =
            self.imports.iter().filter(is_hook).map(|name| format!("void {name}(void) {{}}\n")).collect();
        format!("{SANITIZER_OPTIONS}__thread unsigned long __sancov_lowest_stack;\n{hooks}")
    }
}
