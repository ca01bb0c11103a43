//! Conformance testing for resource arbiters.
