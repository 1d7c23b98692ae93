//! The resampling benchmark of Pereira et al. (2018).
