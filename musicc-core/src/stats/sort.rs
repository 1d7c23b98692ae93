//! Sorts by keys that are the bits of numbers that are not negative, which order as the numbers do.
//!
//! Items are dealt out by their keys' leading bits (a radix sort), which leaves few to compare.

/// The bits of a digit. One digit is a number's exponent, and the other the start of its fraction.
const DIGIT_BITS: u32 = 11;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Fewer items are compared sooner than the digits are counted.
const MIN_ITEMS: usize = 400;

/// Sorts values that are not negative.
pub fn sort(values: &mut [f64]) {
    sort_by_bits(values, |value| value.to_bits() << 1);
}

/// Sorts by `key`, and leaves equal items in their order. It is right for any keys, and fast for
/// the bits of a number without its sign: `to_bits() << 1`.
pub fn sort_by_bits<T: Copy>(items: &mut [T], key: impl Fn(&T) -> u64) {
    if items.len() < MIN_ITEMS || u32::try_from(items.len()).is_err() {
        return items.sort_by_key(key);
    }
    let lead = |item: &T| (key(item) >> (u64::BITS - 2 * DIGIT_BITS)) as usize;
    let mut dealt = items.to_vec();
    deal(items, &mut dealt, |item| lead(item) % DIGITS);
    deal(&dealt, items, |item| lead(item) / DIGITS);
    let mut at = 1;
    while at < items.len() {
        if key(&items[at - 1]) > key(&items[at]) {
            let own = lead(&items[at]);
            let start = at - items[..at].iter().rev().take_while(|item| lead(item) == own).count();
            at += items[at..].iter().take_while(|item| lead(item) == own).count();
            items[start..at].sort_by_key(&key);
        }
        at += 1;
    }
}

/// Copies the items in the order of one `digit`.
fn deal<T: Copy>(from: &[T], to: &mut [T], digit: impl Fn(&T) -> usize) {
    let (mut places, mut before) = ([0_u32; DIGITS], 0);
    from.iter().for_each(|item| places[digit(item)] += 1);
    for place in &mut places {
        before += std::mem::replace(place, before);
    }
    for item in from {
        let place = &mut places[digit(item)];
        to[*place as usize] = *item;
        *place += 1;
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_order_is_that_of_a_stable_sort_by_comparison() {
        let stream = &mut crate::random::stream(1, "test", &[]);
        let kinds: [fn(f64) -> f64; 5] =
            [|u| u, |u| (1e5 * u.powi(9)).floor(), |u| 1e9 + u, |u| u.powi(900), |_| 7.0];
        for (kind, count) in itertools::iproduct!(kinds, [0, 1, MIN_ITEMS - 1, MIN_ITEMS, 9000]) {
            let mut items = Vec::from_iter((0..count).map(|at| (kind(stream.random()), at)));
            let mut expected = items.clone();
            expected.sort_by(|a, b| a.0.total_cmp(&b.0));
            sort_by_bits(&mut items, |item| item.0.to_bits() << 1);
            assert_eq!(items, expected);
        }
    }
}
