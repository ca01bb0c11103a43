//! Checks the C library through its shim. Needs `arbcheck` under `[dev-dependencies]`.

#[test]
fn the_arbiter_conforms() {
    // Your sources and compiler flags. Paths are relative to Cargo.toml.
    arbcheck::sources(["shim.c", "vendor.c"], ["-Iinclude"]).spec("{spec}").assert_conforms();
}
