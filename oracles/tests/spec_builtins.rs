//! The built-in specs.

use arbcheck_oracles::spec::Spec;

#[test]
fn builtins_pass_the_checks_of_a_users_spec() {
    for name in Spec::BUILTIN {
        let spec = Spec::parse(name, Spec::builtin_text(name).unwrap(), &[]).unwrap();
        assert_eq!(spec.name(), *name);
    }
}
