//! Tables for people to read, on a page or in a terminal.

/// A table of text cells. Columns of numbers are aligned to the right.
#[derive(Debug, Clone)]
pub struct Grid {
    pub(crate) groups: Vec<(String, usize)>,
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    pub(crate) highlighted: Option<usize>,
    pub(crate) caption: String,
}

impl Grid {
    /// A table with these column names.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        let header = strings(header);
        Self { groups: vec![], header, rows: vec![], highlighted: None, caption: String::new() }
    }

    /// Starts a table that has a row for each of some items, and is filled column by column.
    pub fn of<T: Copy>(items: impl IntoIterator<Item = T>) -> GridColumns<T> {
        let items = Vec::from_iter(items);
        GridColumns { grid: Self::new([""; 0]).rows(items.iter().map(|_| [""; 0])), items }
    }

    /// Sets a line of headings above the column names, each over a number of columns.
    pub fn groups(self, groups: impl IntoIterator<Item = (impl ToString, usize)>) -> Self {
        Self { groups: groups.into_iter().map(|(name, n)| (name.to_string(), n)).collect(), ..self }
    }

    /// Adds a row.
    pub fn row(mut self, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        self.rows.push(strings(cells));
        self
    }

    /// Adds rows.
    pub fn rows<R: IntoIterator<Item: ToString>>(self, rows: impl IntoIterator<Item = R>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// Makes the row at this index stand out, if there is one.
    pub fn highlight(self, row: Option<usize>) -> Self {
        Self { highlighted: row, ..self }
    }

    /// Sets the note below the table.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// The table as aligned lines for a terminal, without its caption.
    pub fn plain_text(&self) -> String {
        let lines = || [&self.header].into_iter().chain(&self.rows);
        let numeric = self.numeric_columns();
        let widths: Vec<usize> = (0..self.header.len())
            .map(|c| lines().filter_map(|l| l.get(c)).map(|t| t.chars().count()).max().unwrap_or(0))
            .collect();
        let mut text = String::new();
        if !self.groups.is_empty() {
            let mut widths = widths.iter().map(|width| width + 2);
            for (name, columns) in &self.groups {
                text += &format!("{name:0$}", widths.by_ref().take(*columns).sum());
            }
            text = text.trim_end().to_owned() + "\n";
        }
        for line in lines() {
            let cells = itertools::izip!(line, &widths, &numeric).map(|(cell, width, numeric)| {
                if *numeric { format!("{cell:>width$}") } else { format!("{cell:width$}") }
            });
            text += cells.collect::<Vec<_>>().join("  ").trim_end();
            text.push('\n');
        }
        text
    }

    pub(crate) fn numeric_columns(&self) -> Vec<bool> {
        let numeric = |cell: &String| {
            let digits = cell.trim_start_matches(['+', '-', '−', '–', '<', '>', '≤', '≥', ' ']);
            digits == "NA" || digits.chars().next().is_none_or(|c| c.is_ascii_digit())
        };
        (0..self.header.len())
            .map(|c| c > 0 && self.rows.iter().filter_map(|row| row.get(c)).all(numeric))
            .collect()
    }
}

/// A [`Grid`] under construction, with each column's name beside its value.
pub struct GridColumns<T> {
    grid: Grid,
    items: Vec<T>,
}

impl<T: Copy> GridColumns<T> {
    /// Adds a column.
    pub fn with<C: ToString>(mut self, name: impl ToString, cell: impl Fn(T) -> C) -> Self {
        self.grid.header.push(name.to_string());
        let rows = self.grid.rows.iter_mut().zip(&self.items);
        rows.for_each(|(row, &item)| row.push(cell(item).to_string()));
        self
    }

    /// Adds a column for each of some named things, such as methods.
    pub fn with_each<K: Copy, C: ToString>(
        self,
        named: impl IntoIterator<Item = (impl ToString, K)>,
        cell: impl Fn(T, K) -> C,
    ) -> Self {
        named.into_iter().fold(self, |all, (name, key)| all.with(name, |item| cell(item, key)))
    }

    /// The table, with this note below it.
    pub fn caption(self, caption: impl Into<String>) -> Grid {
        self.grid.caption(caption)
    }
}

pub(crate) fn strings(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terminal_table_aligns_numbers_right() {
        let grid = Grid::new(["method", "slope"]).row(["inter", "1.0"]).row(["x", "–"]);
        assert_eq!(grid.plain_text(), "method  slope\ninter     1.0\nx           –\n");
    }
}
