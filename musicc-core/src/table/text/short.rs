//! Parses numbers of up to seven characters, such as `0`, `1520` or `17.245`, within one word.
//!
//! Most cells are that short, and their lengths vary at random, so a parser that branches on each
//! digit spends most of its time on mispredictions.

/// A 1 in each byte.
const ONES: u64 = u64::MAX / 255;
const HIGH_BITS: u64 = ONES * 0x80;
const POWERS_OF_TEN: [f64; 8] = [1.0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7];

/// The value and the length of the first cell, if it is such a number and `text` has eight bytes.
#[inline]
pub(super) fn parse(text: &[u8], separator: u8) -> Option<(f64, usize)> {
    let word = u64::from_le_bytes(*text.first_chunk()?);
    let length = position(word, separator);
    let point = position(word, b'.').min(length);
    let count = length - usize::from(point < length);
    if length == 8 || count == 0 {
        return None;
    }
    // Close the gap of the point, and move the digits to the end, behind leading zeros.
    let whole = (1 << (8 * point)) - 1;
    let joined = (word & whole) | ((word >> 8) & !whole);
    let digits = (joined ^ (ONES * u64::from(b'0'))) << (64 - 8 * count);
    if (digits.wrapping_add(ONES * (0x80 - 10)) | digits) & HIGH_BITS != 0 {
        return None;
    }
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let number = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    // Both operands are exact, so the quotient is the correctly rounded value.
    Some((number as f64 / POWERS_OF_TEN[count - point], length))
}

/// The place of the first `byte` in `word`, or 8.
fn position(word: u64, byte: u8) -> usize {
    let zeroed = word ^ (ONES * u64::from(byte));
    (zeroed.wrapping_sub(ONES) & !zeroed & HIGH_BITS).trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;

    use super::*;

    #[test]
    fn it_agrees_with_the_standard_parser_and_takes_nothing_else() {
        let mut stream = crate::random::stream(1, "test", &[]);
        for _ in 0..200_000 {
            let text: [u8; 8] = std::array::from_fn(|_| {
                *b"01234567890123456789..,,,-/: \xb0\xff".choose(&mut stream).unwrap()
            });
            let expected = text.iter().position(|&byte| byte == b',').and_then(|length| {
                let cell = str::from_utf8(&text[..length]).ok().filter(|c| !c.starts_with('-'))?;
                Some((cell.parse().ok()?, length))
            });
            assert_eq!(parse(&text, b','), expected, "{text:?}");
        }
    }
}
