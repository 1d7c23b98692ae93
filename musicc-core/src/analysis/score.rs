//! How close estimates come to true copy numbers.
