//! The properties that a measure may have.

/// Declares [`Property`] from a table that gives, by topic, each variant, name, meaning and statement.
macro_rules! properties {
    ($($topic:literal { $($variant:ident $name:literal $meaning:literal $statement:literal)* })*) => {
        /// A property of a measure. Between events, ≤, < and = compare plausibilities.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Property {
            $($(#[doc = $statement] $variant,)*)*
        }

        impl Property {
            /// Every property, in the order of a report.
            pub const ALL: &[Property] = &[$($(Property::$variant,)*)*];

            /// Its name in the paper, where it has one.
            pub fn name(self) -> &'static str {
                match self { $($(Property::$variant => $name,)*)* }
            }

            /// What it is about: `order`, `decomposition`, `defaults`, `conditioning` or `independence`.
            pub fn topic(self) -> &'static str {
                match self { $($(Property::$variant)|* => $topic,)* }
            }

            /// What it means, in a few plain words.
            pub fn meaning(self) -> &'static str {
                match self { $($(Property::$variant => $meaning,)*)* }
            }

            /// What it says, in the letters of its counterexamples.
            pub fn statement(self) -> &'static str {
                match self { $($(Property::$variant => $statement,)*)* }
            }
        }
    };
}

properties! {
    "order" {
        A1 "A1" "a subset is never more plausible" "if A ⊆ B then A ≤ B"
        Total "total" "any two events can be compared" "A ≤ B or B ≤ A"
        SelfDual "self-dual" "complements reverse the order" "A ≤ B iff ¬B ≤ ¬A"
    }
    "decomposition" {
        Decomp "DECOMP" "more plausible parts make a more plausible union"
            "for disjoint A, B and disjoint A', B': A ≤ A' and B ≤ B' give A∪B ≤ A'∪B'"
        DecompEq "DECOMP=" "the parts determine their union, by a sum ⊕"
            "for disjoint A, B and disjoint A', B': A = A' and B = B' give A∪B = A'∪B'"
        AssociativeSum "associative ⊕" "the sum is associative"
            "for disjoint A, B and disjoint A', B' with B = A': (A⊕B)⊕B' = A⊕(A'⊕B') where defined"
        QualitativeProbability "qualitative probability" "total, and a shared part changes no comparison"
            "A ≤ B or B ≤ A, and for C disjoint from both, A ≤ B iff A∪C ≤ B∪C"
    }
    "defaults" {
        A2 "A2" "small events cannot add up to a large one"
            "for disjoint A, B, C: A∪B > C and A∪C > B give A > B∪C"
        A3 "A3" "a union of null events is null" "if A and B are null, so is A∪B"
        Qualitative "qualitative" "defaults obey the KLM rules" "A2 and A3"
        Reflexivity "reflexivity" "an event normally implies itself" "A→A"
        RightWeakening "right weakening" "a conclusion may be weakened" "A→B gives A→B∪C"
        And "and" "two conclusions may be joined" "A→B and A→C give A→B∩C"
        Or "or" "one may reason by cases" "A→C and B→C give A∪B→C"
        CautiousMonotony "cautious monotony" "learning a conclusion keeps the others"
            "A→B and A→C give A∩B→C"
        RationalMonotony "rational monotony" "learning nothing abnormal keeps the conclusions"
            "A→B without A→¬C gives A∩C→B"
    }
    "conditioning" {
        C1 "C1" "conditioning keeps the order within the condition"
            "Pl(B|A,E) ≤ Pl(C|A,E) iff Pl(A∩B|E) ≤ Pl(A∩C|E)"
        C2 "C2" "greater factors make a greater conjunction"
            "Pl(A|B,C) ≤ Pl(A'|B',C') and Pl(B|C) ≤ Pl(B'|C') give Pl(A∩B|C) ≤ Pl(A'∩B'|C')"
        C2Eq "C2=" "the factors determine a conjunction, by a product ⊗"
            "Pl(A|B,C) = Pl(A'|B',C') and Pl(B|C) = Pl(B'|C') give Pl(A∩B|C) = Pl(A'∩B'|C')"
        C3 "C3" "the product can be inverted, keeping the order"
            "Pl(A∩B|C) ≤ Pl(A'∩B'|C') and Pl(B|C) ≥ Pl(B'|C') > ⊥ give Pl(A|B,C) ≤ Pl(A'|B',C')"
        C3Eq "C3=" "a shared right factor cancels"
            "Pl(A∩B|C) = Pl(A'∩B'|C') and Pl(B|C) = Pl(B'|C') > ⊥ give Pl(A|B,C) = Pl(A'|B',C')"
        C4Eq "C4=" "a shared factor cancels from opposite sides"
            "Pl(A∩B|C) = Pl(A'∩B'|C') and Pl(B|C) = Pl(A'|B',C') > ⊥ give Pl(A|B,C) = Pl(B'|C')"
        AssociativeProduct "associative ⊗" "the product is associative"
            "for x = Pl(A|B,C), y = Pl(B|C) = Pl(A'|B',C'), z = Pl(B'|C'): (x⊗y)⊗z = x⊗(y⊗z) where defined"
        LocalDecomp "locally decomposable" "DECOMP holds under each condition"
            "DECOMPc where C = C'"
        DecompC "DECOMPc" "DECOMP holds across conditions"
            "for disjoint A, B and disjoint A', B': Pl(A|C) ≤ Pl(A'|C') and Pl(B|C) ≤ Pl(B'|C') give Pl(A∪B|C) ≤ Pl(A'∪B'|C')"
        DecompCEq "DECOMPc=" "one sum serves all conditions"
            "for disjoint A, B and disjoint A', B': Pl(A|C) = Pl(A'|C') and Pl(B|C) = Pl(B'|C') give Pl(A∪B|C) = Pl(A'∪B'|C')"
    }
    "independence" {
        SymmetricIndependence "symmetric independence" "independence of events is symmetric"
            "Ind_s(A,B|C) gives Ind_s(B,A|C)"
        G1 "G1" "symmetry, for families of events" "I(A,B|C) gives I(B,A|C)"
        G2 "G2" "decomposition" "I(A,B∪D|C) gives I(A,B|C)"
        G3 "G3" "weak union" "I(A,B∪D|C) gives I(A,B|C∪D)"
        G4 "G4" "contraction" "I(A,B|C) and I(A,D|C∪B) give I(A,B∪D|C)"
    }
}
