#![allow(missing_docs)]
pub fn text(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or(default.into())
}
pub fn num(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
