//! Numbers in as few bytes as they need (LEB128), which fill the words of a stored file.

/// Packs numbers.
#[derive(Default)]
pub(super) struct Packer(Vec<u8>);

impl Packer {
    pub fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.0.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.0.push(number as u8);
    }

    /// Values that are mostly 0: how many are not, and each of those after the zeros before it.
    pub fn sparse(&mut self, values: &[u64]) {
        self.number(values.iter().filter(|&&value| value != 0).count() as u64);
        let mut next = 0;
        for (at, &value) in values.iter().enumerate().filter(|(_, value)| **value != 0) {
            self.number((at - next) as u64);
            self.number(value);
            next = at + 1;
        }
    }

    pub fn into_words(mut self) -> Vec<u64> {
        self.0.resize(self.0.len().next_multiple_of(8), 0);
        self.0.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }
}

/// Reads what a [`Packer`] wrote, or gives `None` for anything else.
pub(super) struct Unpacker<'a>(pub &'a [u8]);

impl Unpacker<'_> {
    pub fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let &byte = self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// Fills in `values`, which must be 0.
    pub fn sparse(&mut self, mut values: &mut [u64]) -> Option<()> {
        for _ in 0..self.number()? {
            values = values.get_mut(self.number()? as usize..)?;
            *values.split_off_first_mut()? = self.number()?;
        }
        Some(())
    }
}
