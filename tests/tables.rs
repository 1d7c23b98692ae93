//! Reading and writing tables, and the count methods.
