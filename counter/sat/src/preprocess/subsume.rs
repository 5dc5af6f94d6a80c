//! Subsumption, and strengthening by self-subsuming resolution (Eén and Biere, 2005).

use worlds_base::{Meter, Stop};

use super::formula::{Formula, Id};
use crate::Lit;
use crate::tuning::{HUGE_CLAUSE, SUBSUMER_OCCURRENCES};

/// How one clause bears on another.
pub(super) enum Relation {
    None,
    Subsumes,
    /// Their resolvent is the other without this literal.
    Strengthens(Lit),
}

#[inline]
pub(super) fn relation(small: &[Lit], large: &[Lit]) -> Relation {
    let (mut rest, mut relation) = (large.iter(), Relation::Subsumes);
    for &lit in small {
        match rest.find(|other| other.var() >= lit.var()) {
            Some(&other) if other == lit => {}
            Some(&other) if other == !lit && matches!(relation, Relation::Subsumes) => {
                relation = Relation::Strengthens(other);
            }
            _ => return Relation::None,
        }
    }
    relation
}

impl Formula {
    /// Tries each new clause on all others.
    pub(super) fn subsume(&mut self, meter: &mut Meter) -> Result<(), Stop> {
        self.propagate();
        while self.subsumed_to < self.end() && !self.is_refuted {
            self.subsume_with(self.subsumed_to as Id);
            self.subsumed_to += 1;
            self.propagate();
            meter.tick(self.take_steps())?;
        }
        Ok(())
    }

    fn subsume_with(&mut self, id: Id) {
        let Some(&rarest) = self.lits(id).iter().min_by_key(|lit| self.degree(lit.var())) else {
            return;
        };
        if self.degree(rarest.var()) > SUBSUMER_OCCURRENCES {
            return;
        }
        let signature = self.clause(id).signature;
        for lit in [rarest, !rarest] {
            self.tidy(lit);
            let length = self.occurrences(lit).len();
            self.steps += 10 + 3 * length as u64;
            for place in 0..length {
                let other = self.occurrences(lit)[place];
                if signature & !self.clause(other).signature != 0
                    || other == id
                    || self.lits(other).len() > HUGE_CLAUSE
                {
                    continue;
                }
                self.steps += 10 + self.lits(other).len() as u64;
                match relation(self.lits(id), self.lits(other)) {
                    Relation::None => {}
                    Relation::Subsumes => self.remove(other),
                    Relation::Strengthens(spare) => _ = self.rewrite(other, |lit| lit != spare),
                }
            }
        }
    }

    /// Adds a clause that the others imply, as strengthened by them, unless one subsumes it.
    pub(super) fn add_unless_subsumed(&mut self, lits: &[Lit]) {
        let signature = lits.iter().fold(0u64, |bits, lit| bits | 1 << (lit.var().index() % 64));
        // A subsumer has two literals, so it is found without the longest list.
        let commonest = lits.iter().copied().max_by_key(|&lit| self.count(lit));
        for &lit in lits.iter().filter(|&&lit| Some(lit) != commonest) {
            if self.count(lit) > SUBSUMER_OCCURRENCES {
                continue;
            }
            self.tidy(lit);
            self.steps += 5 + 3 * self.count(lit) as u64;
            let mut candidates = self
                .occurrences(lit)
                .iter()
                .filter(|&&id| self.clause(id).signature & !signature == 0);
            match candidates.find_map(|&id| {
                Some(relation(self.lits(id), lits)).filter(|r| !matches!(r, Relation::None))
            }) {
                Some(Relation::Strengthens(spare)) => {
                    self.add(lits.iter().copied().filter(|&lit| lit != spare));
                    return;
                }
                Some(_) => return,
                None => {}
            }
        }
        self.add(lits.iter().copied());
    }
}
