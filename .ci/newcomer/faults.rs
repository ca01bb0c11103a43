//! In a crate that depends on arbcheck alone, a crash is a finding under each test runner.

use arbcheck::{Arbiter, Replies, Status};

/// Grants every request, and aborts at a free.
struct Careless;

impl Arbiter for Careless {
    type Process = usize;
    type Resource = usize;

    fn request(&mut self, process: usize, resource: usize, replies: &mut Replies<Self>) -> Status {
        replies.grant(process, resource);
        Status::OK
    }

    fn free(&mut self, _: usize, _: usize, _: &mut Replies<Self>) -> Status {
        std::process::abort()
    }
}

fn violations(check: arbcheck::Check) -> Vec<String> {
    let report = check.seed(1).steps(2_000).run().unwrap();
    report.findings.into_iter().flat_map(|finding| finding.violates).collect()
}

#[test]
fn a_rust_type_that_aborts_fails() {
    let found = violations(arbcheck::arbiter(|_| Careless).spec("try-lock"));
    assert!(found.contains(&"crash".into()), "{found:?}");
}

#[test]
fn a_faulty_c_library_fails() {
    let library = arbcheck::sources(["shim.c", "vendor.c"], ["-Iinclude", "-DFAULTY"]);
    let found = violations(library.spec("fifo"));
    assert!(found.contains(&"conformance".into()), "{found:?}");
}
