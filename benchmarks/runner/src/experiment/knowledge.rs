//! What an experiment must know of its knowledge bases before anything runs: whether its settings suit
//! them, and which sizes and tolerances their jobs will have.

use std::collections::BTreeMap;

use itertools::Itertools;
use worlds_base::fields::{Fields, Item};
use worlds_base::number::parse_rational;
use worlds_base::units::parse_sizes;
use worlds_base::{Diagnostic, Source};
use worlds_finite::{Tau, describe_setting};
use worlds_language::{Additions, KnowledgeBase, Theory};

use super::files::Input;
use crate::record::Variation;
use crate::tuning::MAX_JOBS;

/// Reads one setting of the tolerances, such as `1/4` or `0.1 survey=0.01`, into words that are
/// each a value of `--tau`.
pub(super) fn tolerances(text: &str) -> Result<String, Diagnostic> {
    if text.contains(',') {
        return Err(Diagnostic::new(
            "a setting has no comma: write decimals with a point, and a grid as a list",
        ));
    }
    let text = text.split('=').map(str::trim).join("=").split_whitespace().join(" ");
    flags(&text).map(|_| text)
}

fn flags(words: &str) -> Result<Vec<Tau>, Diagnostic> {
    words.split(' ').map(str::parse).collect()
}

/// The tolerances at size `n`, if the setting `tau` may leave some of them to their defaults.
pub(super) fn default_tau(theory: &Theory, tau: Option<&str>, n: usize) -> Option<String> {
    let sets_all = tau.is_some_and(|tau| tau.split(' ').any(|word| !word.contains('=')));
    if sets_all || theory.tolerances.is_empty() {
        return None;
    }
    let flags = tau.map_or(Ok(Vec::new()), flags).ok()?;
    Some(describe_setting(theory, Tau::settings_at(&flags, theory, n).ok()?.first()?))
}

/// The tables `parameters` and `sorts` of one set: each name, with the values to try.
pub(super) struct Sweep {
    parameters: Vec<(Item, Vec<String>)>,
    sorts: Vec<(Item, Vec<usize>)>,
}

impl Sweep {
    /// Reads each table from the part of the file that has it.
    pub fn read(parameters: Fields, sorts: Fields) -> Result<Self, Diagnostic> {
        let number = |text: &str| parse_rational(text).map(|_| vec![text.to_owned()]);
        let parameters = axes(parameters, "parameters", number)?;
        Ok(Sweep { parameters, sorts: axes(sorts, "sorts", parse_sizes)? })
    }

    /// For a `.wfomcs` or `.mln` file, each size of its sorts with each file of `evidence`, though
    /// at most one more than [`MAX_JOBS`].
    pub fn of_model(&self, evidence: &[Input]) -> Vec<Variation> {
        let names = evidence.iter().map(|file| Some(file.name.clone())).pad_using(1, |_| None);
        let all = self.sizes().cartesian_product(names.collect_vec()).take(MAX_JOBS + 1);
        all.map(|(sorts, evidence)| Variation { sorts, evidence, ..Variation::default() }).collect()
    }

    fn sizes(&self) -> impl Iterator<Item = BTreeMap<String, usize>> + Clone {
        choices(self.sorts.iter().map(|(name, sizes)| (&name.text, &sizes[..])))
    }
}

fn axes<T>(
    fields: Fields,
    key: &str,
    parse: impl Fn(&str) -> Result<Vec<T>, Diagnostic>,
) -> Result<Vec<(Item, Vec<T>)>, Diagnostic> {
    let mut axes = Vec::new();
    for table in fields.tables(key)? {
        for name in table.keys() {
            let items = table.list(&name.text)?;
            let values = items.iter().map(|item| item.parse(&parse)).flatten_ok();
            let values: Vec<T> = values.take(MAX_JOBS + 1).try_collect()?;
            if values.is_empty() {
                return Err(name.span.error(format!("`{}` has no values", name.text)));
            }
            axes.push((name, values));
        }
    }
    Ok(axes)
}

/// A `.kb` file of an experiment. A fault of the file itself is left for its jobs to record.
pub(super) struct Knowledge<'a> {
    name: &'a str,
    /// It is `None` if the file has a fault.
    read: Option<(Source, KnowledgeBase)>,
}

impl<'a> Knowledge<'a> {
    pub fn new(input: &'a Input) -> Self {
        let read = Source::read(&input.file.path).ok().and_then(|source| {
            KnowledgeBase::read(&source, &Additions::default()).ok().map(|known| (source, known))
        });
        Knowledge { name: &input.name, read }
    }

    /// The theory that a job will count. It is `None` if the file has a fault.
    pub fn theory(
        &self,
        variation: &Variation,
        query: Option<&str>,
    ) -> Result<Option<Theory>, Diagnostic> {
        let Some((source, _)) = &self.read else { return Ok(None) };
        let parameters = variation
            .parameters
            .iter()
            .map(|(name, value)| Ok::<_, Diagnostic>((name.clone(), parse_rational(value)?)));
        let queries = query.into_iter().map(str::to_owned).collect();
        let additions =
            Additions { queries, parameters: parameters.try_collect()?, given: Vec::new() };
        let mut theory = KnowledgeBase::read(source, &additions)?.theory;
        variation
            .sorts
            .iter()
            .try_for_each(|(name, &size)| theory.vocabulary.resize(name, size))?;
        Ok(Some(theory))
    }

    /// Makes an error point at the setting that does not suit this file.
    fn blame(&self, setting: &Item, mut error: Diagnostic) -> Diagnostic {
        error.message = format!("for {}, {}", self.name, error.message);
        error.at(setting.span.clone())
    }

    /// Refuses queries that cannot be asked of it, and names of tolerances that it lacks.
    pub fn check(&self, tau: &[Item], queries: &[Item]) -> Result<(), Diagnostic> {
        let Some((_, known)) = &self.read else { return Ok(()) };
        let mut theories = Vec::from_iter(queries.is_empty().then(|| known.theory.clone()));
        for query in queries {
            let asked = self.theory(&Variation::default(), Some(&query.text));
            theories.extend(asked.map_err(|error| self.blame(query, error))?);
        }
        // One bare number suits every knowledge base.
        let named = tau.iter().filter(|tau| tau.text.contains(['=', ' ']));
        for (theory, tau) in theories.iter().cartesian_product(named) {
            let flags = tau.parse(|text| flags(&tolerances(text)?))?;
            if Tau::grid(&flags, theory).map_err(|error| self.blame(tau, error))?.len() > 1 {
                return Err(tau
                    .span
                    .error("this sets a tolerance twice")
                    .help("write a grid as a list"));
            }
        }
        Ok(())
    }

    /// Every combination of the sweep's values, though at most one more than [`MAX_JOBS`]. Each of
    /// the `variables` that names a parameter gives its values, with commas between them.
    pub fn variations(
        &self,
        sweep: &Sweep,
        variables: &[(String, String)],
    ) -> Result<Vec<Variation>, Diagnostic> {
        let mut parameters = BTreeMap::new();
        for (name, values) in &sweep.parameters {
            let parameters_alone = [(name.text.clone(), values[0].clone())].into();
            let trial = Variation { parameters: parameters_alone, ..Variation::default() };
            self.theory(&trial, None).map_err(|error| self.blame(name, error))?;
            parameters.insert(&name.text, values.clone());
        }
        let own = self.read.iter().flat_map(|(_, known)| &known.parameters);
        for (name, list) in
            variables.iter().filter(|(name, _)| own.clone().any(|(own, _)| own == name))
        {
            let values = list.split(',').map(|value| value.trim().to_owned()).collect_vec();
            if let Some(Diagnostic { message, .. }) =
                values.iter().find_map(|value| parse_rational(value).err())
            {
                return Err(Diagnostic::new(format!("for the parameter `{name}`, {message}")));
            }
            parameters.insert(name, values);
        }
        for (name, sizes) in &sweep.sorts {
            let trial =
                Variation { sorts: [(name.text.clone(), sizes[0])].into(), ..Variation::default() };
            self.theory(&trial, None).map_err(|error| self.blame(name, error))?;
        }
        let parameters = parameters.iter().map(|(&name, values)| (name, &values[..]));
        let all = choices(parameters).cartesian_product(sweep.sizes()).take(MAX_JOBS + 1);
        Ok(all.map(|(parameters, sorts)| Variation { parameters, sorts, evidence: None }).collect())
    }
}

/// Every way to give each name one of its values.
fn choices<'a, T: Clone + 'a>(
    axes: impl Iterator<Item = (&'a String, &'a [T])>,
) -> impl Iterator<Item = BTreeMap<String, T>> + Clone {
    let axes =
        axes.map(|(name, values)| values.iter().map(move |value| (name.clone(), value.clone())));
    axes.multi_cartesian_product().map(BTreeMap::from_iter)
}
