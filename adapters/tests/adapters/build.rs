use crate::support::*;
use arbcheck_adapters::*;
use arbcheck_oracles::{Input, Status};
use tempfile::tempdir;

fn refusal_of_source(name: &str, source: &str) -> String {
    let folder = tempdir().unwrap();
    refusal(Build { files: vec![write(&folder, name, source)], ..Build::default() }.compile())
}

fn status_of_request(build: &Build) -> Status {
    let library = build.compile().unwrap();
    let mut driver = library.open().unwrap();
    assert!(driver.create(&topology(1, 1)));
    send(&mut *driver, Input::request(0, 0)).0
}

#[test]
fn a_vendor_comes_as_source_object_archive_or_shared_library() {
    let folder = tempdir().unwrap();
    write(&folder, "v.c", "int vendor(void) { return 42; }");
    write(&folder, "v.cpp", "extern \"C\" int vendor() { return *new int(42); }");
    shell(&folder, "cc -c -fPIC v.c && ar rc v.a v.o && cc -shared v.o -o libv.so");
    let shim = puppet(&["EXTRA=int vendor(void);", "ON_REQUEST=return vendor()"]);

    for vendor in ["v.c", "v.cpp", "v.o", "v.a", "libv.so"] {
        let mut build = shim.clone();
        build.files.insert(0, folder.path().join(vendor));
        build.flags.extend(["-std=c11".into(), "-std=c++17".into()]);
        assert_eq!(status_of_request(&build), Status(42), "{vendor}");
    }
    let mut by_flag = shim;
    by_flag.flags.extend(["-L".into(), folder.path().display().to_string(), "-lv".into()]);
    assert_eq!(status_of_request(&by_flag), Status(42));
}

#[test]
fn an_archive_needs_no_shim() {
    let folder = tempdir().unwrap();
    write(&folder, "arbcheck.h", HEADER);
    shell(&folder, &format!("cc -c -fPIC -I. '{PUPPET}' && ar rc all.a puppet.o"));
    let build = Build { files: vec![folder.path().join("all.a")], ..Build::default() };
    assert_eq!(status_of_request(&build), Status::OK);
}

#[test]
fn a_vendors_function_is_not_taken_for_the_c_librarys() {
    let build = puppet(&["EXTRA=int wait3(void) { return 42; }", "ON_REQUEST=return wait3()"]);
    let unoptimised = Build { flags: [build.flags, vec!["-O0".into()]].concat(), ..build };
    assert_eq!(status_of_request(&unoptimised), Status(42));
}

#[test]
fn a_lone_library_is_not_built_and_a_built_one_is_removed() {
    let built = puppet(&[]).compile().unwrap();
    let path = built.path().to_owned();
    let lone = Build { files: vec![path.clone()], ..Build::default() }.compile().unwrap();
    assert_eq!(lone.path(), path);
    drop(built);
    assert!(!path.exists());
}

#[test]
fn every_missing_function_is_listed_with_its_mistake() {
    let source = "unsigned arbcheck_abi_version() { return 1; }
        extern \"C\" __attribute__((visibility(\"hidden\"))) void arbcheck_destroy(void *) {}";
    let expected = [
        "arbcheck_abi_version: has a C++ name",
        "arbcheck_destroy: is static or hidden",
        "arbcheck_create: is missing",
        "arbcheck_free: is missing",
    ];
    assert_mentions(&refusal_of_source("shim.cpp", source), &expected);
}

#[test]
fn mistakes_in_a_shim_get_their_remedy() {
    for (name, body, remedy) in [
        ("shim.c", "static void arbcheck_destroy(void *a) {}", "must not be `static`"),
        ("shim.c", "void arbcheck_destroy(int a) {}", "the signature that it has"),
        ("shim.c", "#include \"vendor.h\"", "with -I"),
        ("shim.c", "int vendor(void); int f(void) { return vendor(); }", "defines each symbol"),
        ("shim.cpp", "int arbcheck_poll(void *) { return 0; }", "arbcheck_poll has a C++ name"),
    ] {
        let source = format!("#include \"arbcheck.h\"\n{body}\n");
        assert_mentions(&refusal_of_source(name, &source), &[name, remedy]);
    }
}

#[test]
fn impossible_builds_are_refused() {
    assert_mentions(&refusal(Build::default().compile()), &["nothing to check"]);
    let absent = Build { files: vec!["absent.c".into()], ..Build::default() };
    assert_mentions(&refusal(absent.compile()), &["absent.c", "no such file"]);
    let threads = Build { sanitize: Some("thread".into()), ..puppet(&[]) };
    assert_mentions(&refusal(threads.compile()), &["thread sanitizer"]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_sanitizers_report_is_a_crash() {
    with_sandbox(|sandbox| {
        let run = |sanitizers: &str, action: &str| {
            let action = format!("ON_REQUEST={action}");
            let build = Build { sanitize: Some(sanitizers.into()), ..puppet(&[&action]) };
            request_in_worker(&sandbox, &build.compile().unwrap(), PATIENCE)
        };
        assert_eq!(run("address,undefined", "").ending, Ending::Finished);
        for (sanitizers, action, report) in [
            ("address", "((int32_t *)arbiter)[process] = 1", "heap-buffer-overflow"),
            ("undefined", "resource = process + INT32_MAX", "signed integer overflow"),
        ] {
            let ended = run(sanitizers, action);
            assert_mentions(&ended.output, &[report, "puppet.c"]);
            assert_eq!(ended.ending, crashed("SIGABRT"));
        }
    });
}
