//! What is recorded of one job: a line of `results.jsonl`.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};
use worlds_method::{Basis, Limit, Verdict};
use worlds_results::Probability;

/// The version of [`Record`]. Lines of another version are kept, and never used.
pub(crate) const FORMAT: u32 = 1;

/// A benchmark instance: a file and what is asked of it. All counters must give the same answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Instance {
    pub file: String,
    pub task: Task,
    /// The competition's task that a propositional file is read as.
    pub kind: Option<String>,
    pub n: Option<usize>,
    pub tau: Option<String>,
    pub query: Option<String>,
    #[serde(flatten)]
    pub variation: Variation,
}

/// The changes that an instance makes to a knowledge base.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Variation {
    /// Values for its `let` lines, as the experiment writes them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
    /// Sizes for its sorts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub sorts: BTreeMap<String, usize>,
    /// The `.db` file of a Markov logic network.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<String>,
}

impl Variation {
    /// Each parameter and each sort with its value, and any evidence.
    pub fn values(&self) -> impl Iterator<Item = (&str, String)> {
        let sizes = self.sorts.iter().map(|(name, size)| (name.as_str(), size.to_string()));
        let evidence = self.evidence.iter().map(|file| ("evidence", file.clone()));
        let parameters = self.parameters.iter().map(|(name, value)| (name.as_str(), value.clone()));
        parameters.chain(sizes).chain(evidence)
    }

    pub fn value(&self, name: &str) -> Option<String> {
        self.values().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// Its values, as in `, rate = 0.1, Film = 20`.
    pub fn details(&self) -> String {
        self.values().map(|(name, value)| format!(", {name} = {value}")).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Task {
    Count,
    /// A count, and from `worlds` the degrees of belief at that size too.
    Belief,
    Limit,
}

/// Where a job lies in the grid.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Setting {
    #[serde(flatten)]
    pub instance: Instance,
    pub counter: String,
    pub engine: Option<String>,
    /// `I/K`, for a part of a split count.
    pub share: Option<String>,
    pub repeat: usize,
    pub time_limit: f64,
    pub memory_limit: Option<u64>,
    pub input_sha256: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_sha256: Option<String>,
    /// The tolerances that were used, if some were left to their defaults. This makes them part of
    /// the key, so that results under different defaults are never mixed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_tau: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Timeout,
    Memout,
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Record {
    pub format: u32,
    #[serde(flatten)]
    pub setting: Setting,
    pub status: Status,
    pub count: Option<String>,
    /// Wall time.
    pub seconds: f64,
    /// The time that the counter gave for itself, which leaves out its start-up.
    pub solve_seconds: Option<f64>,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
    pub beliefs: Vec<Belief>,
    /// The engine that `worlds` counted with, such as `lifted`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine_used: Option<String>,
    /// Why there is no answer.
    pub message: Option<String>,
    pub tool: String,
    pub machine: String,
    pub finished: String,
    /// A hash of everything that the result depends on.
    pub key: String,
}

/// A degree of belief at one size, or in the limit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Belief {
    pub query: String,
    pub probability: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worlds: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub upper: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proved: Option<bool>,
}

impl From<Probability<String>> for Belief {
    fn from(entry: Probability<String>) -> Self {
        let Probability { query, worlds, probability, lower, upper, .. } = entry;
        let (lower, upper) = if lower < upper { (lower, upper) } else { (None, None) };
        Belief { query, probability, worlds, lower, upper, ..Belief::default() }
    }
}

impl From<Limit> for Belief {
    fn from(Limit { query, verdict, estimate, lower, upper, basis, proved, .. }: Limit) -> Self {
        let (verdict, proved) = (Some(verdict), Some(proved));
        Belief { query, probability: estimate, worlds: None, verdict, lower, upper, basis, proved }
    }
}

/// The word that JSON has for a variant of an enum, such as `tolerance-dependent`.
pub(crate) fn word(variant: impl Serialize) -> String {
    serde_json::to_string(&variant).expect("it is plain data").trim_matches('"').to_owned()
}

impl Record {
    /// The time that comparisons use.
    pub fn charged(&self) -> f64 {
        self.solve_seconds.unwrap_or(self.seconds)
    }
}

impl Setting {
    /// The counter with its engine, as tables name it.
    pub fn variant(&self) -> String {
        let counter = &self.counter;
        self.engine.as_ref().map_or(counter.clone(), |engine| format!("{counter}/{engine}"))
    }
}

impl Instance {
    /// All but the file, as in `, N = 4, τ = 1/4`.
    pub fn details(&self) -> String {
        let limit = (self.task == Task::Limit).then(|| ", limit".to_owned());
        let kind = self.kind.as_ref().map(|kind| format!(", {kind}"));
        let n = self.n.map(|n| format!(", N = {n}"));
        let tau = self.tau.as_ref().map(|tau| format!(", τ = {tau}"));
        let query = self.query.as_ref().map(|query| format!(", {query}"));
        [limit, kind, n, Some(self.variation.details()), tau, query].into_iter().flatten().collect()
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} on {}{}", self.variant(), self.instance.file, self.instance.details())?;
        if let Some(share) = &self.share {
            write!(f, ", share {share}")?;
        }
        if self.repeat > 1 {
            write!(f, ", repeat {}", self.repeat)?;
        }
        Ok(())
    }
}

/// This machine's name, processor, cores, memory and system.
pub(crate) fn machine() -> &'static str {
    static MACHINE: OnceLock<String> = OnceLock::new();
    MACHINE.get_or_init(|| {
        let wanted = RefreshKind::nothing()
            .with_cpu(CpuRefreshKind::nothing())
            .with_memory(MemoryRefreshKind::nothing().with_ram());
        let system = System::new_with_specifics(wanted);
        format!(
            "{}: {}, {} cores, {}, {}",
            System::host_name().unwrap_or_default(),
            system.cpus().first().map_or("", |cpu| cpu.brand().trim()),
            system.cpus().len(),
            bytesize::ByteSize(system.total_memory()),
            System::long_os_version().unwrap_or_default(),
        )
    })
}
