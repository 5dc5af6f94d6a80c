//! What the tests of every crate share: random knowledge bases, the examples and their known answers.

mod generate;

use std::path::Path;

pub use generate::{Profile, seeds};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

/// The path of an example, from its name, such as `elephant`, or from a case name in a table, such
/// as `paper/elephant`.
pub fn example(case: &str) -> String {
    let name = case.rsplit('/').next().unwrap();
    let topics = std::fs::read_dir(format!("{ROOT}/examples")).unwrap();
    let folders =
        topics.map(|topic| topic.unwrap().path()).chain([Path::new(ROOT).join("examples")]);
    let found = folders.map(|folder| folder.join(format!("{name}.kb"))).find(|path| path.exists());
    found.unwrap_or_else(|| panic!("no example is called {name}")).to_str().unwrap().to_owned()
}

/// The rows of a table in `tests/cases`, without its header.
pub fn table(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!("{ROOT}/tests/cases/{name}")).unwrap();
    text.lines().skip(1).map(|row| row.split('\t').map(str::to_owned).collect()).collect()
}
