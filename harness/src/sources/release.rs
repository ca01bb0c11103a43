//! Ends every hold in the middle of a run.

use super::Player;
use crate::judge::{Judge, Stop};
use arbcheck_oracles::Input;

/// The holders of resource 0 free in turn. That shows a waiter who was lost, before a walk can let it withdraw.
pub(crate) struct Release;

impl Player for Release {
    fn play(&self, judge: &mut Judge) -> Result<(), Stop> {
        for _ in 0..judge.referee().members(0).len() {
            if let Some(holder) = judge.holder(0) {
                judge.send(Input::free(holder.into(), 0))?;
                judge.settle()?;
            }
        }
        Ok(())
    }
}
