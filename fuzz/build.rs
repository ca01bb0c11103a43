//! A C library that is loaded later calls libFuzzer and the sanitizers, so they must be exported.

fn main() {
    println!("cargo::rustc-link-arg-bin=c_library=-rdynamic");
}
