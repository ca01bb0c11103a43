//! Faulty arbiters, made by editing the text of a built-in spec.

pub mod edits;
pub mod interpreter;
pub mod product;

use arbcheck_oracles::spec::{Rule, Spec};
use edits::{Draft, Edit};

/// A built-in spec with values for its parameters.
#[derive(Clone)]
pub struct Original {
    pub spec: Spec,
    pub params: Vec<(String, String)>,
}

impl Original {
    /// Every built-in spec, and a queue whose parameters switch on the rules that are off by default.
    pub fn all() -> impl Iterator<Item = Self> {
        let bounded: &[_] = &[("capacity", "2"), ("misuse", "ignore")];
        Spec::BUILTIN.iter().map(|&name| (name, &[][..])).chain([("fifo", bounded)]).map(|(name, params)| {
            let params: Vec<_> = params.iter().map(|&(name, value)| (name.into(), value.into())).collect();
            Self { spec: Spec::builtin(name, &params).unwrap(), params }
        })
    }

    /// What the edit makes of each rule. A rule that forbids its input is never exercised.
    pub fn mutants(&self, edit: Edit) -> Vec<Mutant> {
        let mut mutants = Vec::new();
        for rule in self.spec.rules().iter().filter(|rule| !rule.forbids) {
            let draft = Draft::new(&self.spec, rule);
            for lines in edit(&draft) {
                let name =
                    format!("{} {:?}, {}: {}", self.spec.name(), self.params, draft.state, lines.join("; "));
                mutants.push(Mutant { name, text: self.replace(rule, &draft.state, &lines.join("\n")) });
            }
        }
        mutants
    }

    /// The text of the spec with other lines in place of a rule, and a counter for them to use.
    fn replace(&self, rule: &Rule, state: &str, replacement: &str) -> String {
        let mut lines: Vec<_> = Spec::builtin_text(self.spec.name()).unwrap().lines().collect();
        if rule.file == format!("{}.spec", self.spec.name()) {
            let continued =
                lines[rule.line..].iter().take_while(|line| line.trim().starts_with("->")).count();
            lines.splice(rule.line - 1..rule.line + continued, [replacement]);
        } else {
            // An inherited rule gives way to one of the same name.
            lines.extend([state, replacement]);
        }
        let header = lines.iter().position(|line| line.starts_with("spec ")).unwrap();
        lines.insert(header + 1, edits::COUNTER);
        lines.join("\n") + "\n"
    }
}

/// The text of a spec with one rule edited. It may not compile.
pub struct Mutant {
    pub name: String,
    pub text: String,
}

/// The `state` line under which the rule's file describes a state, or else any built-in file does.
fn state_line(rule: &Rule, state: &str) -> &'static str {
    let files = [rule.file.trim_end_matches(".spec")].into_iter().chain(Spec::BUILTIN.iter().copied());
    let mut lines = files.flat_map(|name| Spec::builtin_text(name).unwrap().lines());
    lines
        .find(|line| line.strip_prefix("state ").and_then(|rest| rest.split('(').next()) == Some(state))
        .unwrap()
}
