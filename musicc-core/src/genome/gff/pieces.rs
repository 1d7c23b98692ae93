//! Joins the CDS lines that share an id into genes.

use std::ops::Range;

use itertools::Itertools;

use crate::genome::{Gene, GeneticCode, Strand, annotation::Attributes};

/// The place of one CDS line. On a circular sequence it may run past the end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Piece {
    span: Range<usize>,
    phase: u8,
}

impl Piece {
    /// Parses the start, end and phase columns.
    pub fn parse(start: &str, end: &str, phase: &str) -> Result<Self, String> {
        let span = match (start.parse::<usize>(), end.parse::<usize>()) {
            (Ok(first), Ok(last)) if (1..=last).contains(&first) => first - 1..last,
            _ => {
                return Err(format!(
                    "{start:?} to {end:?} is not a span; positions count from 1, and the start comes first on both strands"
                ));
            }
        };
        let phase = match phase {
            "0" | "." => 0,
            "1" => 1,
            "2" => 2,
            other => return Err(format!("the phase of a CDS is 0, 1 or 2, not {other:?}")),
        };
        Ok(Self { span, phase })
    }
}

/// The strand of a contig that pieces lie on.
pub(super) struct Site<'a> {
    pub contig: usize,
    pub bases: &'a [u8],
    pub is_circular: bool,
    pub strand: Strand,
}

impl Site<'_> {
    /// The genes that the pieces make: one, unless the id was reused for whole genes.
    pub fn genes(
        &self,
        id: &str,
        mut lines: Vec<(Piece, Attributes)>,
    ) -> Result<Vec<(Gene, Attributes)>, String> {
        let length = self.bases.len();
        for (Piece { span, .. }, _) in &lines {
            let wraps_once = self.is_circular && span.len() <= length && span.end <= 2 * length;
            if span.end > length && !wraps_once {
                return Err(format!(
                    "{id} ends at {}, past the {length} bases of its sequence; use the FASTA that was annotated, or mark a circular sequence with Is_circular=true",
                    span.end
                ));
            }
        }
        lines.sort_by_key(|(piece, _)| (piece.span.start, piece.span.end));
        lines.dedup_by(|a, b| a.0 == b.0);
        // Only the last piece of a split gene ends in a stop.
        if lines.iter().filter(|(piece, _)| self.ends_gene(piece)).count() > 1 {
            return Ok(lines
                .into_iter()
                .map(|(piece, own)| (self.gene(id, &[piece]), own))
                .collect());
        }
        let mut attributes = Attributes::default();
        lines.iter().for_each(|(_, more)| attributes.inherit(more));
        let mut pieces = lines.into_iter().map(|(piece, _)| piece).collect_vec();
        // A gene written as pieces that touch both ends runs across the origin, not the widest gap,
        // unless it stops where it ends.
        let terminal = if self.strand == Strand::Forward { pieces.last() } else { pieces.first() };
        if !terminal.is_some_and(|piece| self.ends_gene(piece))
            && pieces.first().is_some_and(|first| first.span.start == 0)
            && pieces.last().is_some_and(|last| last.span.end == length)
            && let Some(before_gap) = pieces
                .iter()
                .tuple_windows()
                .map(|(left, right)| right.span.start.saturating_sub(left.span.end))
                .position_max()
        {
            pieces.rotate_left(before_gap + 1);
        }
        Ok(vec![(self.gene(id, &pieces), attributes)])
    }

    /// Whether pieces can be the exons of one gene: they lie apart, and only the last may stop.
    pub fn are_exons<'p>(&self, pieces: impl Iterator<Item = &'p Piece>) -> bool {
        pieces.sorted_by_key(|piece| piece.span.start).tuple_windows().all(|(left, right)| {
            let earlier = if self.strand == Strand::Forward { left } else { right };
            left.span.end <= right.span.start && !self.ends_gene(earlier)
        })
    }

    /// The gene of pieces that are in their order along the forward strand.
    fn gene(&self, id: &str, pieces: &[Piece]) -> Gene {
        let length = self.bases.len();
        let wrapped = |Piece { span, .. }: &Piece| {
            let after_origin = span.start.saturating_sub(length)..span.end.saturating_sub(length);
            [span.start..span.end.min(length), after_origin]
        };
        let mut parts: Vec<_> =
            pieces.iter().flat_map(wrapped).filter(|part| !part.is_empty()).collect();
        let first = match self.strand {
            Strand::Forward => pieces.first(),
            Strand::Reverse => {
                parts.reverse();
                pieces.last()
            }
        };
        Gene {
            id: id.to_owned(),
            contig: self.contig,
            strand: self.strand,
            parts,
            phase: first.map_or(0, |piece| piece.phase),
            code: GeneticCode::default(),
            kos: Vec::new(),
        }
    }

    /// Whether a piece is whole codons up to a stop.
    fn ends_gene(&self, piece: &Piece) -> bool {
        let Some(bases) = self.bases.get(piece.span.clone()) else { return false };
        bases.len() % 3 == usize::from(piece.phase)
            && match self.strand {
                Strand::Forward => {
                    [b"TAA", b"TAG", b"TGA"].iter().any(|stop| bases.ends_with(*stop))
                }
                Strand::Reverse => {
                    [b"TTA", b"CTA", b"TCA"].iter().any(|stop| bases.starts_with(*stop))
                }
            }
    }
}
