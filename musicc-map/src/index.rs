//! The protein index.
