//! Says why a file does not work as a library, and what to do about it.

use object::{Architecture, BinaryFormat, Object, ObjectKind, ObjectSymbol};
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

/// Lists the required functions that are not exported, each with the likely mistake.
pub fn missing_functions<'a>(path: &Path, names: impl Iterator<Item = &'a str>) -> String {
    let bytes = fs::read(path).unwrap_or_default();
    let defined: Vec<&str> = object::File::parse(&*bytes)
        .iter()
        .flat_map(|file| file.symbols().chain(file.dynamic_symbols()))
        .filter(ObjectSymbol::is_definition)
        .filter_map(|symbol| symbol.name().ok())
        .collect();
    let lines: String = names.map(|name| format!("\n  {name}: {}", mistake(name, &defined))).collect();
    format!("it does not export every function that `arbcheck.h` requires{lines}")
}

fn mistake(name: &str, defined: &[&str]) -> &'static str {
    let mangled = format!("{}{name}", name.len());
    if defined.iter().any(|symbol| symbol.trim_start_matches('_') == name) {
        "is static or hidden; remove `static`, and include `arbcheck.h` before defining it"
    } else if defined.iter().any(|symbol| symbol.contains(&mangled)) {
        "has a C++ name; include `arbcheck.h` and match its signature, which is `extern \"C\"`"
    } else {
        "is missing; define it, not `static`, in the library or in a shim around it"
    }
}
