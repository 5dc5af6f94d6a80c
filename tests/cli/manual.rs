//! The manual shows what its commands print, and its links lead somewhere.
//!
//! `WORLDS_BLESS=1` rewrites each `console` block to match.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::worlds;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The path and text of every page.
fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let folders = ["", "docs", "docs/internals"].map(|folder| Path::new(ROOT).join(folder));
    let files = folders.into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let pages = files.map(|file| file.unwrap().path());
    pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

fn output(command: &str) -> String {
    let words = shlex::split(command).unwrap();
    match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["cat", file] => fs::read_to_string(Path::new(ROOT).join(file)).unwrap(),
        ["worlds", arguments @ ..] => {
            let run = worlds(arguments);
            assert_eq!(run.code, Some(0), "{command}: {run:?}");
            run.out
        }
        _ => panic!("cannot run `{command}`"),
    }
}

#[test]
fn the_manual_shows_real_output() {
    for (path, page) in pages() {
        let (mut replayed, mut in_console) = (String::new(), false);
        for line in page.lines() {
            let is_fence = line.starts_with("```");
            let command = line.strip_prefix("$ ").filter(|_| in_console);
            if is_fence || !in_console || command.is_some() {
                replayed += &format!("{line}\n{}", command.map(output).unwrap_or_default());
            }
            in_console = if is_fence { line == "```console" } else { in_console };
        }
        if std::env::var_os("WORLDS_BLESS").is_some() {
            fs::write(path, &replayed).unwrap();
        } else {
            for (shown, printed) in page.lines().zip(replayed.lines()) {
                assert_eq!(shown, printed, "in {}", path.display());
            }
        }
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
    title.replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
}

fn resolves(link: &str, page: &Path) -> bool {
    let (file, section) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let has_section =
        |text: String| text.lines().any(|line| line.starts_with('#') && anchor(line) == section);
    target.exists() && (section.is_empty() || fs::read_to_string(target).is_ok_and(has_section))
}

#[test]
fn every_link_and_every_example_of_the_manual_exists() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        let links = page.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        let links = links.filter(|link| !link.contains("://") && !resolves(link, &path));
        let words = page.split(|c: char| c.is_whitespace() || "`\"".contains(c));
        let files = words.filter(|word| word.starts_with("examples/") && !word.contains('*'));
        let files = files.filter(|file| !Path::new(ROOT).join(file).exists());
        broken.extend(links.chain(files).map(|name| format!("{}: {name}", path.display())));
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
