//! Arrays of numbers that take only as many bits as the largest can need.

use crate::kernels::prefetch;

/// So many numbers fill whole bytes, whatever their width.
pub(super) const ALIGNED: usize = 8;

/// Numbers of `width` bits, the lowest first.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Packed<B> {
    bytes: B,
    width: usize,
}

fn width(largest: usize) -> usize {
    (largest | 1).ilog2() as usize + 1
}

/// The number in fewer than eight bytes.
#[cold]
fn short(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// The bytes of `count` numbers up to `largest`.
pub(super) fn bytes(count: usize, largest: usize) -> usize {
    count.div_ceil(ALIGNED) * width(largest)
}

impl<B: AsRef<[u8]>> Packed<B> {
    pub(super) fn new(bytes: B, largest: usize) -> Self {
        Self { bytes, width: width(largest) }
    }

    /// How many it has room for.
    pub(super) fn len(&self) -> usize {
        self.bytes.as_ref().len() / self.width * ALIGNED
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> usize {
        let bit = at * self.width;
        let bytes = &self.bytes.as_ref()[bit / 8..];
        let word =
            bytes.first_chunk().map_or_else(|| short(bytes), |word| u64::from_le_bytes(*word));
        (word >> (bit % 8)) as usize & !(usize::MAX << self.width)
    }

    /// Starts loading what [`get`](Self::get) reads for the numbers from `first` to a near `last`.
    #[inline(always)]
    pub fn prefetch(&self, first: usize, last: usize) {
        prefetch(self.bytes.as_ref(), first * self.width / 8);
        prefetch(self.bytes.as_ref(), last * self.width / 8 + size_of::<u64>() - 1);
    }
}

impl Packed<&mut [u8]> {
    #[inline(always)]
    pub(super) fn set(&mut self, at: usize, value: usize) {
        let bit = at * self.width;
        let change = ((self.get(at) ^ value) as u64) << (bit % 8);
        let bytes = &mut self.bytes[bit / 8..];
        match bytes.first_chunk_mut() {
            Some(word) => *word = (u64::from_le_bytes(*word) ^ change).to_le_bytes(),
            None => bytes.iter_mut().zip(change.to_le_bytes()).for_each(|(own, by)| *own ^= by),
        }
    }

    /// Splits off the first `count`, which must be a multiple of [`ALIGNED`].
    pub(super) fn take(&mut self, count: usize) -> Self {
        let bytes = self.bytes.split_off_mut(..count / ALIGNED * self.width);
        Self { bytes: bytes.expect("there are that many"), width: self.width }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_of_any_width_read_back_also_across_a_split() {
        for largest in [1, 5, 255, 256, 4_000_000_000, 200_000_000_000] {
            let value = |at: usize| [largest, at * 7919 % largest, 0][at % 3];
            let mut storage = vec![0xa5; bytes(24, largest)];
            let mut rest = Packed::new(&mut storage[..], largest);
            let mut first = rest.take(8);
            (0..16).rev().for_each(|at| rest.set(at, value(8 + at)));
            (0..8).for_each(|at| first.set(at, value(at)));
            let all = Packed::new(&storage, largest);
            assert!(all.len() == 24 && (0..24).all(|at| all.get(at) == value(at)));
        }
    }
}
