use crate::support::*;
use arbcheck_adapters::*;
use arbcheck_oracles::{Input, Probe, Status};
use std::{env, fs};
use tempfile::tempdir;

fn fixed(topology: &str) -> Result<Library, Error> {
    puppet(&[&format!(
        "EXTRA=static const uint32_t ranks[] = {{1, 1}}; static const arbcheck_topology only = \
         {topology}; const arbcheck_topology *arbcheck_fixed_topology(void) {{ return &only; }}"
    )])
    .compile()
}

#[test]
fn calls_and_their_results_get_through() {
    let tick = "EXTRA=int32_t arbcheck_tick(void *a, arbcheck_sink *s) { return 9; }";
    let library = puppet(&[tick]).compile().unwrap();
    let driver = &mut *library.open().unwrap();
    let Traits { ticks, deferred, probes, processes, .. } = driver.traits();
    assert_eq!((ticks, deferred, probes, processes), (true, false, [true, false], None));
    assert!(!driver.create(&topology(2, 5)));
    assert!(driver.create(&topology(2, 4)));
    assert_eq!(send(driver, Input::request(1, -3)), (Status::OK, vec![grant(1, -3)]));
    assert_eq!(send(driver, Input::free(1, 0)), (Status(-22), vec![]));
    assert_eq!(send(driver, Input::TICK).0, Status(9));
    assert_eq!(Probe::ALL.map(|probe| driver.probe(probe, 0)), [1, NOBODY]);
}

#[test]
fn a_fixed_topology_is_the_only_one_created() {
    let library = fixed("{2, 3, ranks}").unwrap();
    let mut driver = library.open().unwrap();
    assert_eq!((driver.traits().priorities, driver.traits().resources), (Some(vec![1, 1]), Some(3)));
    assert!(!driver.create(&topology(2, 2)));
    assert!(driver.create(&topology(2, 3)));
}

#[test]
fn a_bad_fixed_topology_is_refused() {
    assert_mentions(&refusal(fixed("{4000000000u, 3, ranks}")), &["4000000000 processes"]);
    assert_mentions(&refusal(fixed("{2, 3, NULL}")), &["arbcheck_fixed_topology", "NULL"]);
}

#[test]
fn another_interface_version_is_refused() {
    assert_mentions(&refusal(puppet(&["VERSION=7"]).compile()), &["version 7", "rebuild"]);
}

#[test]
fn what_is_not_a_library_is_refused() {
    let folder = tempdir().unwrap();
    let why = |path| refusal(Ok(Library::new(path)));
    assert_mentions(&why(folder.path().join("absent.so")), &["absent.so", "no such file"]);
    assert_mentions(&why(folder.path().into()), &["a folder"]);
    assert_mentions(&why(write(&folder, "text.so", "hello")), &["not a shared library", "-shared"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_for_another_processor_is_named() {
    const MACHINE_OFFSET: usize = 18;
    const S390: u16 = 22;
    let mut bytes = fs::read(puppet(&[]).compile().unwrap().path()).unwrap();
    bytes[MACHINE_OFFSET..][..2].copy_from_slice(&S390.to_ne_bytes());
    let folder = tempdir().unwrap();
    let foreign = write(&folder, "foreign.so", bytes);

    assert_mentions(&refusal(Ok(Library::new(&foreign))), &["another processor, s390x"]);
    let with_shim = Build { files: vec![PUPPET.into(), foreign], ..Build::default() };
    assert_mentions(&refusal(with_shim.compile()), &["another processor, s390x"]);
}

#[test]
fn a_bare_name_means_the_current_folder() {
    with_sandbox(|_| {
        let built = puppet(&[]).compile().unwrap();
        env::set_current_dir(built.path().parent().unwrap()).unwrap();
        assert!(Library::new(built.path().file_name().unwrap()).open().is_ok());
    });
}
