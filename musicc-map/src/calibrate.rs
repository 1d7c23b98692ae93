//! Copy numbers corrected for reads that went undetected.
