//! Campaigns: what they save, what the next night makes of it, and how they end.
#![cfg(feature = "cli")]

mod common;

use arbcheck::{FindingStatus, Report, Verdict};
use common::{arbcheck, compile, entry, root};
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use tempfile::TempDir;

const ARBCHECK: &str = env!("CARGO_BIN_EXE_arbcheck");
/// Two faults that two or three inputs show.
const FIRST: &str = "-DDENY_RETURNS_REFUSED";
const SECOND: &str = "-DERROR_ON_REPEAT";
const NIGHT: [&str; 8] = ["fuzz", "vendor.so", "--steps", "3000", "--seed", "1", "--json", "-"];

fn vendor(faults: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    rebuild(folder.path(), faults);
    folder
}

fn rebuild(folder: &Path, faults: &[&str]) {
    match faults {
        [] => entry("plain").build(folder),
        _ => compile(&root().join("tests/arbiters/index_faulty.c"), faults, folder),
    };
}

#[track_caller]
fn report(output: Output) -> Report {
    Report::from_json(&String::from_utf8_lossy(&output.stdout)).unwrap_or_else(|_| panic!("{output:?}"))
}

fn night(folder: &Path, flags: &[&str]) -> Report {
    report(arbcheck(folder, &[&NIGHT, flags].concat()))
}

fn statuses(report: &Report) -> Vec<FindingStatus> {
    report.findings.iter().flat_map(|finding| finding.status).collect()
}

fn saved(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder.join("corpus")).unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[track_caller]
fn complaint(output: Output) -> String {
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn start(folder: &Path, arguments: &[&str]) -> Child {
    let mut command = Command::new(ARBCHECK);
    command.args(arguments).current_dir(folder).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// A campaign that would go on for hours, and has just announced a finding.
fn under_way(folder: &Path) -> Child {
    let mut campaign = start(folder, &["fuzz", "vendor.so", "--time", "8h", "--json", "-"]);
    let mut news = String::new();
    BufReader::new(campaign.stderr.as_mut().unwrap()).read_line(&mut news).unwrap();
    assert!(news.starts_with("new finding [conformance]: corpus/finding-"), "{news}");
    campaign
}

#[test]
fn the_next_night_separates_new_known_and_fixed() {
    let folder = vendor(&[FIRST]);
    let folder = folder.path();
    assert_eq!(statuses(&night(folder, &[])), [FindingStatus::New]);
    let first = saved(folder).remove(0);

    rebuild(folder, &[FIRST, SECOND]);
    assert_eq!(statuses(&night(folder, &[])), [FindingStatus::New, FindingStatus::Known]);

    rebuild(folder, &[SECOND]);
    let last = night(folder, &[]);
    assert_eq!((statuses(&last), last.fixed.len()), (vec![FindingStatus::Known], 1));
    assert!(first.ends_with(&last.fixed[0].place));
    assert_eq!(saved(folder).len(), 2);
}

#[test]
fn a_finding_that_was_renamed_and_edited_is_still_known() {
    let folder = vendor(&[FIRST]);
    let folder = folder.path();
    night(folder, &[]);
    let file = saved(folder).remove(0);
    let longer = fs::read_to_string(&file).unwrap().replace("resources 1", "resources 4\nfree 0 3");
    fs::remove_file(file).unwrap();
    fs::write(folder.join("corpus/denial.trace"), longer).unwrap();
    assert_eq!(statuses(&night(folder, &[])), [FindingStatus::Known]);
    assert_eq!(saved(folder).len(), 1);
}

#[test]
fn an_accepted_finding_stays_in_the_report_and_covers_nothing_else() {
    let folder = vendor(&[SECOND]);
    let (folder, list) = (folder.path(), folder.path().join("corpus/accepted.toml"));
    let draft = night(folder, &[]).findings.remove(0).accept;
    fs::write(&list, &draft).unwrap();
    assert!(complaint(arbcheck(folder, &NIGHT)).contains("accepted.toml:5: the reason is empty"));

    let entry = draft.replace("reason = \"\"", "reason = \"harmless\"");
    fs::write(&list, &entry).unwrap();
    let accepted = night(folder, &["--junit", "junit.xml"]);
    assert_eq!((accepted.verdict, &*accepted.findings[0].reason), (Verdict::Pass, "harmless"));
    assert!(!fs::read_to_string(folder.join("junit.xml")).unwrap().contains("<failure"));
    let check = ["check", "vendor.so", "--steps", "3000", "--accepted", "corpus/accepted.toml"];
    assert_eq!(arbcheck(folder, &check).status.code(), Some(0));

    fs::write(&list, entry.replace("shows = \"", "shows = \"another answer, ")).unwrap();
    assert_eq!(night(folder, &[]).verdict, Verdict::Fail);

    fs::write(&list, &entry).unwrap();
    rebuild(folder, &[FIRST, SECOND]);
    let both = night(folder, &[]);
    assert_eq!(
        (both.verdict, statuses(&both)),
        (Verdict::Fail, vec![FindingStatus::New, FindingStatus::Accepted])
    );

    for (name, report) in [("before.json", &accepted), ("after.json", &both)] {
        fs::write(folder.join(name), serde_json::to_vec(report).unwrap()).unwrap();
    }
    let compared =
        String::from_utf8(arbcheck(folder, &["report", "before.json", "after.json"]).stdout).unwrap();
    assert!(
        compared.contains("violated (accepted)") && compared.contains("violated (regression)"),
        "{compared}"
    );

    rebuild(folder, &[]);
    assert!(night(folder, &[]).fixed.iter().any(|fixed| fixed.place == "corpus/accepted.toml:3"));
}

/// The report on a library with both faults, once all that the first one shows has been accepted.
fn after_accepting(file: &str, spec: &str, [first, second]: [&str; 2]) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let (folder, source) = (folder.path(), root().join("tests/arbiters").join(file));
    let check = |faults: &[&str]| {
        compile(&source, faults, folder);
        let options = ["--corpus=.", "--steps=30000", "--seed=1", "--json=-", "--valid-numbers-only"];
        report(arbcheck(folder, &[&["check", "vendor.so", "--spec", spec], &options[..]].concat()))
    };
    let drafts: String = check(&[first]).findings.into_iter().map(|finding| finding.accept).collect();
    fs::write(folder.join("accepted.toml"), drafts.replace("reason = \"\"", "reason = \"harmless\""))
        .unwrap();
    assert_ne!(check(&[first]).verdict, Verdict::Fail);
    check(&[first, second])
}

#[test]
fn an_accepted_finding_rules_out_only_what_it_needs() {
    for (file, spec, faults, avoided) in [
        (
            "queue_faulty.c",
            "fifo",
            ["-DWITHDRAWAL_SWAPS_LAST", "-DFORGETS_NINTH_WAITER"],
            "`withdraw` has applied",
        ),
        ("index_faulty.c", "index", ["-DLAST_RESOURCE_IGNORED", "-DPOOL_LEAKS_ON_DENY"], "the last resource"),
        (
            "index_faulty.c",
            "index",
            ["-DHANDOVER_WRONG_RESOURCE", "-DRESCIND_FLAG_STICKS"],
            "on several resources",
        ),
    ] {
        let both = after_accepting(file, spec, faults);
        assert_eq!(statuses(&both), [FindingStatus::New, FindingStatus::Accepted], "{both}");
        assert!(both.left_out[0].contains(avoided), "{both}");
    }
}

#[test]
fn a_guarantee_that_breaks_behind_an_accepted_finding_is_a_finding() {
    // The first rules out every run with two grants on several resources, which the second needs.
    let both =
        after_accepting("index_faulty.c", "index", ["-DPRIORITY_OF_WRONG_PROCESS", "-DFREE_RELEASES_ALL"]);
    assert_eq!(both.verdict, Verdict::Fail, "{both}");
    let new = both
        .findings
        .iter()
        .find(|finding| !finding.is_accepted() && finding.violates[0] == "mutual-exclusion")
        .unwrap();
    assert!(
        new.trace.last().unwrap().breaks("mutual-exclusion") && new.accept.contains("breaks = ["),
        "{both}"
    );
}

#[test]
fn a_crash_behind_an_accepted_finding_is_a_finding() {
    let both = after_accepting("queue_faulty.c", "fifo", ["-DLAST_COME_FIRST_SERVED", "-DHAND_OVER_ABORTS"]);
    assert_eq!(
        (both.verdict, &both.findings[0].violates[..]),
        (Verdict::Fail, &["crash".to_owned()][..]),
        "{both}"
    );
}

#[test]
fn an_accepted_finding_that_bars_most_of_the_spec_is_no_pass() {
    // An arbiter that never preempts reaches few rules of a spec that does.
    let report = after_accepting("queue_faulty.c", "index", ["-DUNCHANGED"; 2]);
    assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
}

#[test]
fn ctrl_c_and_sigterm_end_it_with_a_full_report() {
    for signal in ["-INT", "-TERM"] {
        let folder = vendor(&[FIRST]);
        let campaign = under_way(folder.path());
        assert!(Command::new("kill").args([signal, &campaign.id().to_string()]).status().unwrap().success());
        let output = campaign.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        let report = report(output);
        assert_eq!(statuses(&report), [FindingStatus::New]);
        assert!(report.left_out.iter().any(|part| part.contains("interrupted")), "{report}");
    }
}

#[test]
fn a_killed_campaign_keeps_its_finding_and_leaves_no_worker() {
    let folder = vendor(&[FIRST]);
    let folder = folder.path();
    let mut campaign = under_way(folder);
    campaign.kill().unwrap();
    campaign.wait().unwrap();
    common::wait_until_nothing_works_in(folder);
    assert_eq!(statuses(&night(folder, &[])), [FindingStatus::Known]);
}

#[test]
fn on_a_full_disk_the_report_has_the_trace() {
    let folder = vendor(&[FIRST]);
    // With no room in any file, writes fail as they do on a full disk.
    let mut shell = Command::new("sh");
    shell.args(["-c", "trap '' XFSZ; ulimit -f 0; exec \"$@\"", "sh", ARBCHECK]).args(NIGHT);
    let report = report(shell.current_dir(folder.path()).output().unwrap());
    assert!(report.notes.iter().any(|note| note.contains("cannot save findings in corpus")), "{report}");
    assert!(report.findings[0].replay.contains("--trace"));
    assert!(saved(folder.path()).is_empty());
}

#[test]
fn a_read_only_corpus_serves_a_check_and_stops_a_campaign() {
    let folder = vendor(&[FIRST]);
    let folder = folder.path();
    night(folder, &[]);
    fs::copy(ARBCHECK, folder.join("arbcheck")).unwrap();
    for (path, mode) in [(folder.into(), 0o755), (folder.join("corpus"), 0o555)] {
        fs::set_permissions::<PathBuf>(path, fs::Permissions::from_mode(mode)).unwrap();
    }
    let run = |arguments: &[&str]| loop {
        let mut command = Command::new(folder.join("arbcheck"));
        // Permissions do not bind root.
        if folder.metadata().unwrap().uid() == 0 {
            command.uid(65534);
        }
        match command.args(arguments).current_dir(folder).output() {
            // Another test forked while the copy was open.
            Err(error) if error.kind() == std::io::ErrorKind::ExecutableFileBusy => {}
            output => break output.unwrap(),
        }
    };
    assert!(complaint(run(&NIGHT)).contains("cannot save findings in corpus"));
    let check = report(run(&["check", "vendor.so", "--corpus", "corpus", "--steps", "1", "--json", "-"]));
    assert_eq!(statuses(&check), [FindingStatus::Known]);
    fs::set_permissions(folder.join("corpus"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_typo_in_a_trace_is_named_by_its_line() {
    let folder = vendor(&[]);
    fs::create_dir_all(folder.path().join("corpus/mine")).unwrap();
    let text = "arbcheck trace 1\npriorities 1,2\nresources 1\nreqeust 0 0\n";
    fs::write(folder.path().join("corpus/mine/edited.trace"), text).unwrap();
    assert!(complaint(arbcheck(folder.path(), &NIGHT)).contains("corpus/mine/edited.trace:4: `reqeust`"));
}

#[test]
fn shards_share_a_corpus_and_merge_into_one_report() {
    let folder = vendor(&[FIRST, SECOND]);
    let folder = folder.path();
    let shard = |index| {
        let (shard, file) = (format!("{index}/2"), format!("{index}.json"));
        start(folder, &[&NIGHT[..6], &["--shard", &shard, "--json", &file]].concat())
    };
    for job in [1, 2].map(shard) {
        assert_eq!(job.wait_with_output().unwrap().status.code(), Some(1));
    }
    let merged = report(arbcheck(folder, &["report", "2.json", "1.json", "--json", "-"]));
    assert_eq!((merged.findings.len(), saved(folder).len(), merged.shard), (2, 2, None), "{merged}");
    assert!(complaint(arbcheck(folder, &["report", "1.json", "1.json"])).contains("both shard 1/2"));

    arbcheck(folder, &[&NIGHT[..6], &["--shard", "2/2", "--processes", "2", "--json", "2.json"]].concat());
    assert!(
        complaint(arbcheck(folder, &["report", "1.json", "2.json"])).contains("differ in their topology")
    );

    rebuild(folder, &[]);
    assert!(shard(2).wait_with_output().unwrap().status.success());
    assert!(complaint(arbcheck(folder, &["report", "1.json", "2.json"])).contains("differ in their files"));
    let lone = report(arbcheck(folder, &["report", "2.json", "--json", "-"]));
    assert_eq!(lone.verdict, Verdict::Inconclusive);
    assert!(complaint(arbcheck(folder, &["fuzz", "vendor.so", "--shard", "0/2"])).contains("from 1 to N"));
}

#[test]
fn shards_together_make_the_runs_of_one_check_and_prove_as_much() {
    let folder = vendor(&[]);
    let check = ["check", "vendor.so", "--seed", "1", "--extra-states", "0", "--json", "-", "--shard"];
    let run = |shard| report(arbcheck(folder.path(), &[&check[..], &[shard]].concat()));
    let [whole, parts @ ..] = ["1/1", "1/3", "2/3", "3/3"].map(run);
    assert!(parts.iter().all(|part| part.steps < whole.steps && part.guarantees[0].starts_with("If every")));

    let merge =
        |parts: &[Report]| Report::merge(parts.iter().map(|part| (String::new(), part.clone()))).unwrap();
    let merged = merge(&parts);
    assert_eq!((merged.coverage.runs, merged.guarantees), (whole.coverage.runs, whole.guarantees));
    assert!(merge(&parts[1..]).guarantees.is_empty());
}
