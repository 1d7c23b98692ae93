//! Whether relative abundance can be trusted in a table.
