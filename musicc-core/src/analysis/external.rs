//! A user's own method, run as a command.
