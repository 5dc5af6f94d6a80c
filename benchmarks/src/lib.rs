//! Batch experiments, external counters and reports for Random Worlds.
