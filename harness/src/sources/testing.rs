//! Lets a player loose on a sound arbiter.

use super::{Lazy, Player, Run};
use crate::Topology;
use crate::judge::Seek;
use crate::lab::Errand;
use crate::settings::Settings;
use crate::setup::Setup;
use crate::steering::Steering;
use arbcheck_adapters::Build;
use std::collections::BTreeMap;

/// How often each rule fires, with three processes of which the last outranks the others.
pub(super) fn firings<P: Player + 'static>(
    spec: &str,
    source: &str,
    flag: &str,
    player: impl Fn() -> P,
) -> BTreeMap<String, u64> {
    let source = format!("{}/tests/arbiters/{source}", env!("CARGO_MANIFEST_DIR"));
    let library =
        Build { files: vec![source.into()], flags: vec![flag.into()], sanitize: None }.compile().unwrap();
    let mut settings = Settings::default();
    settings.spec.spec = spec.into();
    let setup = Setup::new(&library, &settings, None).unwrap();
    let run = Lazy(1, |_| Some(Run::on(Topology::new(vec![1, 1, 2], 1).unwrap()).then(player())));
    let outcome =
        setup.lab(&library, None).fly(&Errand::new(&run, &Steering::default(), Seek::AnyFault)).unwrap();
    assert_eq!(outcome.failure, None);
    let mut firings = BTreeMap::new();
    for (index, rule) in setup.spec.rules().iter().enumerate() {
        *firings.entry(rule.name.clone()).or_default() += outcome.ledger.tally.rule(index);
    }
    firings
}
