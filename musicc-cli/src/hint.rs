//! The options that stand for the libraries' remedies.

use std::fmt::Display;

use musicc_core::{Note, Remedy};

fn hint(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Force => "--force writes there all the same",
        Remedy::OtherFolder => "--force never replaces another command's results",
        Remedy::Lengths => {
            "--lengths FILE gives ids and lengths in bases, --lengths builtin uses built-in KO lengths, \
             and --lengths none takes the table as it is"
        }
        Remedy::OwnLengths => {
            "--lengths FILE gives ids and lengths in bases, and --lengths none takes the table as it is"
        }
        Remedy::AsIs => "--lengths none takes the table as it is",
        Remedy::KoMap => {
            "--ko-map FILE gives the KOs of genes, --markers names the markers, and --method the method"
        }
        Remedy::IdColumn => "--id-column names the column of ids",
        Remedy::ValueColumns => "--value-columns names the columns to read",
        Remedy::Worksheet => "--worksheet names another",
        Remedy::Orientation => "--read-as samples-in-rows or samples-in-columns settles it",
        Remedy::Scale => {
            "--read-as log2, log10 or ln undoes a logarithm, and linear says that there is none"
        }
        Remedy::EmptyCells => "--read-as empty-zero or empty-missing settles it",
        Remedy::DecimalMark => "--read-as decimal-point or decimal-comma settles it",
        Remedy::Repeats => "--read-as repeats-summed or repeats-once settles it",
        Remedy::Rows => "--read-as all-rows keeps them",
        Remedy::Ids => "--read-as literal-ids takes ids as they are",
        Remedy::SampleNames => "--read-as exact-names turns that off",
        Remedy::MetadataRows => "--read-as metadata-in-rows turns that off",
        Remedy::FileName => "a link to the file under another name gives another",
        Remedy::Markers => "--markers names the markers, and --method the method",
        Remedy::Features => "--features gives other gene features",
        Remedy::Method => "--method chooses it",
        Remedy::Test => "the default, --test moderated, has no such limit",
        Remedy::Levels => "--case and --control name the levels",
        Remedy::Block => "--block names it",
        Remedy::MinCoverage => "--min-coverage 0 keeps them",
        Remedy::SetLevel => "--level chooses one",
        Remedy::GroupSize => "--group-size sets them",
        Remedy::Columns => "--columns names the columns",
        Remedy::Proteins => {
            "--proteins gives the proteins that were searched, and `musicc index --write-proteins` writes those of an index"
        }
        Remedy::Sheet => "--sheet says which files make each sample",
        Remedy::Interleaved => "--interleaved counts them as pairs",
        Remedy::Evalue => "--evalue changes that",
        Remedy::Sum => "--sum does that",
        Remedy::Jobs => "--job N runs one, and without --merge all are run",
        Remedy::KoLabels => "`musicc index` takes a file of labels with --ko-map",
        Remedy::NameFiles => {
            "`musicc index` reads files as they are given if they are named one by one"
        }
        Remedy::Copies => "`musicc index --keep-copies` keeps them all",
        Remedy::KeepLabels => "`musicc index --keep-labels` takes the labels as they are",
        Remedy::MaxSize => "`musicc index --max-size` sets the size",
        Remedy::Pooled => "`musicc index --keep-pooled` takes a file as one genome",
        Remedy::HeaderKos => "`musicc index --header-kos all` takes every such word",
        Remedy::GeneticCode => "`musicc index --genetic-code` names the code to use",
    }
}

/// A message, followed by the options that bear on it.
pub fn with(message: impl Display, remedy: Option<Remedy>) -> String {
    remedy.map_or_else(|| message.to_string(), |remedy| format!("{message}; {}", hint(remedy)))
}

/// A note as users read it.
pub fn note(note: &Note) -> String {
    with(note, note.remedy)
}

/// Notes as users read them.
pub fn all<'a>(notes: impl IntoIterator<Item = &'a Note>) -> Vec<String> {
    notes.into_iter().map(note).collect()
}
