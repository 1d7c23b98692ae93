//! The values that a figure shows, as one tidy table.

use std::io::{self, Write};

use musicc_core::table::{Cell, Columns, Records};

use super::{Axis, Panel, Point};

/// What one mark stands for. Whatever it lacks is NaN.
#[derive(Debug, Clone, Copy)]
pub struct Datum {
    pub at: Point,
    /// The ends of an interval or a band.
    pub low: f64,
    pub high: f64,
    /// What a colour stands for.
    pub value: f64,
}

impl Datum {
    pub fn at(at: Point) -> Self {
        Self { at, low: f64::NAN, high: f64::NAN, value: f64::NAN }
    }
}

/// The data of a figure's panels.
#[derive(Debug, Default)]
pub struct Data(Vec<PanelData>);

#[derive(Debug)]
struct PanelData {
    title: String,
    axes: [Axis; 2],
    layers: Vec<LayerData>,
}

#[derive(Debug)]
struct LayerData {
    name: Option<String>,
    kind: &'static str,
    data: Vec<Datum>,
}

impl Data {
    /// Adds a panel, with what each of its layers shows.
    pub(super) fn add(&mut self, panel: &Panel, shown: Vec<Vec<Datum>>) {
        let layers = panel.layers.iter().zip(shown).map(|(layer, data)| LayerData {
            name: layer.name.clone().or(layer.label.clone()),
            kind: layer.kind,
            data,
        });
        let (title, axes) = (panel.title.clone(), [panel.x.clone(), panel.y.clone()]);
        self.0.push(PanelData { title, axes, layers: layers.collect() });
    }

    /// Writes a row for each mark.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let rows = self.0.iter().zip(1_usize..).flat_map(|(panel, place)| {
            let layers = panel.layers.iter();
            layers.flat_map(move |layer| layer.data.iter().map(move |d| (place, panel, layer, d)))
        });
        Columns::of(rows)
            .with("panel", |(place, ..)| place)
            .with("title", |(_, panel, ..)| Some(&panel.title).filter(|title| !title.is_empty()))
            .with("series", |(.., layer, _)| layer.name.as_ref())
            .with("mark", |(.., layer, _)| layer.kind)
            .with("x_axis", |(_, panel, ..)| &panel.axes[0].title)
            .with("x", |(_, panel, _, datum)| Place(&panel.axes[0], datum.at.0))
            .with("y_axis", |(_, panel, ..)| &panel.axes[1].title)
            .with("y", |(_, panel, _, datum)| Place(&panel.axes[1], datum.at.1))
            .with("low", |(.., datum)| datum.low)
            .with("high", |(.., datum)| datum.high)
            .with("value", |(.., datum)| datum.value)
            .write(out)
    }
}

/// A place on an axis: the name of a category, or a number.
struct Place<'a>(&'a Axis, f64);

impl Cell for Place<'_> {
    fn push(self, records: &mut Records<'_>) {
        match self.0.category(self.1) {
            Some(name) => name.push(records),
            None => self.1.push(records),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Axis, Figure, Layer, Panel};

    #[test]
    fn the_data_are_the_values_and_not_the_places_of_the_marks() {
        let trend = Layer::intervals([(10.0, 0.5, 0.25, 0.75)]).name("a").set_apart(|x| x + 1.0);
        let panels = [
            Panel::new(Axis::linear("Reads"), Axis::linear("r")).layer(trend).title("Trend"),
            Panel::new(Axis::linear("CoV").range(0.0, 9.0), Axis::categories("Method", ["m", "n"]))
                .layer(Layer::boxplot(1.0, 0.6, [3.0, 2.0]).horizontal())
                .layer(Layer::points([(4.0, 0.0), (99.0, 0.0)]).label("all"))
                .layer(Layer::vertical_rule(1.0)),
        ];
        let mut text = Vec::new();
        Figure::new("f", "", panels).draw().1.write(&mut text).unwrap();
        let expected = "panel title series mark x_axis x y_axis y low high value\n\
            1 Trend a interval Reads 10 r 0.5 0.25 0.75 NA\n\
            2 NA NA box CoV 3 Method n NA NA NA\n\
            2 NA NA box CoV 2 Method n NA NA NA\n\
            2 NA all point CoV 4 Method m NA NA NA\n";
        assert_eq!(String::from_utf8(text).unwrap().replace('\t', " "), expected);
    }
}
