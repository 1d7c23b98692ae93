//! One colour for each method, in every figure of every report.

use itertools::Itertools;

use super::Colour;

/// The methods that are most often shown together have Okabe and Ito's colours.
const BUILT_IN: [(&str, u32); 29] = [
    ("inter", 0x0072b2),
    ("calibrated", 0x009e73),
    ("musicc", 0x56b4e9),
    ("relative", 0xd55e00),
    ("tmm", 0xe69f00),
    ("ags-true-depth", 0xcc79a7),
    ("musicc-2015", 0x1f3f77),
    ("musicc-generic", 0x6f8fc9),
    ("marker-ratio", 0x0b6e75),
    ("ags-true", 0x882255),
    ("gaas", 0x6a3d9a),
    ("gaas-depth", 0xb294d6),
    ("raes", 0xa8326e),
    ("raes-depth", 0xe79ab5),
    ("beszteri", 0x4b2a5e),
    ("beszteri-depth", 0x9a7fa8),
    ("total", 0xa6761d),
    ("median", 0x5c6b1f),
    ("uq", 0xc2b12e),
    ("rle", 0x999933),
    ("css", 0x332288),
    ("rcss", 0x7570d8),
    ("tmmwsp", 0xf2b866),
    ("poscounts", 0x8fbc5a),
    ("gmpr", 0x2f6b4f),
    ("quantile", 0x7a4a21),
    ("rarefy", 0xc08a72),
    ("clr", 0x5f7f8a),
    ("none", 0x8c8c8c),
];

/// The colours of users' own methods, which no built-in method has.
const OWN: [u32; 8] =
    [0xe7298a, 0x00b8b8, 0xb2182b, 0x66c21e, 0x8a2be2, 0x663300, 0xff7f7f, 0x3c3cff];

impl Colour {
    /// The colour of a method, in a report that compares it with `all` these.
    ///
    /// That of a user's own method follows from its name, unless another of them has taken it.
    pub fn of_method(name: &str, all: &[&str]) -> Self {
        let built_in = |name: &str| BUILT_IN.iter().find(|(known, _)| *known == name);
        if let Some(&(_, code)) = built_in(name) {
            return Self::rgb(code);
        }
        let earlier = all.iter().filter(|&&other| other < name && built_in(other).is_none());
        let mut taken = Vec::new();
        for own in earlier.sorted().dedup().chain([&name]) {
            let first = own.bytes().map(usize::from).sum::<usize>() % OWN.len();
            let mut places = (first..first + OWN.len()).map(|place| place % OWN.len());
            taken.push(places.find(|place| !taken.contains(place)).unwrap_or(first));
        }
        Self::rgb(OWN[taken[taken.len() - 1]])
    }
}

#[cfg(test)]
mod tests {
    use musicc_core::method::registry;

    use super::*;

    #[test]
    fn methods_differ_in_colour_and_keep_it_in_any_company() {
        // The bytes of the first two names have the same sum.
        let mut all = vec!["ab", "ba", "inter@diamond"];
        all.extend(registry::all().map(|method| method.name()));
        assert!(all.iter().map(|name| Colour::of_method(name, &all).to_string()).all_unique());
        let reversed = all.iter().rev().copied().collect_vec();
        for name in &all {
            assert_eq!(Colour::of_method(name, &all), Colour::of_method(name, &reversed));
        }
        for name in &all[3..] {
            assert!(BUILT_IN.iter().any(|(known, _)| known == name), "{name} needs a colour");
        }
    }
}
