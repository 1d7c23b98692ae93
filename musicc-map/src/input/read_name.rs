//! What a read's name says about its fragment.

/// A header up to its first space or tab.
pub(super) fn read_name(header: &[u8]) -> &[u8] {
    &header[..memchr::memchr2(b' ', b'\t', header).unwrap_or(header.len())]
}

/// A read's name without its mate number, and that number as a digit.
///
/// The number follows a final slash, or starts Illumina's comment (`1:N:0:ACGT`), which some
/// tools join to the name.
pub(super) fn split(name: &[u8]) -> (&[u8], Option<u8>) {
    match (name.windows(4).rposition(starts_comment), name) {
        (Some(at), _) => (&name[..at], Some(name[at])),
        (None, [fragment @ .., b'/', mate @ b'1'..=b'3']) => (fragment, Some(*mate)),
        _ => (name, None),
    }
}

fn starts_comment(text: &[u8]) -> bool {
    matches!(text, [b'1'..=b'4', b':', b'N' | b'Y', b':', ..])
}

/// The mate number in a header: in its name, in Illumina's comment, or at its end as ENA writes it.
pub(super) fn mate_number(header: &[u8]) -> Option<u8> {
    let name = read_name(header);
    let comment = header[name.len()..].trim_ascii();
    let commented = || if starts_comment(comment) { Some(comment[0]) } else { split(comment).1 };
    split(name).1.or_else(commented)
}

/// Mates have one name but for a mate number, which may also be any final 1 and 2, as in `x_1`.
pub(super) fn are_mates(first: &[u8], second: &[u8]) -> bool {
    match (first, second) {
        ([a @ .., mark, b'1'], [b @ .., other, b'2']) if mark == other && a == b => {
            !mark.is_ascii_digit()
        }
        _ => first == second || split(first).0 == split(second).0,
    }
}

/// Whether the two reads of a pair cannot both have this name.
pub(crate) fn tells_mate(name: &[u8]) -> bool {
    match name {
        // `SRR1.2` is a second fragment, and `SRR1.2.2` a second mate.
        [fragment @ .., b'.', b'1' | b'2'] => !is_accession(fragment) || fragment.contains(&b'.'),
        [.., b'_' | b'-', b'1' | b'2'] => true,
        _ => split(name).1.is_some(),
    }
}

/// Whether a sequencer or an archive gave this name, so that no other sample has it. Simulators
/// and renaming scripts number the reads of every sample alike.
pub(super) fn is_unique(name: &[u8]) -> bool {
    /// Illumina's shortest names hold a lane, a tile and two coordinates.
    const COLONS: usize = 3;
    /// More than an accession and a serial number have, and fewer than MGI's names and most UUIDs.
    const DIGITS: usize = 16;
    is_accession(name)
        || name.iter().filter(|&&byte| byte == b':').count() >= COLONS
        || name.iter().filter(|byte| byte.is_ascii_digit()).count() >= DIGITS
}

fn is_accession(name: &[u8]) -> bool {
    matches!(name, [b'S' | b'E' | b'D' | b'C', b'R', b'R', b'0'..=b'9', ..])
}

/// The accession or the instrument that a name starts with.
pub(super) fn source(name: &[u8]) -> Option<&[u8]> {
    memchr::memchr2(b'.', b':', name).map(|end| &name[..end])
}
