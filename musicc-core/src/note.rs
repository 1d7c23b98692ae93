//! What the libraries have to say about a result that they did give.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// A remark on a result. Programs match on the [`topic`](Self::topic); people read the text.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    /// What it is about.
    pub topic: Topic,
    /// The remark in words.
    pub text: String,
    /// The choice of the caller's that would change it.
    pub remedy: Option<Remedy>,
}

/// What a note is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Topic {
    /// Something was not stated, and was inferred from the input.
    Guessed,
    /// A part of the input is not in the result.
    LeftOut,
    /// Values were summed, rounded or renamed.
    Changed,
    /// A part of the result is NA.
    Missing,
    /// How a method went about its work, and how well that did.
    Method,
    /// The result may be wrong.
    Doubt,
    /// One part of the work failed, and the rest went on.
    Failed,
}

/// A choice of the caller's that bears on an error or a note. Each front end has its own words for
/// it, such as the name of an option.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Remedy {
    /// Replace what the output folder holds.
    Force,
    /// Choose another output folder, since force would not help.
    OtherFolder,
    /// Give gene lengths, use the built-in ones, or take the table as it is.
    Lengths,
    /// Give gene lengths, or take the table as it is.
    OwnLengths,
    /// Take the table as corrected for gene length.
    AsIs,
    /// Give the KOs of a table's genes, or else name the markers.
    KoMap,
    /// Name a table's column of ids.
    IdColumn,
    /// Name a table's columns of values.
    ValueColumns,
    /// Name the sheet of a workbook.
    Worksheet,
    /// Say whether a table's samples are its rows or its columns.
    Orientation,
    /// Say whether a table's values are logarithms.
    Scale,
    /// Say whether a table's empty cells are 0.
    EmptyCells,
    /// Say which is a table's decimal mark.
    DecimalMark,
    /// Say whether a table's repeated rows are summed.
    Repeats,
    /// Keep all of a table's rows.
    Rows,
    /// Take a table's ids as they are written.
    Ids,
    /// Match samples only by their exact names.
    SampleNames,
    /// State that the metadata have a row for each sample.
    MetadataRows,
    /// Give a file another name.
    FileName,
    /// Name the marker genes.
    Markers,
    /// Give other gene features, or use the published ones.
    Features,
    /// Choose the normalization.
    Method,
    /// Use the default test.
    Test,
    /// Name the levels of the cases and the controls.
    Levels,
    /// Treat a column as blocks.
    Block,
    /// Ask for less coverage of a set.
    MinCoverage,
    /// Choose the level of a hierarchy of sets.
    SetLevel,
    /// Draw smaller groups.
    GroupSize,
    /// Name the columns of the hits.
    Columns,
    /// Give the proteins that were searched.
    Proteins,
    /// Say which files make each sample.
    Sheet,
    /// Say that single files hold both reads of each pair.
    Interleaved,
    /// Choose the largest e-value.
    Evalue,
    /// Add up samples of the same name.
    Sum,
    /// Run the missing jobs.
    Jobs,
    /// Give a file of the reference's labels.
    KoLabels,
    /// Name the files of a genome, in place of its folder.
    NameFiles,
    /// Keep each copy of a genome.
    Copies,
    /// Take a file as one genome.
    Pooled,
    /// Take a reference's labels as complete.
    KeepLabels,
    /// Give an index another size.
    MaxSize,
    /// Say which words in protein headers are KOs.
    HeaderKos,
    /// Name the genetic code.
    GeneticCode,
}

impl Note {
    /// A note that no choice bears on.
    pub fn new(topic: Topic, text: impl Into<String>) -> Self {
        Self { topic, text: text.into(), remedy: None }
    }

    /// The same note, with the choice that would change it.
    pub fn remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
    }

    /// The same note, after the name of what it is about.
    pub fn of(&self, subject: impl fmt::Display) -> Self {
        Self { text: format!("{subject}: {self}"), ..*self }
    }
}

impl From<Error> for Note {
    fn from(error: Error) -> Self {
        Self { topic: Topic::Failed, text: error.to_string(), remedy: error.remedy }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
