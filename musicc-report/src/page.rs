//! The page: a verdict, then sections of prose, tables and figures.

use std::io;

use askama::Template;
use musicc_core::{Result, io::OutDir};

use super::{Figure, Grid, grid::strings, plot::Data};

/// A report under construction. It displays as HTML that needs no other file.
#[derive(Debug, Template)]
#[template(path = "page.html")]
pub struct Page {
    title: String,
    subtitle: String,
    verdict: Vec<String>,
    blocks: Vec<Block>,
    is_alone: bool,
}

#[derive(Debug)]
enum Block {
    Section(String),
    Text(String),
    List(Vec<String>),
    Folded { heading: String, text: String },
    Table(Grid),
    Figure { number: usize, name: String, caption: String, svg: String, data: Data },
}

impl Page {
    /// The file that [`write`](Self::write) makes; list it in the run's entries.
    pub const FILE_NAME: &str = "report.html";
    /// The folder that [`write`](Self::write) saves figures in; list it in the run's entries.
    pub const FIGURE_FOLDER: &str = "figures";

    /// An empty page. The subtitle says in one line what was analysed.
    pub fn new(title: impl Into<String>, subtitle: impl Into<String>) -> Self {
        let (title, subtitle) = (title.into(), subtitle.into());
        Self { title, subtitle, verdict: vec![], blocks: vec![], is_alone: false }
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

    /// Adds a paragraph that shows only its heading until the reader opens it.
    pub fn folded(&mut self, heading: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.push(Block::Folded { heading: heading.into(), text: text.into() })
    }

    /// Adds a section of notes, if there are any.
    pub fn notes(&mut self, notes: &[String]) -> &mut Self {
        if notes.is_empty() { self } else { self.section("Notes").list(notes) }
    }

    /// Adds a table.
    pub fn table(&mut self, grid: Grid) -> &mut Self {
        self.push(Block::Table(grid))
    }

    /// Draws a figure and adds it, numbered.
    pub fn figure(&mut self, figure: Figure) -> &mut Self {
        let number = 1 + self.blocks.iter().filter(|b| matches!(b, Block::Figure { .. })).count();
        let (svg, data) = figure.draw();
        self.push(Block::Figure { number, name: figure.name, caption: figure.caption, svg, data })
    }

    /// Writes `report.html`, and each figure as `figures/NAME.svg` with its data in `NAME.tsv`.
    pub fn write(&self, out: &OutDir) -> Result<()> {
        for block in &self.blocks {
            if let Block::Figure { name, svg, data, .. } = block {
                let file = |suffix: &str| format!("{}/{name}.{suffix}", Self::FIGURE_FOLDER);
                out.write(&file("svg"), |w| w.write_all(svg.as_bytes()))?;
                out.write(&file("tsv"), |w| data.write(w))?;
            }
        }
        out.write(Self::FILE_NAME, |w| self.write_into(w))
    }

    /// Writes the page as one file, with nothing beside it.
    pub fn write_alone(self, out: &mut dyn io::Write) -> io::Result<()> {
        Self { is_alone: true, ..self }.write_into(out)
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }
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
            .layer(Layer::bars([(0.0, 1.0)]).label(text));
        let mut page = Page::new(text, text);
        page.verdict(text).section(text).text(text).list([text]).folded(text, text);
        page.table(Grid::new([text]).row([text]).caption(text));
        let figure = Figure::new("../x", text, [panel]);
        assert!(!figure.name.contains(['/', '.']) && !figure.svg().contains('\u{1}'));
        let html = page.figure(figure).to_string();
        assert!(html.contains("script") && !html.contains("<script"));
    }
}
