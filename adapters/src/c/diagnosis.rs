//! Says why a file does not work as a library, and what to do about it.

use super::abi;
use object::read::archive::ArchiveFile;
use object::{Architecture, BinaryFormat, Object, ObjectKind, ObjectSymbol, SymbolScope};
use std::error::Error as _;
use std::fs;
use std::path::Path;

const BUILD_ONE: &str = "build one with `cc -shared -fPIC arbiter.c -o arbiter.so`";
const NATIVE_FORMAT: BinaryFormat =
    if cfg!(target_vendor = "apple") { BinaryFormat::MachO } else { BinaryFormat::Elf };

/// Refuses what is missing, and what could block a reader forever, such as a named pipe.
pub fn check_is_file(path: &Path) -> Result<(), String> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(()),
        Ok(_) => Err("it is a folder or a device; give the path of a file".into()),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            let folder = std::env::current_dir().unwrap_or_default();
            let folder = folder.display();
            Err(format!("no such file; check the path, which is relative to {folder}"))
        }
        Err(error) => Err(format!("{error}; check the path and its permissions")),
    }
}

/// Explains a refusal by the system's loader, whose own words are often misleading.
#[cfg_attr(not(unix), expect(dead_code))]
pub fn load_failure(path: &Path, error: &libloading::Error) -> String {
    let said = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) => return format!("{error}; check its permissions"),
    };
    let Ok(file) = object::File::parse(&*bytes) else {
        return format!("it is not a shared library ({said}); {BUILD_ONE}");
    };
    if let Some(cause) = foreign(&file) {
        cause
    } else if file.kind() != ObjectKind::Dynamic || said.contains("executable") {
        format!("it is a program or an object file, not a shared library; {BUILD_ONE}")
    } else if said.contains("__asan_") {
        format!("{said}; it needs AddressSanitizer, so build this program with that too")
    } else if said.to_lowercase().contains("symbol") {
        format!("{said}; link it with the source or library that defines that symbol")
    } else {
        format!("{said}; if it needs another library, add that one's folder to LD_LIBRARY_PATH")
    }
}

/// Why code in this file cannot run here, if it cannot.
fn foreign(file: &object::File) -> Option<String> {
    let (theirs, ours) = (processor(file.architecture()), std::env::consts::ARCH);
    let target = if theirs != ours {
        format!("another processor, {theirs}, and this machine is {ours}")
    } else if file.format() != NATIVE_FORMAT {
        format!("another operating system, in the {:?} format", file.format())
    } else {
        return None;
    };
    Some(format!("it is built for {target}; compile its sources with this machine's compiler"))
}

/// The name that [`std::env::consts::ARCH`] would have.
fn processor(architecture: Architecture) -> String {
    match architecture {
        Architecture::I386 => "x86".into(),
        other => format!("{other:?}").to_lowercase(),
    }
}

/// Refuses a vendor's library or object file, or an archive of them, that is for another machine.
pub fn check_is_native(path: &Path) -> Result<(), String> {
    let bytes = fs::read(path).map_err(|error| format!("{error}; check its permissions"))?;
    let members = ArchiveFile::parse(&*bytes).into_iter().flat_map(|archive| archive.members());
    let cause = (members.map_while(|member| member.ok()?.data(&*bytes).ok()).chain([&*bytes]))
        .find_map(|bytes| foreign(&object::File::parse(bytes).ok()?));
    cause.map_or(Ok(()), Err)
}

/// Lists the required functions that are not exported, each with the likely mistake.
pub fn missing_functions<'a>(path: &Path, names: impl Iterator<Item = &'a str>) -> String {
    let symbols = Symbols::read(path);
    let absent = "is missing; define it, not `static`, in the library or in a shim around it";
    let lines = names.map(|name| format!("\n  {name}: {}", symbols.mistake(name).unwrap_or(absent)));
    format!("it does not export every function that `arbcheck.h` requires{}", String::from_iter(lines))
}

/// Refuses an optional function that is defined but not exported: it would go unused in silence.
pub fn check_optional_functions(path: &Path) -> Result<(), String> {
    let symbols = Symbols::read(path);
    let cause = abi::OPTIONAL.iter().find_map(|name| Some(format!("{name} {}", symbols.mistake(name)?)));
    cause.map_or(Ok(()), Err)
}

/// The names that a library defines, each with whether it is exported.
struct Symbols(Vec<(String, bool)>);

impl Symbols {
    fn read(path: &Path) -> Self {
        let bytes = fs::read(path).unwrap_or_default();
        let file = object::File::parse(&*bytes);
        let symbols = (file.iter().flat_map(|file| file.symbols().chain(file.dynamic_symbols())))
            .filter(ObjectSymbol::is_definition)
            .filter_map(|symbol| {
                // Mach-O puts an underscore before every name.
                let name = symbol.name().ok()?.trim_start_matches('_').to_owned();
                Some((name, symbol.scope() == SymbolScope::Dynamic))
            });
        Self(symbols.collect())
    }

    /// What is wrong with a function that is defined, but cannot be found by its name.
    fn mistake(&self, function: &str) -> Option<&'static str> {
        let mangled = format!("{}{function}", function.len());
        if self.0.iter().any(|(name, exported)| name == function && *exported) {
            None
        } else if self.0.iter().any(|(name, _)| name == function) {
            Some("is static or hidden; remove `static`, and include `arbcheck.h` before defining it")
        } else if self.0.iter().any(|(name, _)| name.contains(&mangled)) {
            Some("has a C++ name; include `arbcheck.h` and match its signature, which is `extern \"C\"`")
        } else {
            None
        }
    }
}
