//! Batch experiments, external counters and reports for Random Worlds.
//!
//! An [`Experiment`] is read from TOML into series of jobs. A [`Run`] executes those that its
//! folder has no result for, on this machine or through Slurm, and writes a [`Report`].
//! [`External`] counts a single problem with another tool. Every command runs under a [`supervisor`],
//! so both need the path of the `worlds` executable.

mod answer;
mod count;
mod counter;
mod execute;
mod experiment;
mod external;
mod fingerprint;
mod journal;
mod record;
mod report;
mod run;
mod schedule;
mod slurm;
pub mod supervisor;
mod template;
mod tuning;
mod workload;
mod workspace;

pub use experiment::{Experiment, Overrides, parse_job_time};
pub use external::External;
pub use report::{Report, Table};
pub use run::{Activity, Listed, Run};
pub use slurm::run_task;
