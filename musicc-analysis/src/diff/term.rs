//! The questions that a study asks of each feature.

/// One question, such as whether cases differ from controls.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    /// Its name in the column `contrast`.
    pub name: String,
    /// What kind of question it is.
    pub kind: Kind,
    /// What a negative effect favours, and what a positive one does.
    pub labels: [String; 2],
    /// The samples that stand for those two. For a number, they are its lower and its upper half.
    pub sides: [Vec<usize>; 2],
    /// If the effect is on a change over time, that change in words, such as `from day0 to day7`.
    pub change: Option<String>,
}

/// The kinds of question.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// One group against the controls.
    Groups,
    /// The change per unit of a number.
    Slope,
    /// Whether any of several effects is there. It has no effect or sides of its own.
    Overall,
}

impl Term {
    /// Whether it compares the levels of two groups.
    pub fn is_of_groups(&self) -> bool {
        self.kind == Kind::Groups && self.change.is_none()
    }

    pub(super) fn overall(name: String, change: Option<String>) -> Self {
        let (labels, sides) = Default::default();
        Self { name, kind: Kind::Overall, labels, sides, change }
    }

    /// This term's effect on the change that `time` stands for.
    pub(super) fn over(&self, time: &Self) -> Self {
        let mut sides = self.sides.clone();
        sides.iter_mut().for_each(|side| side.retain(|s| time.sides[1].binary_search(s).is_ok()));
        let name = format!("{} x {}", self.name, time.name);
        Self { name, sides, change: Some(time.as_change()), ..self.clone() }
    }

    /// A term of time, in words.
    pub(super) fn as_change(&self) -> String {
        match self.kind {
            Kind::Groups => format!("from {} to {}", self.labels[0], self.labels[1]),
            _ => format!("per unit of {}", self.name),
        }
    }
}
