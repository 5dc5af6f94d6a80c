//! A smaller theory made from some statements of a larger one.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::{Formula, Pred, Statement, Symbol, Term, Theory, Tolerance};

/// A theory over only the symbols and tolerances that it uses, and where those came from.
#[derive(Clone, Debug)]
pub struct Restriction {
    /// The smaller theory, with its own numbering.
    pub theory: Theory,
    /// The symbols of the larger theory that it keeps.
    pub symbols: BTreeSet<Symbol>,
    /// The larger theory's index of each of its tolerances.
    pub tolerances: Vec<Tolerance>,
}

impl Restriction {
    /// Given a value for each tolerance of the larger theory, those of the smaller.
    pub fn select<T: Clone>(&self, values: &[T]) -> Vec<T> {
        self.tolerances.iter().map(|tolerance| values[tolerance.0].clone()).collect()
    }
}

impl Theory {
    /// The statements at these indices, with `queries` written in this theory's symbols. The
    /// axioms of an order must be kept or dropped together. Every sort is kept, under its own number.
    pub fn restrict(&self, statements: &[usize], queries: Vec<Statement>) -> Restriction {
        let statements = statements.iter().map(|&i| self.statements[i].clone()).collect();
        self.restrict_to(statements, queries)
    }

    /// [`Theory::restrict`], for any statements that are written in this theory's symbols.
    pub(crate) fn restrict_to(
        &self,
        statements: Vec<Statement>,
        queries: Vec<Statement>,
    ) -> Restriction {
        let theory = Theory { statements, queries, ..Theory::default() };
        let symbols = theory.formulas().flat_map(Formula::symbols).collect();
        self.renumber(theory, symbols)
    }

    /// A theory of no statements, over these symbols with their weights.
    pub fn restrict_to_symbols(&self, symbols: BTreeSet<Symbol>) -> Restriction {
        self.renumber(Theory::default(), symbols)
    }

    /// Gives `theory`, which has only formulas so far, a vocabulary of `symbols`.
    fn renumber(&self, mut theory: Theory, symbols: BTreeSet<Symbol>) -> Restriction {
        theory.vocabulary.sorts = self.vocabulary.sorts.clone();
        let used: BTreeSet<_> = theory.formulas().flat_map(Formula::tolerances).collect();
        let tolerances = Vec::from_iter(used);

        let add =
            |&symbol| (symbol, theory.vocabulary.add(symbol, self.vocabulary[symbol].clone()));
        let index: BTreeMap<Symbol, usize> = symbols.iter().map(add).collect();
        theory.formulas_mut().for_each(|formula| rename(formula, &index, &tolerances));
        let kept = |pred: Pred| index.get(&Symbol::Pred(pred)).map(|&i| Pred(i));
        let weights = self.weights.iter();
        theory.weights =
            weights.filter_map(|(p, t, f)| Some((kept(*p)?, t.clone(), f.clone()))).collect();
        if theory.statements.iter().any(|statement| statement.defines_order) {
            theory.order = self.order.iter().filter_map(|&(p, is)| Some((kept(p)?, is))).collect();
        }
        theory.tolerances = tolerances.iter().map(|t| self.tolerances[t.0].clone()).collect();
        theory.priorities = self.priorities_among(&tolerances);
        Restriction { theory, symbols, tolerances }
    }

    /// Priorities are transitive, so those that pass through a dropped tolerance remain.
    fn priorities_among(&self, kept: &[Tolerance]) -> Vec<(Tolerance, Tolerance)> {
        if kept.len() < 2 {
            return Vec::new();
        }
        // The parser leaves the priorities sorted, so this sort usually takes one pass.
        let edges = self.priorities.iter().copied().sorted_unstable().collect_vec();
        let mut pairs = Vec::new();
        for (i, &smaller) in kept.iter().enumerate() {
            let (mut open, mut seen) = (vec![smaller], BTreeSet::new());
            while let Some(from) = open.pop() {
                let onward = edges[edges.partition_point(|edge| edge.0 < from)..].iter();
                for &(_, to) in
                    onward.take_while(|edge| edge.0 == from).filter(|e| seen.insert(e.1))
                {
                    match kept.binary_search(&to) {
                        Ok(j) => pairs.push((Tolerance(i), Tolerance(j))),
                        Err(_) => open.push(to),
                    }
                }
            }
        }
        pairs
    }
}

fn rename(formula: &mut Formula, index: &BTreeMap<Symbol, usize>, tolerances: &[Tolerance]) {
    formula.rewrite(&mut |formula| match formula {
        Formula::Atom(pred, _) => pred.0 = index[&Symbol::Pred(*pred)],
        Formula::Distinct(names) => names.iter_mut().for_each(|c| c.0 = index[&Symbol::Const(*c)]),
        Formula::Compare(comparison) => {
            if let Some(tolerance) = &mut comparison.tolerance {
                tolerance.0 = tolerances.partition_point(|kept| kept < tolerance);
            }
        }
        _ => {}
    });
    formula.rewrite_terms(&mut |term| match term {
        Term::Var(_) => {}
        Term::Const(name) => name.0 = index[&Symbol::Const(*name)],
        Term::Apply(func, _) => func.0 = index[&Symbol::Func(*func)],
    });
}
