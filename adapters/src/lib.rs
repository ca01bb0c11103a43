//! Adapters and process isolation for arbcheck.
