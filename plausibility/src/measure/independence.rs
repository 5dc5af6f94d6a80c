//! Strong and weak independence, of events and of families of events.

use itertools::{Itertools, iproduct};

use super::{Comparison, Event, Measure};

/// The nonempty events that take each member of `family` or its complement. They partition `whole`.
pub fn atoms(whole: Event, family: &[Event]) -> Vec<Event> {
    family.iter().fold(vec![whole], |atoms, &event| {
        let halves = atoms.into_iter().flat_map(|atom| [atom & event, atom - event]);
        halves.filter(|half| !half.is_empty()).collect()
    })
}

/// Ind_s(a, b | c): given `c`, learning `b` does not change the plausibility of `a`.
pub fn strong(measure: &dyn Measure, a: Event, b: Event, c: Event) -> bool {
    measure.is_null(b & c) || measure.compare_given(a.given(c), a.given(b & c)) == Comparison::Equal
}

/// Ind_w(a, b | c): given `c`, learning `b` does not change the order of the atoms over `a`.
pub fn weak(measure: &dyn Measure, a: &[Event], b: Event, c: Event) -> bool {
    let mut atoms = atoms(measure.whole(), a);
    // The definition counts an empty atom too, which shows whether another has become null.
    if a.len() >= usize::BITS as usize || atoms.len() < 1 << a.len() {
        atoms.push(Event::EMPTY);
    }
    let stands = |x: Event, y: Event, on| measure.compare_given(x.given(on), y.given(on));
    measure.is_null(b & c)
        || atoms.iter().array_combinations().all(|[&x, &y]| stands(x, y, c) == stands(x, y, b & c))
}

/// IND_s(a, b | c): [`strong`] for all atoms over the three families.
pub fn strong_families(measure: &dyn Measure, a: &[Event], b: &[Event], c: &[Event]) -> bool {
    let [a, b, c] = [a, b, c].map(|family| atoms(measure.whole(), family));
    iproduct!(&a, &b, &c).all(|(&x, &y, &z)| strong(measure, x, y, z))
}

/// IND_w(a, b | c): [`weak`] for all atoms over the last two families.
pub fn weak_families(measure: &dyn Measure, a: &[Event], b: &[Event], c: &[Event]) -> bool {
    let [b, c] = [b, c].map(|family| atoms(measure.whole(), family));
    iproduct!(&b, &c).all(|(&y, &z)| weak(measure, a, y, z))
}
