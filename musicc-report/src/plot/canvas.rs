//! Shapes and text in pixels, as SVG.

use std::fmt::{Arguments, Write};

use itertools::Itertools;

use super::{Colour, Point};

/// Whole coordinates keep the file small, so all is drawn this much larger than it is shown.
const OVERSAMPLING: f64 = 4.0;
/// The size of all text, in pixels.
pub const FONT_SIZE: f64 = 11.5;
/// A generous mean character width; the viewer's font is unknown.
const CHARACTER_WIDTH: f64 = 0.58 * FONT_SIZE;

/// How a text stands on its anchor point, which is at half its height.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
    Heading,
    /// Reading upwards, centred.
    UpMiddle,
    /// Reading upwards, ending at the point.
    UpEnd,
}

pub fn text_width(text: &str) -> f64 {
    text.chars().count() as f64 * CHARACTER_WIDTH
}

/// `text`, cut at its end if it is wider than `width`, and between words if that loses little.
pub fn shorten(text: &str, width: f64) -> String {
    let (length, room) = (text.chars().count(), (width / CHARACTER_WIDTH).round() as usize);
    if length <= room.max(3) {
        return text.to_owned();
    }
    let start: String = text.chars().take(room.max(3) - 1).collect();
    let words = start.rsplit_once(' ').map(|(words, _)| words.trim_end_matches([',', ';', ' ']));
    format!("{}…", words.filter(|words| 4 * words.len() >= 3 * start.len()).unwrap_or(&start))
}

pub struct Canvas(String);

impl Canvas {
    /// The SVG of what `draw` puts on a white canvas.
    pub fn svg((width, height): Point, draw: impl FnOnce(&mut Self)) -> String {
        let (wide, high) = pixel((width, height));
        let mut canvas = Self(String::new());
        canvas.add(format_args!(
            r#"<svg width="{width:.0}" height="{height:.0}" viewBox="0 0 {wide} {high}" xmlns="http://www.w3.org/2000/svg">"#
        ));
        canvas.rectangle((0.0, 0.0), (width, height), Colour::WHITE);
        draw(&mut canvas);
        canvas.0 + "</svg>\n"
    }

    fn add(&mut self, element: Arguments<'_>) {
        writeln!(self.0, "{element}").expect("writing to a string cannot fail");
    }

    pub fn rectangle(&mut self, a: Point, b: Point, colour: Colour) {
        let (a, b) = (pixel(a), pixel(b));
        let (x, y, w, h) = (a.0.min(b.0), a.1.min(b.1), a.0.abs_diff(b.0), a.1.abs_diff(b.1));
        self.add(format_args!(
            r#"<rect x="{x}" y="{y}" width="{w}" height="{h}" fill="{colour}"/>"#
        ));
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour, opacity: f64) {
        let points = listed(points.iter().copied().map(pixel));
        self.add(format_args!(
            r#"<polygon opacity="{opacity}" fill="{colour}" points="{points}"/>"#
        ));
    }

    pub fn dot(&mut self, centre: Point, radius: f64, colour: Colour, opacity: f64) {
        let ((x, y), r) = (pixel(centre), (radius * OVERSAMPLING) as u32);
        let opacity =
            if opacity < 1.0 { format!(r#" opacity="{opacity}""#) } else { String::new() };
        self.add(format_args!(r#"<circle cx="{x}" cy="{y}" r="{r}"{opacity} fill="{colour}"/>"#));
    }

    pub fn line(&mut self, points: &[Point], width: f64, colour: Colour) {
        let points = listed(points.iter().copied().map(pixel).dedup());
        let width = (width * OVERSAMPLING) as u32;
        self.add(format_args!(
            r#"<polyline fill="none" stroke="{colour}" stroke-width="{width}" points="{points}"/>"#
        ));
    }

    pub fn dashes(&mut self, points: &[Point], width: f64, colour: Colour) {
        /// The length of a dash and of a gap.
        const DASH: f64 = 4.5;
        let mut travelled = 0.0;
        for pair in points.windows(2) {
            let ((x, y), (dx, dy)) = (pair[0], (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
            let length = libm::hypot(dx, dy);
            let at = |distance: f64| {
                let share = ((distance - travelled) / length).clamp(0.0, 1.0);
                (x + share * dx, y + share * dy)
            };
            let dashes = (travelled / DASH) as u32..=((travelled + length) / DASH) as u32;
            for dash in dashes.filter(|dash| dash % 2 == 0 && length > 0.0).map(f64::from) {
                self.line(&[at(dash * DASH), at((dash + 1.0) * DASH)], width, colour);
            }
            travelled += length;
        }
    }

    pub fn text(&mut self, text: &str, at: Point, anchor: Anchor, colour: Colour) {
        let (x, y) = pixel(at);
        let turned = || format!(r#" transform="rotate(270, {x}, {y})""#);
        let (side, more) = match anchor {
            Anchor::Start => ("start", String::new()),
            Anchor::Middle => ("middle", String::new()),
            Anchor::End => ("end", String::new()),
            Anchor::Heading => ("start", r#" font-weight="bold""#.to_owned()),
            Anchor::UpMiddle => ("middle", turned()),
            Anchor::UpEnd => ("end", turned()),
        };
        if !text.is_empty() {
            let size = FONT_SIZE * OVERSAMPLING;
            self.add(format_args!(
                r#"<text x="{x}" y="{y}" dy="0.5ex" text-anchor="{side}" font-family="Helvetica, Arial, sans-serif" font-size="{size}" fill="{colour}"{more}>"#
            ));
            self.add(format_args!("{}\n</text>", escaped(text)));
        }
    }
}

/// Control characters, which XML has no way to write, become spaces.
fn escaped(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    let entities =
        [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    entities.into_iter().fold(text, |text, (c, entity)| text.replace(c, entity))
}

fn listed(pixels: impl Iterator<Item = (i32, i32)>) -> String {
    pixels.format_with("", |(x, y), write| write(&format_args!("{x},{y} "))).to_string()
}

fn pixel((x, y): Point) -> (i32, i32) {
    ((x * OVERSAMPLING).round() as i32, (y * OVERSAMPLING).round() as i32)
}
