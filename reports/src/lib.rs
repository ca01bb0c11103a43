//! Reports and their renderers for arbcheck.
