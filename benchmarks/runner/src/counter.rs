//! A counter: `worlds` with some arguments, or another tool.

use std::env;
use std::iter::once;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use worlds_base::os::is_executable;
use worlds_base::{Diagnostic, Remedy};
use worlds_counter::encoding::Encoding;

use crate::answer::Reading;
use crate::fingerprint::{Fingerprint, sha256};
use crate::template;

/// The adapter for the peers on PyPI. It is part of the executable, so it needs no checkout.
pub(crate) const ADAPTER: &str = include_str!("../adapters/pypi.py");

pub(crate) const PRESETS: [(&str, &str); 9] = [
    ("ganak", "ganak {}"),
    ("d4", "d4 -mc {}"),
    ("d4v2", "counter -i {}"),
    ("sharpsat-td", "sharpSAT -decot 1 -decow 100 -tmpdir {tmp} -cs 3500 {}"),
    ("gpmc", "gpmc {}"),
    ("tididi", "tididi --output-format mcc {}"),
    ("pyganak", "{python} {adapter} pyganak {} {seconds}"),
    ("d4solver", "{python} {adapter} d4solver {} {seconds}"),
    ("tididi-cnf", "{python} {adapter} tididi-cnf {} {seconds}"),
];

/// The names that each job fills in.
const PLACEHOLDERS: [&str; 14] = [
    "worlds",
    "tmp",
    "adapter",
    "seconds",
    "milliseconds",
    "mebibytes",
    "threads",
    "n",
    "tau",
    "parameters",
    "sorts",
    "evidence",
    "query",
    "repeat",
];

pub(crate) const ENCODINGS: [(&str, Encoding); 3] = [
    ("diagram", Encoding::Diagram),
    ("totalizer", Encoding::Totalizer),
    ("adder", Encoding::Adder),
];

/// The extensions of scripts and settings. Other files that a command names are not hashed,
/// because the command may be writing them.
const SOURCES: [&str; 15] = [
    "py", "sh", "bash", "pl", "rb", "js", "jl", "jar", "toml", "yaml", "yml", "ini", "cfg", "conf",
    "clq",
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Counter {
    pub name: String,
    /// Counters of one group are variants of one tool, and the best stands for it.
    pub group: Option<String>,
    #[serde(rename = "recipe")]
    pub configuration: Configuration,
    pub directory: PathBuf,
    /// The version of the tool, for people to read.
    pub tool: String,
    /// The programs and scripts that it runs, and the other files that it is known to read.
    pub programs: Vec<Fingerprint>,
}

/// The settings that can change a counter's results.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Configuration {
    /// Absent for `worlds` itself.
    pub command: Option<Vec<String>>,
    pub arguments: Vec<String>,
    /// Where it runs, as the experiment puts it.
    pub directory: Option<String>,
    /// The extensions of files that it takes as they are.
    pub reads: Vec<String>,
    /// How a grounding's sums become clauses.
    pub encoding: Option<String>,
    /// Whether a CNF is first rewritten in the competition's strict form.
    pub clean: bool,
    pub threads: usize,
    /// Time allowed past the limit, for a tool that reports its own time.
    pub startup: Duration,
    pub reading: Reading,
}

impl Counter {
    /// `worlds` itself on one thread.
    pub fn new(name: &str, directory: &Path) -> Self {
        let configuration = Configuration {
            command: None,
            arguments: Vec::new(),
            directory: None,
            reads: vec!["cnf".to_owned()],
            encoding: None,
            clean: false,
            threads: 1,
            startup: Duration::ZERO,
            reading: Reading::default(),
        };
        Counter {
            name: name.to_owned(),
            group: None,
            configuration,
            directory: directory.to_owned(),
            tool: String::new(),
            programs: Vec::new(),
        }
    }

    /// The words of a preset's command.
    pub fn preset(name: &str) -> Option<Vec<String>> {
        let (_, command) = PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name))?;
        Some(command.split(' ').map(str::to_owned).collect())
    }

    /// Makes this the tool that `words` run. The file goes last if they do not place it.
    pub fn set_command(
        &mut self,
        mut words: Vec<String>,
        variable: impl Fn(&str) -> Option<String>,
    ) {
        if !words.iter().any(|word| word.contains("{}")) {
            words.push("{}".to_owned());
        }
        let value = |name: &str| variable(name).or((name == "python").then(|| "python3".into()));
        self.configuration.command =
            Some(words.iter().map(|word| template::fill(word, value)).collect());
        if self.package().is_some() {
            self.configuration.clean = true;
            self.configuration.startup = Duration::from_secs(1);
        }
    }

    /// The PyPI package that it runs through the adapter.
    pub fn package(&self) -> Option<&str> {
        match self.configuration.command.as_deref()? {
            [_, adapter, package, ..] if adapter == "{adapter}" => Some(package),
            _ => None,
        }
    }

    /// Whether it is `worlds`, which a report compares with all the others.
    pub fn is_ours(&self) -> bool {
        self.configuration.command.as_ref().is_none_or(|words| words[0] == "{worlds}")
    }

    /// Finds the tool, and notes its version.
    pub fn locate(&mut self, worlds: &Fingerprint) -> Result<(), Diagnostic> {
        let version = |name: &str, program: &Fingerprint| {
            format!("{name} (sha256 {})", &program.sha256[..12])
        };
        self.check_placeholders()?;
        let named = self.named_files();
        if self.is_ours() {
            self.tool = version(concat!("worlds ", env!("CARGO_PKG_VERSION")), worlds);
        } else {
            let program = self.program()?;
            // A program that may be run but not read has no hash, so only its name is noted.
            let own = Fingerprint::of(&program).ok();
            let name = |path: &Path| path.file_name().unwrap_or_default().display().to_string();
            // For `python3 count.py`, the version is that of the script and not of Python.
            let first = self.words().skip(1).find(|word| !word.starts_with('-'));
            let script = named.iter().find(|file| first.is_some_and(|w| file.path.ends_with(w)));
            self.tool = match (self.package(), script.or(own.as_ref())) {
                (Some(package), _) => package_version(&program, package).map_err(|error| {
                    error
                        .help("or use another Python")
                        .remedy(Remedy::SetVariable("python".to_owned()))
                })?,
                (None, Some(file)) => version(&name(&file.path), file),
                (None, None) => name(&program),
            };
            self.programs.extend(own);
        }
        self.programs.extend(named);
        if self.is_ours() || self.words().any(|word| word.contains("{worlds}")) {
            self.programs.push(worlds.clone());
        }
        Ok(())
    }

    /// Its command, if it has one, and then its arguments.
    pub fn words(&self) -> impl Iterator<Item = &String> {
        self.configuration.command.iter().flatten().chain(&self.configuration.arguments)
    }

    /// The scripts, settings and weights that its words name, alone or after `--flag=`.
    fn named_files(&self) -> Vec<Fingerprint> {
        let words = self.words().skip(usize::from(self.configuration.command.is_some()));
        let parts = words.flat_map(|word| word.splitn(1 + usize::from(word.starts_with('-')), '='));
        let named = once("").chain(parts).tuple_windows().filter_map(|(flag, name)| {
            let path = self.directory.join(name);
            let is_source = path.extension().is_some_and(|e| SOURCES.iter().any(|s| e == *s));
            let is_read = is_source || flag == "--weights" || is_executable(&path);
            (is_read && path.is_file()).then_some(path)
        });
        named.flat_map(|path| Fingerprint::of(&path)).collect()
    }

    /// Refuses a `{name}` that nothing will fill. A word with a blank or a `$` is taken to be
    /// code for a shell, whose braces are its own.
    pub fn check_placeholders(&self) -> Result<(), Diagnostic> {
        let words = self.words().filter(|word| !word.contains([' ', '\n', '$']));
        let mut names = words.flat_map(|word| template::names(word));
        names.find(|name| !PLACEHOLDERS.contains(name)).map_or(Ok(()), |name| {
            Err(Diagnostic::new(format!("`{{{name}}}` has no value"))
                .help("`{}` stands for the file")
                .remedy(Remedy::SetVariable(name.to_owned())))
        })
    }

    /// The executable that an external counter's command starts.
    pub fn program(&self) -> Result<PathBuf, Diagnostic> {
        let name = self.configuration.command.as_ref().map_or("", |words| &words[0]);
        let search = if name.contains('/') { None } else { env::var_os("PATH") };
        let mut places = env::split_paths(search.as_deref().unwrap_or_default());
        let found = places.find_map(|place| {
            Some(self.directory.join(place).join(name)).filter(|path| is_executable(path))
        });
        found.ok_or_else(|| {
            let help = match self.directory.join(name) {
                path if !path.is_file() => "install it, or give its path".to_owned(),
                path if is_executable(&path) => format!("write ./{name}"),
                _ => format!("make it executable: chmod +x {name}"),
            };
            Diagnostic::new(format!("cannot find the program `{name}`")).help(help)
        })
    }

    /// A hash of everything about this counter that its results depend on.
    pub fn identity(&self) -> String {
        let programs: Vec<&str> = self.programs.iter().map(|p| p.sha256.as_str()).collect();
        let adapter = self.package().map(|_| ADAPTER);
        let all = (&self.configuration, &self.tool, programs, adapter, env!("CARGO_PKG_VERSION"));
        sha256(serde_json::to_vec(&all).expect("a configuration is plain data"))
    }
}

pub(crate) fn package_version(python: &Path, package: &str) -> Result<String, Diagnostic> {
    let script = "import sys, importlib.metadata as m; print(m.version(sys.argv[1]))";
    match Command::new(python).args(["-c", script, package]).output() {
        Ok(output) if output.status.success() => {
            Ok(format!("{package} {}", String::from_utf8_lossy(&output.stdout).trim()))
        }
        _ => Err(Diagnostic::new(format!("{} has no package {package}", python.display()))
            .help(format!("pip install {package}"))),
    }
}
