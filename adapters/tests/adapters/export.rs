use crate::native::Deferred;
use std::ffi::c_void;

arbcheck_adapters::export!(Deferred<3>, |_| Deferred::default(), [OWNER, POLL]);

#[repr(C)]
struct Topology(u32, u32, *const u32);

#[repr(C)]
struct Sink(extern "C" fn(&mut Sink, u32, i32, i32), [i32; 3]);

extern "C" fn keep(sink: &mut Sink, kind: u32, process: i32, resource: i32) {
    sink.1 = [kind as i32, process, resource];
}

unsafe extern "C" {
    fn arbcheck_abi_version() -> u32;
    fn arbcheck_fixed_topology() -> &'static Topology;
    fn arbcheck_create(topology: &Topology) -> *mut c_void;
    fn arbcheck_destroy(arbiter: *mut c_void);
    fn arbcheck_request(arbiter: *mut c_void, process: i32, resource: i32, sink: &mut Sink) -> i32;
    fn arbcheck_poll(arbiter: *mut c_void, sink: &mut Sink) -> i32;
    fn arbcheck_owner(arbiter: *mut c_void, resource: i32) -> i32;
}

#[test]
fn an_exported_arbiter_answers_to_the_c_names() {
    let sink = &mut Sink(keep, [0; 3]);
    // SAFETY: the calls follow `arbcheck.h`.
    unsafe {
        assert_eq!(arbcheck_abi_version(), 1);
        let fixed = arbcheck_fixed_topology();
        assert_eq!((fixed.0, fixed.1), (2, 3));
        assert!(arbcheck_create(&Topology(1, 3, fixed.2)).is_null());

        let arbiter = arbcheck_create(fixed);
        assert_eq!(arbcheck_request(arbiter, 2, 0, sink), 1);
        assert_eq!(arbcheck_request(arbiter, 1, 2, sink), 0);
        assert_eq!(arbcheck_poll(arbiter, sink), 1);
        assert_eq!(sink.1, [1, 1, 2]);
        assert_eq!(arbcheck_owner(arbiter, 2), 1);
        arbcheck_destroy(arbiter);
    }
}
