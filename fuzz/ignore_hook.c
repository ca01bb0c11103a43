/* Takes the place of the coverage hooks for the Rust code of `c_library`. See build.rs. */
void ignore_hook(void) {}
