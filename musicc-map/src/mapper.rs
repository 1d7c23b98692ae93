//! Maps a sample's reads on all cores.
