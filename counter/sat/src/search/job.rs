//! A branch that one thread offers to the others.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::component::{Component, Store};
use crate::Lit;

/// The second branch of a frame, in a form that any worker can take up.
pub(super) struct Job<V> {
    /// The numbers of the jobs that this one is part of, and last its own.
    pub(super) lineage: Vec<u64>,
    pub(super) assumptions: Vec<Lit>,
    pub(super) store: Store,
    pub(super) component: Component,
    pub(super) claimed: AtomicBool,
    pub(super) value: OnceLock<Option<V>>,
}

impl<V> Job<V> {
    /// Takes the job. Only the first caller gets true.
    pub(super) fn claim(&self) -> bool {
        !self.claimed.swap(true, Relaxed)
    }

    pub(super) fn finish(&self, value: Option<V>) {
        self.value.get_or_init(|| value);
    }
}
