//! Needs `arbcheck` under `[dev-dependencies]`.

mod arbiter;

use arbcheck::Form;
use std::time::Duration;

#[test]
fn the_arbiter_conforms() {
    arbiter::check().assert_conforms();
}

/// `MINUTES=480 cargo test --release --test conformance -- --ignored`
#[test]
#[ignore = "a campaign, for the night"]
fn campaign() {
    let number = |name| std::env::var(name).map_or(1, |text| text.parse().expect(name));
    (arbiter::check().fuzz())
        .time(Duration::from_secs(60 * number("MINUTES") as u64))
        .shard(number("SHARD"), number("SHARDS"))
        .save(Form::Json, format!("shard-{}.json", number("SHARD")))
        .assert_conforms();
}
