//! Named values that a command takes as placeholders, so that they can be swept.

use std::{collections::BTreeMap, ffi::OsString};

use serde::{Deserialize, Serialize};

use super::Command;
use crate::{Error, Result, table::number};

/// A command's own placeholders, with their values.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Parameters(pub BTreeMap<String, Parameter>);

/// The value of one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a parameter is one number, a text, true or false")]
pub enum Parameter {
    /// It becomes `true` or `false`.
    Flag(bool),
    /// A whole number.
    Whole(i64),
    /// Any other number.
    Number(f64),
    /// A text.
    Text(String),
}

impl Parameters {
    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails unless the `command` uses each of them, and otherwise only `known` placeholders.
    pub fn check(&self, command: &Command, known: &[&str]) -> Result<()> {
        for name in self.0.keys() {
            let fault = if known.contains(&name.as_str()) {
                "has the name of a built-in placeholder; rename it".to_owned()
            } else if !Command::can_name(name) {
                "needs a name of two or more small letters, digits or _, starting with a letter"
                    .to_owned()
            } else if !command.uses(name) {
                format!("is not used; put {{{name}}} among the arguments")
            } else {
                continue;
            };
            return Err(Error::invalid(format!("the parameter {name:?} {fault}")));
        }
        command.check(&Vec::from_iter(known.iter().copied().chain(self.0.keys().map(|k| &**k))))
    }

    /// What each placeholder becomes.
    pub fn values(&self) -> impl Iterator<Item = (&str, OsString)> {
        self.0.iter().map(|(name, value)| {
            let text = match value {
                Parameter::Flag(flag) => flag.to_string(),
                Parameter::Whole(whole) => whole.to_string(),
                Parameter::Number(value) => number(*value),
                Parameter::Text(text) => text.clone(),
            };
            (name.as_str(), text.into())
        })
    }
}
