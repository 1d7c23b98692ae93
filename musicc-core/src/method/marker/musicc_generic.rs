//! `musicc-generic`: the `use_generic` mode of MUSiCC 1.0.4 (Manor & Borenstein 2015).
//!
//! One model serves all samples: the mean of those that its authors learned from 134 stool samples
//! of the Human Microbiome Project.

use ndarray::{Axis, s};

use super::{
    design::Design,
    original::{Mode, Models},
};
use crate::{
    Error, Remedy, Result, markers::Features, method::Method, stats::regression::column_means,
};

pub(super) const METHOD: Method = super::method(
    "musicc-generic",
    "the published MUSiCC, with its fixed model from HMP stool (use_generic)",
    |evidence| Mode::UseGeneric.fit(evidence),
);

pub(super) fn models(design: &Design<'_>) -> Result<Models> {
    let published = Features::embedded(include_str!("../../../data/hmp-models.tsv"));
    if design.features.properties() != &published.properties()[1..] {
        return Err(Error::unsuitable(
            "the fixed model of musicc-generic fits only the published gene properties; use those, \
             or use musicc",
        )
        .remedy(Remedy::Features));
    }
    let mean = column_means(published.values());
    Ok(Models {
        weights: mean.slice(s![1..]).insert_axis(Axis(1)).to_owned(),
        intercepts: mean.slice(s![..1]).to_owned(),
        r_squared: None,
    })
}
