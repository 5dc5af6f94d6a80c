//! The `[counter.NAME]` tables of an experiment.

use itertools::Itertools;
use worlds_base::Diagnostic;
use worlds_base::fields::{Fields, Item};

use super::reader::{Reader, parse_job_time, words};
use crate::counter::{Counter, ENCODINGS, PRESETS};
use crate::tuning::MAX_CORES;

const OF_ALL: [&str; 5] = ["args", "threads", "group", "directory", "depends"];
const OF_EXTERNAL: [&str; 8] =
    ["command", "preset", "reads", "encoding", "clean", "startup", "answer", "count_after"];

impl Reader<'_> {
    /// The tables that define counters, by name. Each is checked, whether or not it is used.
    pub(super) fn definitions(&self) -> Result<Vec<(Item, Counter)>, Diagnostic> {
        let mut definitions = Vec::new();
        for tables in self.top.tables("counter")? {
            for name in tables.keys() {
                for table in tables.tables(&name.text)? {
                    let counter = self.define(&name.text, table)?;
                    let place = table.list("command")?.into_iter().next().unwrap_or(name.clone());
                    definitions.push((place, counter));
                }
            }
        }
        Ok(definitions)
    }

    fn define(&self, name: &str, table: Fields) -> Result<Counter, Diagnostic> {
        let table = table.only(&[&OF_ALL[..], &OF_EXTERNAL].concat())?;
        let text = |key| Ok::<_, Diagnostic>(table.item(key)?.map(|item| self.fill(&item.text)));
        let directory = text("directory")?.map_or(self.folder.clone(), |d| self.folder.join(d));
        if !directory.is_dir() {
            return Err(table.error("directory", "there is no such folder"));
        }
        let mut counter = Counter::new(name, &directory);
        let command = match (table.has("command"), table.item("preset")?) {
            (true, Some(_)) => {
                return Err(table.error("preset", "give a command or a preset, not both"));
            }
            (true, None) => Some(words(table, "command")?),
            (false, Some(preset)) => Counter::preset(&preset.among("preset", &presets())?),
            (false, None) => Counter::preset(name),
        };
        match command {
            Some(words) if words.is_empty() => {
                return Err(table.error("command", "the command is empty"));
            }
            Some(words) => counter.set_command(words, |name| self.variables.get(name).cloned()),
            None if !table.has("args") && !table.has("threads") && !name.starts_with("worlds") => {
                return Err(table
                    .error("command", format!("the counter `{name}` has no command"))
                    .help("give it a `command` or a `preset`, or `args` if it is worlds itself"));
            }
            None => {
                if let Some(key) = OF_EXTERNAL.iter().find(|key| table.has(key)) {
                    return Err(
                        table.error(key, format!("`{key}` needs a `command` or a `preset`"))
                    );
                }
            }
        }
        counter.group = text("group")?;
        for pattern in table.list("depends")? {
            counter.programs.extend(self.inputs(&pattern)?.into_iter().map(|input| input.file));
        }
        let configuration = &mut counter.configuration;
        configuration.directory = text("directory")?;
        configuration.arguments =
            words(table, "args")?.iter().map(|word| self.fill(word)).collect();
        let flags = configuration.arguments.iter().flat_map(|word| word.split('='));
        let asked =
            flags.skip_while(|&word| word != "--threads").nth(1).and_then(|k| k.parse().ok());
        configuration.threads = table.number("threads", MAX_CORES)?.or(asked).unwrap_or(1).max(1);
        if table.has("reads") {
            let extension = |item: Item| item.text.trim_start_matches('.').to_lowercase();
            configuration.reads = table.list("reads")?.into_iter().map(extension).collect();
        }
        let encoding = table.item("encoding")?;
        configuration.encoding =
            encoding.map(|e| e.among("encoding", &ENCODINGS.map(|e| e.0))).transpose()?;
        configuration.clean = table.flag("clean")?.unwrap_or(configuration.clean);
        configuration.startup =
            table.parse("startup", parse_job_time)?.unwrap_or(configuration.startup);
        configuration.reading.silent = table.flag("answer")? == Some(false);
        configuration.reading.count_after = text("count_after")?;
        Ok(counter)
    }

    /// The index of the counter that `name` refers to, unless the command line leaves it out.
    pub(super) fn counter(&mut self, name: &Item) -> Result<Option<usize>, Diagnostic> {
        if let Some(index) = self.counters.iter().position(|counter| counter.name == name.text) {
            return Ok(Some(index));
        }
        let defined = self.defined.iter().map(|(_, counter)| counter.name.as_str());
        let names = defined.chain(["worlds"]).chain(presets()).unique().collect_vec();
        name.among("counter", &names).map_err(|error| {
            error.help(format!("or define it in a table [counter.{}]", name.text))
        })?;
        let (place, mut counter) = match self.defined.iter().find(|(_, c)| c.name == name.text) {
            Some(definition) => definition.clone(),
            None => {
                let mut counter = Counter::new(&name.text, &self.folder);
                if let Some(words) = Counter::preset(&name.text) {
                    counter.set_command(words, |name| self.variables.get(name).cloned());
                }
                (name.clone(), counter)
            }
        };
        let only = &self.overrides.only;
        let is_named =
            |name: &String| *name == counter.name || Some(name) == counter.group.as_ref();
        if !only.is_empty() && !only.iter().any(is_named) {
            return Ok(None);
        }
        counter.locate(&self.worlds).map_err(|error| error.at(place.span))?;
        self.counters.push(counter);
        Ok(Some(self.counters.len() - 1))
    }
}

fn presets() -> [&'static str; PRESETS.len()] {
    PRESETS.map(|(name, _)| name)
}
