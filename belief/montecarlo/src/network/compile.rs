//! From a theory at one size to its [`CountNetwork`].

use std::collections::{BTreeMap, BTreeSet};

use dashu::rational::RBig;
use itertools::Itertools;
use worlds_base::{Budget, Diagnostic, Error, Span, Wide};
use worlds_language::syntax::{claims, ground_literal, universal};
use worlds_language::{Const, Formula, Pred, Symbol, Term, Theory, Tolerances, Var};

use super::change_statistics::ChangeStatistics;
use super::cube::{Arg, Change, Cube, Literal, Sum};
use super::evidence::Evidence;
use super::join::{Join, Registers};
use super::lower::{Draft, Lowering, Purpose};
use super::structure::{Definitions, has_count, is_irreflexivity, is_symmetry};
use super::table::{BitTable, Kind, Tuple, population, within};
use super::{Constraint, CountNetwork, Node, Target, View};
use crate::tuning::{FEWEST_RUNS, MOST_JOIN_STEPS, MOST_OCCURRENCES, MOST_RENAMING_STEPS};

impl CountNetwork {
    /// Compiles the statements, weights and queries of `theory`. A `case` is one more constraint, which
    /// leaves the predicates and functions laid out as they are without it.
    pub fn new(
        theory: &Theory,
        case: Option<Formula>,
        n: usize,
        tolerances: &Tolerances,
        budget: &Budget,
    ) -> Result<CountNetwork, Error> {
        let stated = theory.statements.iter().flat_map(|statement| {
            claims(statement.formula.clone()).into_iter().map(|it| (it, Some(&statement.span)))
        });
        // Each run keeps two worlds. The runs have theirs by the time that a case is searched.
        let worlds = 2 * if case.is_some() { 1 } else { FEWEST_RUNS } + 1;
        let assumed = case.into_iter().flat_map(claims).collect_vec();
        let mut claims = stated.collect_vec();
        let known: BTreeSet<_> = claims.iter().filter_map(|it| ground_literal(&it.0)).collect();
        let mut definitions = Definitions::default();
        let uses = claims.iter().flat_map(|it| it.0.symbols()).counts();
        let (is_known, is_used) = (|it| known.contains(&it), |it| uses[&it] > 1);
        claims.retain(|it| !definitions.adopt(&it.0, is_known, is_used));
        let mut lowering = Lowering::new(&theory.vocabulary, n, tolerances, definitions);
        mark_structure(&mut lowering.tables, claims.iter().map(|it| &it.0));
        for (pred, if_true, if_false) in &theory.weights {
            let zeros = weigh(&mut lowering, theory, *pred, [if_false, if_true])?;
            claims.extend(zeros.into_iter().map(|claim| (claim, None)));
        }

        let mut evidence = Evidence::new(&theory.vocabulary);
        let mut constraints = vec![Constraint { span: None, is_statistic: false, grain: 1.0 }];
        claims.retain(|(claim, _)| match lowering.fact(claim) {
            Some(fact) => {
                evidence.add_fact(fact);
                false
            }
            None => !evidence.add_inequality(claim),
        });
        for (claim, span) in claims.into_iter().chain(assumed.into_iter().map(|it| (it, None))) {
            budget.check()?;
            let (vars, body) = universal(&claim);
            lowering.constrain(constraints.len(), &vars, &body);
            let is_statistic = vars.is_empty() && has_count(&body);
            let grain = grain(lowering.nodes.last().expect("it was added"), &lowering.tables);
            constraints.push(Constraint { span: span.cloned(), is_statistic, grain });
        }
        let (maintained, watched) = (lowering.nodes.len(), lowering.tables.len());
        let queries = theory.queries.iter().map(|it| lowering.literal(&it.formula)).collect();

        let Lowering { tables, nodes: drafts, .. } = lowering;
        admit(&tables, &drafts, worlds, n, budget)?;
        let first_given = Registers::FIRST_NAME + evidence.names.len();
        let widest = tables.iter().map(|table| table.sizes.len()).max().unwrap_or(0);
        let mut network = CountNetwork {
            sizes: theory.vocabulary.sizes(n),
            triggers: vec![Vec::new(); tables.len()],
            registers: Registers { first_given, first_var: first_given + widest },
            roots: constraints.len(),
            tied: tied(&drafts[..maintained], &constraints, &tables),
            tables,
            watched,
            constraints,
            maintained,
            queries,
            evidence,
            change_statistics: Vec::new(),
            nodes: Vec::new(),
            sites: Vec::new(),
            freedom: Vec::new(),
            variables: 0,
            numbers: 0,
        };
        network.lay_out_sites();
        network.add_nodes(&drafts, n, budget)?;
        network.add_triggers(&drafts, budget)?;
        let CountNetwork { evidence, nodes, .. } = &mut network;
        let is_agile = |&name: &usize| {
            let views = evidence.names[name].nodes.iter().flat_map(|&node| &nodes[node].views);
            views.map(|view| view.join.worst_steps()).sum::<f64>() <= MOST_RENAMING_STEPS
        };
        evidence.agile = evidence.movable.iter().copied().filter(is_agile).collect();
        let asked: BTreeSet<_> =
            theory.queries.iter().flat_map(|it| it.formula.symbols()).collect();
        let is_asked = |&name: &usize| asked.contains(&Symbol::Const(Const(name)));
        evidence.asked = evidence.agile.iter().copied().filter(is_asked).collect();
        Ok(network)
    }

    /// Allocates the tables, and marks the atoms that are free to change.
    fn lay_out_sites(&mut self) {
        let mut words = 0;
        self.tables.iter_mut().for_each(|table| table.allocate(&mut words));
        self.sites = vec![0; words];
        for table in self.tables.iter().filter(|table| table.is_base()) {
            let (axis, length) = (table.last_axis(), table.row_words(table.last_axis()));
            for (index, word) in self.sites[table.words()].iter_mut().enumerate() {
                *word = within(table.sizes[axis], index % length);
            }
            for a in (0..table.sizes[0]).filter(|_| table.is_irreflexive) {
                table.write(&mut self.sites, &[a, a], false);
            }
        }
        // Evidence that clashes, or that denies a value of a function, stays among the facts.
        let facts = std::mem::take(&mut self.evidence.facts);
        self.evidence.names.iter_mut().for_each(|name| name.facts.clear());
        for fact in facts {
            let table = &self.tables[fact.table];
            let member = |arg: &Arg| match arg {
                Arg::Name(name) => self.evidence.names[*name].member,
                _ => Some(0),
            };
            let tuple = fact.args.iter().map(member).collect::<Option<Tuple>>();
            let is_value = table.kind == Kind::Function;
            match tuple.filter(|it| table.holds(&self.sites, it) && (fact.is_positive || !is_value))
            {
                Some(tuple) if is_value => {
                    let row = table.layouts[table.last_axis()].row(&tuple);
                    self.sites[row..][..table.row_words(table.last_axis())].fill(0);
                    self.evidence.fixed.push(fact);
                }
                Some(tuple) => {
                    table.write(&mut self.sites, &tuple, false);
                    self.evidence.fixed.push(fact);
                }
                None => self.evidence.add_fact(fact),
            }
        }
        let freedom = |table: &BitTable| {
            let sites = population(&self.sites[table.words()]) as f64;
            let values = table.sizes[table.last_axis()] as f64;
            match table.kind {
                Kind::Function => sites / values * values.log2(),
                _ => sites / if table.is_symmetric { 2.0 } else { 1.0 },
            }
        };
        let tables = self.tables.iter();
        self.freedom = tables.map(|it| if it.is_base() { freedom(it) } else { 0.0 }).collect();
    }

    /// Gives each node its numbers, and the joins that count them from nothing.
    fn add_nodes(&mut self, drafts: &[Draft], n: usize, budget: &Budget) -> Result<(), Error> {
        let is_root = |index: usize| index < self.maintained && drafts[index].sizes.is_empty();
        let width = |draft: &Draft| draft.counts.len() + 1;
        let roots = (0..drafts.len()).filter(|&index| is_root(index));
        let mut next_root = self.roots;
        self.roots += roots.map(|index| width(&drafts[index])).sum::<usize>();
        self.numbers = self.roots;
        let mut is_named = vec![false; self.tables.len()];
        for (index, draft) in drafts.iter().enumerate() {
            budget.check()?;
            let end = if is_root(index) { &mut next_root } else { &mut self.numbers };
            let (start, cells) = (*end, draft.sizes.iter().product::<usize>());
            *end += cells * width(draft);
            let cubes = || draft.counts.iter().flatten().map(|(_, cube)| cube);
            let names = cubes().flat_map(Cube::names).unique();
            let names = names.filter(|&it| self.evidence.names[it].member.is_none()).collect_vec();
            let follows_names = !names.is_empty()
                || cubes().flat_map(|cube| &cube.literals).any(|it| is_named[it.table]);
            if let Purpose::Table(table, _) = draft.purpose {
                is_named[table] = follows_names;
            }
            for name in names.into_iter().filter(|_| index < self.maintained) {
                self.evidence.names[name].nodes.push(index);
            }
            self.variables = cubes().map(|cube| cube.vars.len()).fold(self.variables, usize::max);
            // A query often asks about a count that a statement keeps up to date.
            let kept = |sum: &Sum| {
                let roots = self.nodes.iter().zip(drafts).take(self.maintained);
                let mut roots = roots.filter(|it| it.1.sizes.is_empty());
                roots.find_map(|(node, it)| {
                    Some(node.start + it.counts.iter().position(|it| it == sum)?)
                })
            };
            let asked = draft.counts.iter().filter(|_| index >= self.maintained && cells == 1);
            let copies = asked.enumerate().filter_map(|(count, sum)| Some((count, kept(sum)?)));
            let copies = copies.collect_vec();
            let terms = terms(index, draft).filter(|term| copies.iter().all(|it| it.0 != term.0.1));
            let terms =
                terms.map(|(place, weight, cube)| (place, weight, cube.clone())).collect_vec();
            self.nodes.push(Node {
                copies,
                start,
                cells,
                width: width(draft),
                purpose: draft.purpose.clone(),
                views: Vec::new(),
                follows_names,
                is_local: cubes().all(Cube::is_local)
                    && cubes()
                        .flat_map(|cube| &cube.literals)
                        .all(|it| self.tables[it.table].is_base()),
            });
            self.nodes[index].views = self.views(terms.into_iter(), drafts);
            let steps: f64 = self.nodes[index].views.iter().map(|it| it.join.worst_steps()).sum();
            let tuples =
                |cube: &Cube| cube.vars.iter().map(|var| var.size() as f64).product::<f64>();
            if steps > MOST_JOIN_STEPS
                || cubes().any(|cube| is_too_wide(cube, tuples(cube), &self.tables))
            {
                let error = Diagnostic::new(format!(
                    "at N = {n}, a formula has too many variables or atoms for Monte Carlo"
                ));
                let error = self.span_from(index, drafts).into_iter().fold(error, Diagnostic::at);
                return Err(Error::TooLarge(
                    error.help("use a smaller size, or split the formula"),
                ));
            }
        }
        Ok(())
    }

    /// The statement that the node with this index was made for.
    fn span_from(&self, index: usize, drafts: &[Draft]) -> Option<Span> {
        drafts[index..].iter().find_map(|draft| match draft.purpose {
            Purpose::Constraint(number, _) => self.constraints[number].span.clone(),
            _ => None,
        })
    }

    /// Compiles, for each table, what a change of one of its atoms adds to the counts.
    fn add_triggers(&mut self, drafts: &[Draft], budget: &Budget) -> Result<(), Error> {
        let all = drafts[..self.maintained].iter().enumerate();
        let uses = all.flat_map(|(index, draft)| terms(index, draft)).flat_map(|term| {
            term.2.literals.iter().map(|it| it.table).dedup().map(move |table| (table, term))
        });
        let mut uses = uses.into_group_map();
        for table in 0..self.tables.len() {
            budget.check()?;
            let terms = uses.remove(&table).unwrap_or_default();
            let compile = |change: Change| {
                let deltas = terms.iter().flat_map(|&(place, weight, cube)| {
                    let delta = cube.delta(&change, &self.tables).into_iter();
                    delta.map(move |(factor, cube)| (place, weight * factor, cube))
                });
                self.views(deltas, drafts)
            };
            let changes = Change::all(table, &self.tables[table]).into_iter();
            self.triggers[table] = changes.map(compile).collect();
            self.change_statistics.push(self.change_statistics_of(table));
        }
        Ok(())
    }

    fn change_statistics_of(&self, table: usize) -> Option<ChangeStatistics> {
        let (triggers, mut statistics) = (&self.triggers[table], ChangeStatistics::default());
        if triggers.iter().flatten().flat_map(|view| &view.targets).any(|it| it.is_tested) {
            return None;
        }
        let column = self.registers.first_given + self.tables[table].last_axis();
        for View { join, targets } in &triggers[0] {
            statistics.add(join, column, targets.iter().map(|it| (it.start, it.weight)).collect());
        }
        Some(statistics)
    }

    /// One join for each different cube, with all the counts that it adds to.
    fn views(
        &self,
        terms: impl Iterator<Item = (Place, i64, Cube)>,
        drafts: &[Draft],
    ) -> Vec<View> {
        let mut merged = BTreeMap::<_, BTreeMap<Place, i64>>::new();
        for (place, weight, cube) in terms {
            let targets = merged.entry((cube, &drafts[place.0].sizes)).or_default();
            *targets.entry(place).or_default() += weight;
        }
        let view = |((cube, sizes), targets): ((Cube, &Vec<usize>), BTreeMap<Place, i64>)| {
            let targets = targets.into_iter().filter(|&(_, weight)| weight != 0);
            let targets = targets.map(|((node, count), weight)| {
                let Node { start, width, ref purpose, .. } = self.nodes[node];
                let is_tested = !matches!(purpose, Purpose::Weight(_));
                Target { node, start: start + count, width, weight, is_tested }
            });
            let targets = Some(targets.collect_vec()).filter(|all| !all.is_empty())?;
            Some(View { join: Join::new(&cube, sizes, &self.tables, self.registers), targets })
        };
        merged.into_iter().filter_map(view).collect()
    }
}

/// A node, and one of its counts.
type Place = (usize, usize);

fn terms(node: usize, draft: &Draft) -> impl Iterator<Item = (Place, i64, &Cube)> {
    let counts = draft.counts.iter().enumerate();
    counts.flat_map(move |(count, sum)| sum.iter().map(move |(w, cube)| ((node, count), *w, cube)))
}

/// Whether a count could overflow, or its delta queries would be too many. The value of a function
/// adds no tuples.
fn is_too_wide(cube: &Cube, tuples: f64, tables: &[BitTable]) -> bool {
    let graphs = cube.literals.iter().filter(|it| tables[it.table].kind == Kind::Function);
    let values = graphs.filter_map(|it| it.args.last()).unique();
    let counted = tuples / values.map(|value| value.size() as f64).product::<f64>();
    let uses = cube.literals.iter().map(|it: &Literal| it.table).dedup_with_count();
    counted > 2f64.powi(56) || uses.into_iter().any(|(count, _)| count > MOST_OCCURRENCES)
}

fn mark_structure<'a>(tables: &mut [BitTable], claims: impl Iterator<Item = &'a Formula>) {
    for claim in claims.filter(|claim| ground_literal(claim).is_none()) {
        for symbol in claim.symbols() {
            let Symbol::Pred(pred) = symbol else { continue };
            let table = &mut tables[pred.0];
            if table.kind == Kind::Predicate && table.is_square() {
                table.is_symmetric |= is_symmetry(claim, pred);
                table.is_irreflexive |= is_irreflexivity(claim, pred);
            }
        }
    }
}

/// Adds the weights of a predicate's false and true atoms. A weight of 0 is returned as a claim.
fn weigh(
    lowering: &mut Lowering,
    theory: &Theory,
    pred: Pred,
    weights: [&RBig; 2],
) -> Result<Vec<Formula>, Error> {
    let signature = &theory.vocabulary.predicates[pred.0];
    if weights.iter().any(|&weight| *weight < RBig::ZERO) {
        let message =
            format!("`{}` has a negative weight, so worlds cannot be drawn", signature.name);
        return Err(Error::DoesNotApply(Diagnostic::new(message).help("use an exact engine")));
    }
    let sorts = signature.arguments.iter().enumerate();
    let vars = sorts.map(|(index, &sort)| Var { index, sort }).collect_vec();
    let atom = Formula::Atom(pred, vars.iter().copied().map(Term::Var).collect());
    let ruled_out = weights.iter().zip([atom.clone(), !atom.clone()]).filter(|it| it.0.is_zero());
    let ruled_out = ruled_out.map(|(_, body)| Formula::Forall(vars.clone(), Box::new(body)));
    let ruled_out = ruled_out.collect_vec();
    if ruled_out.is_empty() && weights[0] != weights[1] {
        lowering.weigh(Wide::from(&(weights[1] / weights[0])).ln(), &vars, &atom);
    }
    Ok(ruled_out)
}

/// About how much one atom changes the counts of a node: their tuples, over those of the largest
/// table that they read.
fn grain(draft: &Draft, tables: &[BitTable]) -> f64 {
    let grain = |cube: &Cube| {
        let is_function = |it: &&Literal| tables[it.table].kind == Kind::Function;
        let values = cube.literals.iter().filter(is_function).filter_map(|it| it.args.last());
        let values = values.collect_vec();
        let summed =
            cube.vars.iter().filter(|var| !cube.cell.contains(var) && !values.contains(var));
        let tuples = |literal: &Literal| {
            summed
                .clone()
                .filter(|var| !literal.args.contains(var))
                .map(|var| var.size() as f64)
                .product::<f64>()
        };
        cube.literals.iter().map(tuples).reduce(f64::min).unwrap_or(1.0)
    };
    draft.counts.iter().flatten().map(|(_, cube)| grain(cube)).fold(1.0, f64::max)
}

/// The relations that occur in a cube of a rule along with a link between other elements.
fn tied(drafts: &[Draft], constraints: &[Constraint], tables: &[BitTable]) -> BTreeSet<usize> {
    let is_rule = |draft: &&Draft| matches!(draft.purpose, Purpose::Constraint(number, _) if !constraints[number].is_statistic);
    let mut tied = BTreeSet::new();
    for (_, cube) in drafts.iter().filter(is_rule).flat_map(|it| it.counts.iter().flatten()) {
        let is_link = |it: &&Literal| it.args.len() == 2 && tables[it.table].kind != Kind::Function;
        let links = cube.literals.iter().filter(is_link).collect_vec();
        if links.iter().flat_map(|it| &it.args).unique().count() > 2 {
            tied.extend(links.iter().map(|it| it.table));
        }
    }
    tied
}

/// Refuses a network if so many of its worlds would not fit in memory.
fn admit(
    tables: &[BitTable],
    drafts: &[Draft],
    worlds: usize,
    n: usize,
    budget: &Budget,
) -> Result<(), Error> {
    let cells = |draft: &Draft| draft.sizes.iter().map(|&size| size as f64).product::<f64>();
    let numbers = drafts.iter().map(|draft| cells(draft) * (draft.counts.len() + 1) as f64);
    let words: f64 = tables.iter().map(BitTable::footprint).chain(numbers).sum();
    let bytes = 8.0 * words * worlds as f64;
    budget.reserve(bytes as u64).map_err(|_| {
        let message = format!(
            "at N = {n}, Monte Carlo would need {:.3} GB for its worlds, which is past the memory budget",
            bytes / 1e9
        );
        Error::TooLarge(Diagnostic::new(message).help("use a smaller size, or ask for the limit"))
    })
}
