//! Links `c_library` so that libFuzzer hears from the C library, and from nothing else.

/// The hooks by which instrumented code reports its counters and comparisons.
const HOOKS: [&str; 12] = [
    "8bit_counters_init",
    "pcs_init",
    "trace_pc_indir",
    "trace_switch",
    "trace_cmp1",
    "trace_cmp2",
    "trace_cmp4",
    "trace_cmp8",
    "trace_const_cmp1",
    "trace_const_cmp2",
    "trace_const_cmp4",
    "trace_const_cmp8",
];

fn main() {
    let link = |argument: &str| println!("cargo::rustc-link-arg-bin=c_library={argument}");
    // The library is loaded later, and must find the hooks and the sanitizers.
    link("-rdynamic");
    // cargo-fuzz instruments every crate, and the judge's coverage would drown the library's.
    // So the calls in this program go to a function that has no effect.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        for hook in HOOKS.map(|hook| format!("__sanitizer_cov_{hook}")) {
            link(&format!("-Wl,--wrap={hook},--defsym=__wrap_{hook}=ignore_hook"));
        }
        cc::Build::new().file("ignore_hook.c").link_lib_modifier("+whole-archive").compile("ignore_hook");
    }
}
