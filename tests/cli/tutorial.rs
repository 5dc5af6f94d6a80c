//! The tutorial shows what its commands print. `WORLDS_BLESS=1` rewrites it to match.

use std::fs;
use std::path::Path;

use crate::common::worlds;

fn output(command: &str, root: &Path) -> String {
    let words = shlex::split(command).unwrap();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cat", file] => fs::read_to_string(root.join(file)).unwrap(),
        ["worlds", arguments @ ..] => {
            let run = worlds(arguments);
            assert_eq!(run.code, Some(0), "{command}: {run:?}");
            run.out
        }
        _ => panic!("cannot run `{command}`"),
    }
}

#[test]
fn the_tutorial_shows_real_output() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let path = root.join("docs/tutorial.md");
    let page = fs::read_to_string(&path).unwrap();
    let (mut replayed, mut in_console) = (String::new(), false);
    for line in page.lines() {
        let is_fence = line.starts_with("```");
        let command = line.strip_prefix("$ ").filter(|_| in_console);
        if is_fence || !in_console || command.is_some() {
            replayed += &format!("{line}\n{}", command.map_or(String::new(), |c| output(c, root)));
        }
        in_console = if is_fence { line == "```console" } else { in_console };
    }
    if std::env::var_os("WORLDS_BLESS").is_some() {
        fs::write(path, &replayed).unwrap();
    } else {
        page.lines().zip(replayed.lines()).for_each(|(shown, printed)| assert_eq!(shown, printed));
    }
}
