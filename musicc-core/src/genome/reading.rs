//! The caller's choices, each in place of a guess.

use super::GeneticCode;

/// How genomes and proteins are read. By default all is inferred, with a note.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Reading {
    /// Keep each copy of a genome that is given more than once.
    pub keep_copies: bool,
    /// Take a file as one genome, even if it pools several.
    pub keep_pooled: bool,
    /// Which words of a protein's header are its KOs.
    pub header_kos: HeaderKos,
    /// The code of genes that state none, or one that is not supported.
    pub genetic_code: Option<GeneticCode>,
}

/// Which words of the form `K00001` in a protein's header are KOs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum HeaderKos {
    /// All but the names of strains.
    #[default]
    Inferred,
    /// All.
    All,
    /// Those that are called KOs, as in `ko:K00001`.
    Marked,
}
