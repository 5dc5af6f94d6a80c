//! Propositional formulas, conditionals and the worlds that verify or falsify them.

/// A propositional formula. An atom is an index into [`Base::atoms`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Formula {
    /// `Top` or `Bottom`.
    Constant(bool),
    /// An atom.
    Atom(usize),
    /// `!`.
    Not(Box<Formula>),
    /// `,`.
    And(Vec<Formula>),
    /// `;`.
    Or(Vec<Formula>),
}

impl Formula {
    /// Its value, given that of each atom.
    pub fn holds(&self, value: &impl Fn(usize) -> bool) -> bool {
        match self {
            Formula::Constant(constant) => *constant,
            Formula::Atom(atom) => value(*atom),
            Formula::Not(inner) => !inner.holds(value),
            Formula::And(parts) => parts.iter().all(|part| part.holds(value)),
            Formula::Or(parts) => parts.iter().any(|part| part.holds(value)),
        }
    }

    fn add_atoms(&self, atoms: &mut Vec<usize>) {
        match self {
            Formula::Constant(_) => {}
            Formula::Atom(atom) => atoms.push(*atom),
            Formula::Not(inner) => inner.add_atoms(atoms),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().for_each(|part| part.add_atoms(atoms));
            }
        }
    }
}

/// `(consequent|antecedent)`: if the antecedent holds, then normally the consequent does.
#[derive(Clone, Debug)]
pub struct Conditional {
    /// What normally holds.
    pub consequent: Formula,
    /// When it does.
    pub antecedent: Formula,
    /// As written, without spaces or comments.
    pub text: String,
}

impl Conditional {
    /// True if the world with these values verifies it, and false if it falsifies it.
    pub fn verdict(&self, value: impl Fn(usize) -> bool) -> Option<bool> {
        self.antecedent.holds(&value).then(|| self.consequent.holds(&value))
    }

    /// The conditional with the opposite consequent.
    pub(super) fn opposite(&self) -> Conditional {
        let consequent = Formula::Not(Box::new(self.consequent.clone()));
        Conditional { consequent, antecedent: self.antecedent.clone(), text: String::new() }
    }

    /// The atoms that it mentions, in ascending order.
    pub(super) fn atoms(&self) -> Vec<usize> {
        let mut atoms = Vec::new();
        self.antecedent.add_atoms(&mut atoms);
        self.consequent.add_atoms(&mut atoms);
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }
}

/// A conditional belief base.
#[derive(Clone, Debug, Default)]
pub struct Base {
    /// The signature, then the atoms that the base or its queries use without declaring them.
    pub atoms: Vec<String>,
    /// In the order of the file. Everything else names a conditional by its index here.
    pub conditionals: Vec<Conditional>,
}

impl Base {
    /// For each atom, the conditionals that mention it.
    pub(super) fn occurrences(&self) -> Vec<Vec<usize>> {
        let mut occurrences = vec![Vec::new(); self.atoms.len()];
        for (c, conditional) in self.conditionals.iter().enumerate() {
            conditional.atoms().into_iter().for_each(|atom| occurrences[atom].push(c));
        }
        occurrences
    }
}

/// A truth assignment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct World {
    /// The value of each atom.
    pub atoms: Vec<bool>,
    /// The conditionals of the base that it falsifies, in ascending order.
    pub falsified: Vec<usize>,
}

impl World {
    /// Whether it falsifies this conditional of the base.
    pub fn falsifies(&self, conditional: usize) -> bool {
        self.falsified.binary_search(&conditional).is_ok()
    }
}
