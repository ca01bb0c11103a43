//! After the attribute, this is what a report gives as its Rust reproducer.

#[should_panic(expected = "`free 0 0` gets nothing, where the spec has grant 1 0")]
// conformance: `free 0 0` gets nothing, where the spec has grant 1 0
#[test]
fn replays_conformance() {
    arbcheck::library("../examples/c/faulty.c")
        .replay("priorities 1,2,1; resources 1; request 0 0; request 1 0; free 2 0; free 0 0")
        .assert_conforms();
}
