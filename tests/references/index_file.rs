//! Edits an index file, and mends its checksum. The fuzz targets use this too.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// The file with one part edited, and with the lengths and the checksum that go with that.
pub fn edited(file: &[u8], part: usize, edit: impl Fn(&mut Vec<u8>)) -> Vec<u8> {
    let (mut directory, mut hashes, mut body, mut start) = (vec![], vec![], vec![], 192);
    let listed = usize::from(file[24]);
    for entry in &file[32..].as_chunks::<16>().0[..listed] {
        let number = usize::from(entry[0]);
        let length = u64::from_le_bytes(*entry.last_chunk().unwrap());
        let mut bytes = file[start..][..length as usize].to_vec();
        start += bytes.len().next_multiple_of(64);
        if number == part {
            edit(&mut bytes);
        }
        directory.extend([number, bytes.len()].map(|word| (word as u64).to_le_bytes()).concat());
        for block in bytes.chunks(4 << 20) {
            hashes.extend(xxh3_64_with_seed(block, number as u64).to_le_bytes());
        }
        bytes.resize(bytes.len().next_multiple_of(64), 0);
        body.extend(bytes);
    }
    directory.resize(192 - 32, 0);
    [&file[..16], &xxh3_64(&hashes).to_le_bytes(), &file[24..32], &directory, &body].concat()
}
