//! Reading genomes, proteins and labels; `index` and `markers`.
