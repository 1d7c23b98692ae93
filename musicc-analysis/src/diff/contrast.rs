//! Which samples are compared, and what is adjusted for.

mod chosen;

use chosen::Chosen;
use itertools::Itertools;
use musicc_core::{
    Cause, Note, Remedy, Result, Table, Topic,
    metadata::Metadata,
    table::{name_some, pick},
};
use serde::Serialize;

use super::{Term, Variable, levels::Order, model::Model};

/// Among this many features, a sample without any has failed. Among few, its zeros may be real.
const EMPTY_FROM: usize = 100;
/// The most effects that one run tests.
const MAX_EFFECTS: usize = 100;

/// The user's choice of metadata columns and levels.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Request {
    /// The column of the groups, or of a number.
    pub group: String,
    /// The level of the cases.
    pub case: Option<String>,
    /// The level of the controls.
    pub control: Option<String>,
    /// The columns to adjust for, numbers or text.
    pub covariates: Vec<String>,
    /// The column of subjects, batches or studies.
    pub block: Option<String>,
    /// The column of time points, for a test of group × time.
    pub time: Option<String>,
    /// The first time point.
    pub baseline: Option<String>,
}

/// The design of a study, among a table's samples.
#[derive(Debug, Clone)]
pub struct Contrast {
    /// What was asked for.
    pub request: Request,
    /// The table's columns that take part, ascending. All else here follows their order.
    pub samples: Vec<usize>,
    /// What is tested.
    pub group: Variable,
    /// When each sample was taken.
    pub time: Option<Variable>,
    pub(super) blocks: Option<Vec<usize>>,
    pub(super) covariates: Vec<Variable>,
    /// What the user should know.
    pub notes: Vec<Note>,
}

impl Contrast {
    /// The contrast that `request` asks for, in the `table` that `metadata` was read for.
    pub fn new(metadata: &Metadata, table: &Table, request: &Request) -> Result<Self> {
        let (names, values) = (table.samples(), table.values());
        let samples = (0..names.len()).filter(|&sample| metadata.has(sample)).collect();
        let mut chosen = Chosen { metadata, names, samples, notes: Vec::new() };
        chosen.require(&request.group)?;
        let is_empty = |sample: usize| values.column(sample).iter().all(|&value| value == 0.0);
        chosen.leave_out(
            "being all zero",
            |s| values.nrows() >= EMPTY_FROM && is_empty(s),
            |s| &names[s],
        );
        let levels =
            chosen.levels(&request.group, [&request.control, &request.case], Order::Groups)?;
        for column in request.covariates.iter().chain(&request.block).chain(&request.time) {
            chosen.require(column)?;
        }
        let time = |column| chosen.levels(column, [&request.baseline, &None], Order::Times);
        let times = request.time.as_deref().map(time).transpose()?.flatten();
        let blocks = request.block.as_ref().map(|column| metadata.cells(column)).transpose()?;
        let mut contrast = Self {
            group: chosen.variable(&request.group, levels)?,
            time: request.time.as_ref().map(|column| chosen.variable(column, times)).transpose()?,
            blocks: blocks.map(|cells| chosen.as_found(&cells).classes()),
            covariates: chosen.covariates(&request.covariates)?,
            request: request.clone(),
            samples: chosen.samples,
            notes: chosen.notes,
        };
        let count = |variable: &Variable| variable.columns().len();
        if count(&contrast.group) * contrast.time.as_ref().map_or(1, count) > MAX_EFFECTS {
            let message = format!("the groups and times make more than {MAX_EFFECTS} comparisons");
            return Err(metadata.error(message).because(Cause::Limit).remedy(Remedy::Levels));
        }
        let models = contrast.models().map_err(|e| metadata.error(e.message).because(e.cause))?;
        contrast.notes.extend(contrast.note_on_times(&models));
        contrast.notes.extend(contrast.note_on_blocks());
        Ok(contrast)
    }

    /// Two groups, the controls and the cases, with nothing to adjust for.
    pub fn of_groups(levels: [&str; 2], is_case: &[bool]) -> Self {
        let of = is_case.iter().map(|&is_case| usize::from(is_case)).collect();
        Self {
            request: Request::default(),
            samples: (0..is_case.len()).collect(),
            group: Variable::Levels { names: levels.map(str::to_owned).into(), of },
            time: None,
            blocks: None,
            covariates: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// The levels of the controls and of the cases, if the study compares just these two.
    pub fn two_levels(&self) -> Option<[&str; 2]> {
        match (&self.group, &self.time) {
            (Variable::Levels { names, .. }, None) => names.iter().map(|n| &**n).collect_array(),
            _ => None,
        }
    }

    /// Its samples of the `table` that it was made for.
    pub fn columns(&self, table: Table) -> Table {
        table.keep_samples(&self.samples)
    }

    /// The design of some of its samples, given by their places in it.
    pub(super) fn select(&self, places: &[usize]) -> Self {
        Self {
            request: self.request.clone(),
            samples: pick(&self.samples, places),
            group: self.group.select(places),
            time: self.time.as_ref().map(|time| time.select(places)),
            blocks: self.blocks.as_ref().map(|blocks| pick(blocks, places)),
            covariates: self.covariates.iter().map(|column| column.select(places)).collect(),
            notes: Vec::new(),
        }
    }

    /// If there are more than two groups, each against the controls, with `samples` counted in this one's.
    pub(super) fn pairs(&self) -> Vec<Self> {
        let Variable::Levels { names, of } = &self.group else { return Vec::new() };
        let pair = |level: usize| {
            let samples = of.iter().positions(|&own| own == 0 || own == level).collect_vec();
            let of = samples.iter().map(|&sample| usize::from(of[sample] == level)).collect();
            let group =
                Variable::Levels { names: vec![names[0].clone(), names[level].clone()], of };
            Self { group, samples: samples.clone(), ..self.select(&samples) }
        };
        (1..names.len()).filter(|_| names.len() > 2).map(pair).collect()
    }

    fn note_on_times(&self, models: &[Model]) -> Option<Note> {
        let steps = self.time.as_ref()?.terms(self.request.time.as_ref()?);
        let terms = || models.iter().flat_map(|model| &model.terms);
        let changes = steps.iter().map(Term::as_change);
        let untested =
            changes.filter(|change| !terms().any(|term| term.change.as_ref() == Some(change)));
        let means =
            terms().all(|term| term.change.is_some()).then(|| "the groups' means".to_owned());
        let untested =
            name_some(untested.map(|change| format!("the change {change}")).chain(means));
        let text = format!(
            "not tested, as too few subjects of a group were seen at the same times: {untested}"
        );
        (!untested.is_empty()).then(|| Note::new(Topic::LeftOut, text))
    }

    /// The blocks whose samples differ in the group.
    fn mixed_blocks(&self) -> Vec<usize> {
        let values = match &self.group {
            Variable::Levels { of, .. } => of.iter().map(|&level| level as u64).collect_vec(),
            Variable::Numbers(values) => values.iter().map(|value| value.to_bits()).collect(),
        };
        let members = self.blocks.iter().flatten().copied().zip(values);
        members.unique().map(|(block, _)| block).duplicates().sorted().collect()
    }

    /// Each sample's subject, if the blocks lie within groups, as repeated samples of cases and
    /// controls do.
    pub fn subjects(&self) -> Option<&[usize]> {
        self.blocks.as_deref().filter(|_| self.mixed_blocks().is_empty())
    }

    /// Each sample's block, if there are blocks that hold more than one group.
    pub fn crossed_blocks(&self) -> Option<&[usize]> {
        self.blocks.as_deref().filter(|_| self.subjects().is_none())
    }

    fn note_on_blocks(&self) -> Option<Note> {
        let (blocks, mixed) = (self.crossed_blocks()?, self.mixed_blocks());
        let idle = blocks.iter().filter(|block| mixed.binary_search(block).is_err()).count();
        let text = format!(
            "samples whose block holds only one group say nothing of the difference: {idle}"
        );
        (idle > 0).then(|| Note::new(Topic::Doubt, text))
    }
}
