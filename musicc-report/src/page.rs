//! The page: a verdict, then sections of prose, tables and figures.

use askama::Template;
use musicc_core::{Result, io::OutDir};

use super::Figure;

/// A report under construction.
#[derive(Debug, Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    subtitle: String,
    verdict: Vec<String>,
    blocks: Vec<Block>,
}

#[derive(Debug)]
enum Block {
    Section(String),
    Text(String),
    List(Vec<String>),
    Table(Grid),
    Figure { number: usize, name: String, caption: String, svg: String },
}

impl Page {
    /// The file that [`write`](Self::write) makes; list it in the run's entries.
    pub const FILE_NAME: &str = "report.html";
    /// The folder that [`write`](Self::write) saves figures in; list it in the run's entries.
    pub const FIGURE_FOLDER: &str = "figures";

    /// An empty page. The subtitle says in one line what was analysed.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        Self { title: title.into(), subtitle: subtitle.into(), verdict: vec![], blocks: vec![] }
    }

    /// Adds a paragraph to the verdict, which stands first. The first paragraph is the headline.
    pub fn verdict(&mut self, text: impl Into<String>) -> &mut Self {
        self.verdict.push(text.into());
        self
    }

    /// Starts a section.
    pub fn section(&mut self, heading: impl Into<String>) -> &mut Self {
        self.push(Block::Section(heading.into()))
    }

    /// Adds a paragraph.
    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Text(text.into()))
    }

    /// Adds a bulleted list, unless it is empty.
    pub fn list(&mut self, items: impl IntoIterator<Item = impl ToString>) -> &mut Self {
        let items = strings(items);
        if items.is_empty() { self } else { self.push(Block::List(items)) }
    }

    /// Adds a table.
    pub fn table(&mut self, grid: Grid) -> &mut Self {
        self.push(Block::Table(grid))
    }

    /// Draws a figure and adds it, numbered.
    pub fn figure(&mut self, figure: Figure) -> &mut Self {
        let number = 1 + self.blocks.iter().filter(|b| matches!(b, Block::Figure { .. })).count();
        let svg = figure.svg();
        self.push(Block::Figure { number, name: figure.name, caption: figure.caption, svg })
    }

    /// The whole page, which needs no other file.
    pub fn html(&self) -> String {
        self.to_string()
    }

    /// Writes `report.html`, and each figure as `figures/NAME.svg`.
    pub fn write(&self, out: &OutDir) -> Result<()> {
        for block in &self.blocks {
            if let Block::Figure { name, svg, .. } = block {
                let file = format!("{}/{name}.svg", Self::FIGURE_FOLDER);
                out.write(&file, |w| w.write_all(svg.as_bytes()))?;
            }
        }
        out.write(Self::FILE_NAME, |w| self.write_into(w))
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }
}

/// A table of text cells. Columns of numbers are aligned to the right.
#[derive(Debug, Clone)]
pub struct Grid {
    groups: Vec<(String, usize)>,
    header: Vec<String>,
    rows: Vec<Row>,
    caption: String,
}

#[derive(Debug, Clone)]
struct Row {
    cells: Vec<String>,
    highlighted: bool,
}

impl Grid {
    /// A table with these column names.
    pub fn new(header: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { groups: vec![], header: strings(header), rows: Vec::new(), caption: String::new() }
    }

    /// Sets a line of headings above the column names, each over a number of columns.
    pub fn groups(self, groups: impl IntoIterator<Item = (impl ToString, usize)>) -> Self {
        Self { groups: groups.into_iter().map(|(name, n)| (name.to_string(), n)).collect(), ..self }
    }

    /// Adds a row.
    pub fn row(mut self, cells: impl IntoIterator<Item = impl ToString>) -> Self {
        self.rows.push(Row { cells: strings(cells), highlighted: false });
        self
    }

    /// Adds rows.
    pub fn rows<R: IntoIterator<Item: ToString>>(self, rows: impl IntoIterator<Item = R>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    /// Makes the row at this index stand out, if there is one.
    pub fn highlight(mut self, row: usize) -> Self {
        if let Some(row) = self.rows.get_mut(row) {
            row.highlighted = true;
        }
        self
    }

    /// Sets the note below the table.
    pub fn caption(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// The table as aligned lines for a terminal, without its caption.
    pub fn plain_text(&self) -> String {
        let lines = || [&self.header].into_iter().chain(self.rows.iter().map(|row| &row.cells));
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

    fn numeric_columns(&self) -> Vec<bool> {
        let numeric = |cell: &String| {
            let digits = cell.trim_start_matches(['+', '-', '−', '–', '<', '>', '≤', '≥', ' ']);
            digits == "NA" || digits.chars().next().is_none_or(|c| c.is_ascii_digit())
        };
        (0..self.header.len())
            .map(|c| c > 0 && self.rows.iter().filter_map(|row| row.cells.get(c)).all(numeric))
            .collect()
    }
}

fn strings(items: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Axis, Layer, Panel};

    #[test]
    fn markup_stays_text_everywhere() {
        let text = "<script>\"&\u{1}";
        let panel = Panel::new(Axis::categories(text, [text]), Axis::linear(text))
            .title(text)
            .note(text)
            .layer(Layer::texts([(0.0, 1.0, text)]))
            .layer(Layer::bars([(0.0, 1.0)]).label(text));
        let mut page = Page::new(text, text);
        page.verdict(text).section(text).text(text).list([text]);
        page.table(Grid::new([text]).row([text]).caption(text));
        let figure = Figure::new("../x", text, [panel]);
        assert!(!figure.name.contains(['/', '.']) && !figure.svg().contains('\u{1}'));
        let html = page.figure(figure).html();
        assert!(html.contains("script") && !html.contains("<script"));
    }

    #[test]
    fn a_terminal_table_aligns_numbers_right() {
        let grid = Grid::new(["method", "slope"]).row(["inter", "1.0"]).row(["x", "–"]);
        assert_eq!(grid.plain_text(), "method  slope\ninter     1.0\nx           –\n");
    }
}
