//! Removes constants. Each is either *pinned* to an element that the formulas name, or counted together
//! with similar constants as unary evidence (Wang, Pu, Wang and Kuželka 2024). The second way is
//! possible only if no fact relates it to another constant that is not pinned, outside its
//! [tuple](super::tuples).

use std::collections::{BTreeMap, BTreeSet};

use dashu::integer::IBig;
use itertools::Itertools;
use worlds_language::syntax::{self, is_quantifier_free, replace, signed};
use worlds_language::{Const, Formula, Pred, Quantity, Sort, Term};

use super::equalities::{gather_distinct, merge_equal};
use super::patterns::{Pattern, patterns};
use super::relational::{Conjunct, Relational, own_variable};
use super::sets::{Sets, among};
use super::tuples::{LooseGroup, extract_tuples};
use crate::tuning::{MAX_PINNED, MAX_RELATED, MAX_TABULATED_PATTERNS, TUPLE_BURDEN};
use crate::{Fault, Reason};

/// Which names to pin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinning {
    /// All that are mentioned if they are at most this many, and else those that share a conjunct.
    Linked(usize),
    /// Just enough that each conjunct has one other constant at most, outside its
    /// [sets](super::sets).
    Hubs,
    /// None that is in a [tuple](super::tuples). The others are all pinned if there are at most
    /// this many, and otherwise as for `Hubs`. This fails if there is no tuple.
    Tuples(usize),
    /// Those that share a conjunct, unless they are `distinct` and it has no variable. It is then a
    /// link of a [network](crate::cells::network). This fails if pinning fewer than so many hubs
    /// would do instead.
    Network(usize),
}

/// Some constants of which the same is known: a formula about [`own_variable`] and pinned
/// constants.
#[derive(Clone)]
pub struct NameGroup {
    pub facts: Conjunct,
    pub sort: Sort,
    pub names: Vec<Const>,
}

#[derive(Clone, Default)]
pub struct Names {
    /// Whether the loose constants are for a [name table](crate::cells::name_table).
    pub is_tabulated: bool,
    /// The conjuncts that mention no constants but pinned ones.
    pub conjuncts: Vec<Conjunct>,
    /// Constants that are all different, so each group is a block of elements. Then comes a block
    /// without constants for each sort, which holds what is known of its other elements.
    pub blocks: Vec<NameGroup>,
    /// Constants that may coincide, so each multiplies the count by the number of elements that fit
    /// it, and so does each tuple.
    pub loose: Vec<LooseGroup>,
    /// Constants that may coincide, and that must between them name every element that fits them.
    pub covering: Vec<LooseGroup>,
    /// The sort of each [image](super::sets). They are predicates that follow those of the theory.
    pub images: Vec<Sort>,
    /// Factors of the count: the ways to give different names to the members of images.
    pub orders: Vec<IBig>,
    /// The constants that are in no block and have an image, by that image.
    pub imaged: Vec<(Pred, Vec<Const>)>,
    /// For each constant that is stated to equal an earlier one, that one.
    pub merged: BTreeMap<Const, Const>,
    /// The conjuncts about several constants that are not pinned, and the block that each of those
    /// has to itself.
    pub links: Vec<Conjunct>,
    pub members: BTreeMap<Const, u16>,
    pub patterns: Vec<Pattern>,
}

/// All that is said of a name that is not pinned.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Profile {
    facts: BTreeSet<Formula>,
    sets: Vec<usize>,
    /// The `distinct` lists that it is in, other than the longest of its sort.
    lists: Vec<usize>,
    is_in_block: bool,
    /// The name itself, if it is in a link.
    linked: Option<Const>,
}

pub fn constants(formula: &Formula) -> Vec<Const> {
    syntax::constants(&formula.symbols()).collect()
}

fn own(sort: Sort) -> Term {
    Term::Var(own_variable(sort))
}

fn everywhere(sort: Sort, formula: Formula) -> Formula {
    Formula::Forall(vec![own_variable(sort)], Box::new(formula))
}

/// A small set of constants that includes all but one of each list. It gives up past
/// [`MAX_PINNED`].
fn hubs(mentions: &[Vec<Const>]) -> BTreeSet<Const> {
    let mut hubs = BTreeSet::new();
    while hubs.len() <= MAX_PINNED {
        let open = mentions.iter().map(|names| names.iter().filter(|name| !hubs.contains(*name)));
        let linked = open.filter(|names| names.clone().nth(1).is_some()).flatten();
        let Some((_, &busiest)) = linked.sorted().dedup_with_count().max() else { break };
        hubs.insert(busiest);
    }
    hubs
}

impl Names {
    /// Fails if the pinned names have more than `most` patterns.
    pub fn new(
        conjuncts: &[Conjunct],
        theory: &Relational,
        pinning: Pinning,
        most: usize,
        is_tabulated: bool,
    ) -> Result<Self, Fault> {
        let mut conjuncts = conjuncts.to_vec();
        let merged = merge_equal(&mut conjuncts);
        gather_distinct(&mut conjuncts);
        let lists = conjuncts.extract_if(.., |part| matches!(part.0, Formula::Distinct(_)));
        let lists = lists.map(|(list, origin)| (constants(&list), origin));
        let sort = |name: &Const| theory.constants[name.0];
        let mut lists = lists
            .filter(|list| !list.0.is_empty())
            .sorted_by_key(|list| list.0.len())
            .collect_vec();
        let last: BTreeMap<_, _> = lists.iter().map(|list| sort(&list.0[0])).zip(0..).collect();
        let longest = last.into_values().sorted().rev().flat_map(|index| lists.remove(index).0);
        let longest: BTreeSet<Const> = longest.collect();
        let sets =
            if pinning == Pinning::Hubs { Sets::extract(&mut conjuncts) } else { Sets::default() };
        let mut loose = Vec::new();
        if let Pinning::Tuples(_) = pinning {
            let listed = lists.iter().flat_map(|list| &list.0).chain(&longest).copied().collect();
            loose = extract_tuples(&mut conjuncts, theory, &listed);
            if loose.is_empty() || !theory.order.is_empty() {
                return Err(Reason::ManyNames.into());
            }
        }
        let in_tuples: BTreeSet<_> = loose.iter().flat_map(|it| &it.names).copied().collect();
        let mentions = conjuncts.iter().map(|conjunct| constants(&conjunct.0)).collect_vec();
        let all = mentions.iter().chain(lists.iter().map(|list| &list.0));
        let are_few =
            |few| theory.order.is_empty() && all.clone().flatten().unique().count() <= few;
        let pinned = match pinning {
            Pinning::Linked(few) | Pinning::Tuples(few) if are_few(few) => {
                all.flatten().copied().collect()
            }
            Pinning::Linked(_) => all.filter(|names| names.len() > 1).flatten().copied().collect(),
            Pinning::Hubs | Pinning::Tuples(_) => hubs(&mentions),
            Pinning::Network(least) => {
                if hubs(&mentions).len() < least || longest.len() > u16::MAX.into() {
                    return Err(Reason::ManyNames.into());
                }
                let shared = conjuncts.iter().zip(&mentions).filter(|entry| entry.1.len() > 1);
                let pinned = shared.flat_map(|((formula, _), names)| {
                    let (is_link, longest) = (is_quantifier_free(formula), &longest);
                    names.iter().filter(move |name| !is_link || !longest.contains(name))
                });
                pinned.chain(lists.iter().flat_map(|list| &list.0)).copied().collect()
            }
        };
        let is_pinned = |name: &Const| pinned.contains(name);
        let mentioned = mentions.iter().zip(conjuncts.iter().map(|conjunct| conjunct.1));
        let mut mentioned = mentioned.chain(lists.iter().map(|list| (&list.0, list.1)));
        let first_pinned =
            mentioned.find(|entry| entry.0.iter().any(is_pinned)).map(|entry| entry.1);
        if let Some(origin) = first_pinned.filter(|_| !theory.order.is_empty()) {
            return Err(Reason::OrderedNames.at(origin));
        }
        let too_many = Reason::ManyNames.at(first_pinned.unwrap_or(0));
        if pinned.len() > MAX_PINNED {
            return Err(too_many);
        }

        let mut names = Names { is_tabulated, merged, loose, ..Names::default() };
        let mut profiles = vec![(Profile::default(), 0); theory.constants.len()];
        for ((formula, origin), mentions) in conjuncts.into_iter().zip(mentions) {
            match mentions.into_iter().filter(|name| !is_pinned(name)).collect_vec()[..] {
                [] => names.conjuncts.push((formula, origin)),
                [name] => {
                    let fact = replace(&formula, &Term::Const(name), &own(sort(&name)));
                    profiles[name.0].0.facts.insert(fact);
                    profiles[name.0].1 = origin;
                }
                ref linked => {
                    linked.iter().for_each(|&name| profiles[name.0].0.linked = Some(name));
                    names.links.push((formula, origin));
                }
            }
        }
        sets.by_name().into_iter().for_each(|(name, sets)| profiles[name.0].0.sets = sets);
        longest.iter().for_each(|name| profiles[name.0].0.is_in_block = true);
        for (index, (list, _)) in lists.iter().enumerate() {
            list.iter().for_each(|name| profiles[name.0].0.lists.push(index));
        }
        let mut groups = BTreeMap::<_, (Vec<_>, _)>::new();
        for ((profile, origin), name) in profiles.into_iter().zip((0..).map(Const)) {
            if !is_pinned(&name) && !names.merged.contains_key(&name) && !in_tuples.contains(&name)
            {
                groups.entry((sort(&name), profile)).or_insert((Vec::new(), origin)).0.push(name);
            }
        }
        let images = names.add_groups(groups, theory);
        lists.into_iter().for_each(|list| names.add_list(sort(&list.0[0]), list, &images));
        let alike = names.blocks.iter_mut().map(|block| &mut block.facts);
        let alike = alike.chain(names.loose.iter_mut().map(|group| &mut group.facts));
        alike.chain(&mut names.conjuncts).for_each(|part| sets.expand(&mut part.0, &images));

        let pinned = pinned.iter().map(|name| (*name, sort(name), longest.contains(name)));
        let sizes = names.blocks.iter().map(|block| (block.sort, block.names.len()));
        let sizes = sizes.dropping_back(theory.sizes.len()).collect();
        let most = if is_tabulated { most.min(MAX_TABULATED_PATTERNS) } else { most };
        names.patterns =
            patterns(pinned.sorted_by_key(|name| !name.2), sizes, &names.conjuncts, most)
                .ok_or(too_many)?;
        if names.related() > MAX_RELATED { Err(too_many) } else { Ok(names) }
    }

    /// A guess at the cost, with one equality pattern as the unit. Each image adds a sum, and so
    /// does each [related](Self::related) group. A quantifier in evidence doubles the cases for each
    /// pinned element. Tuples make a table longer than a few hubs do.
    pub fn burden(&self) -> usize {
        let counts = 3usize.saturating_pow(self.images.len() as u32);
        let mut is_quantified = false;
        let loose = self.loose.iter().map(|group| &group.facts);
        for (facts, _) in loose.chain(self.blocks.iter().map(|block| &block.facts)) {
            facts.visit(&mut |part| part.children(|bound, _| is_quantified |= !bound.is_empty()));
        }
        let elements = self.patterns.first().map_or(0, |pattern| pattern.elements.len());
        let cases = if is_quantified { 1 << elements.min(16) } else { 1 };
        let has_tuples = self.loose.iter().any(|group| group.variables.len() > 1);
        let tuples = if has_tuples { TUPLE_BURDEN } else { 1 };
        counts.saturating_mul((tuples * cases * self.patterns.len()) << (4 * self.related()))
    }

    /// The groups whose evidence is about several constants, unless a table saves their sums.
    fn related(&self) -> usize {
        let is_related = |group: &&LooseGroup| {
            group.variables.len() > 1 || !constants(&group.facts.0).is_empty()
        };
        if self.is_tabulated { 0 } else { self.loose.iter().filter(is_related).count() }
    }

    /// Adds groups of names that can be exchanged, and returns the images of those that need one.
    fn add_groups(
        &mut self,
        groups: BTreeMap<(Sort, Profile), (Vec<Const>, usize)>,
        theory: &Relational,
    ) -> BTreeMap<Const, Pred> {
        let (mut images, mut of_blocks) = (BTreeMap::new(), Vec::new());
        for ((sort, Profile { facts, sets, lists, is_in_block, linked }), (members, origin)) in
            groups
        {
            let (facts, names) = (Formula::all(facts), members.len());
            let image = (!sets.is_empty() || !lists.is_empty()).then(|| {
                let image = Pred(theory.predicates.len() + self.images.len());
                self.images.push(sort);
                images.extend(members.iter().map(|&name| (name, image)));
                self.imaged.extend((!is_in_block).then(|| (image, members.clone())));
                Formula::Atom(image, vec![own(sort)])
            });
            match image {
                _ if is_in_block => {
                    self.members.extend(linked.map(|name| (name, self.blocks.len() as u16)));
                    of_blocks.extend(image.map(|image| (self.blocks.len(), sort, image)));
                    self.blocks.push(NameGroup { facts: (facts, origin), sort, names: members });
                }
                None => self.loose.push(LooseGroup::new((facts, origin), sort, members)),
                Some(image) => {
                    let size = if names == 1 || !lists.is_empty() {
                        self.orders.extend((2..=names).map(IBig::from));
                        Quantity::Exactly(names as u64)
                    } else {
                        self.covering.push(LooseGroup::new((image.clone(), origin), sort, members));
                        Quantity::AtMost(names as u64)
                    };
                    let size =
                        Formula::Counting(size, vec![own_variable(sort)], Box::new(image.clone()));
                    let facts = everywhere(sort, image.implies(facts));
                    self.conjuncts.extend([(size, origin), (facts, origin)]);
                }
            }
        }
        let others = |sort| NameGroup {
            facts: (Formula::Bool(true), 0),
            sort: Sort(sort),
            names: Vec::new(),
        };
        self.blocks.extend((0..theory.sizes.len()).map(others));
        for (index, NameGroup { facts: (facts, _), sort, .. }) in self.blocks.iter_mut().enumerate()
        {
            let images = of_blocks.iter().filter(|entry| entry.1 == *sort);
            let is_in = images.map(|(block, _, image)| signed(image.clone(), *block == index));
            *facts = Formula::all(is_in.chain([facts.clone()]));
        }
        images
    }

    /// Keeps the constants of a `distinct` list apart. Those that share an image are apart already.
    fn add_list(
        &mut self,
        sort: Sort,
        (list, origin): (Vec<Const>, usize),
        images: &BTreeMap<Const, Pred>,
    ) {
        let (in_bulk, pinned): (Vec<_>, Vec<_>) =
            list.into_iter().partition(|name| images.contains_key(name));
        let in_bulk = in_bulk.into_iter().unique_by(|name| images[name]).collect_vec();
        for (index, &name) in in_bulk.iter().enumerate() {
            let this = among(&own(sort), [name].into_iter(), images);
            let others = among(&own(sort), in_bulk[..index].iter().chain(&pinned).copied(), images);
            self.conjuncts.push((everywhere(sort, this.implies(!others)), origin));
        }
        self.conjuncts.push((Formula::Distinct(pinned), origin));
    }
}
