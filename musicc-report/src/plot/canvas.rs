//! Shapes and text in pixels, on plotters' SVG backend.

use plotters::{
    prelude::{Color, DrawingBackend, FontStyle, FontTransform, IntoFont, SVGBackend},
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{Colour, Point};

/// The backend takes whole coordinates, so it draws this much larger than the figure is shown.
const OVERSAMPLING: f64 = 4.0;
/// The backend divides font sizes by this.
const FONT_SCALE: f64 = 1.24;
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

/// `text`, cut in the middle if it is wider than `width`.
pub fn shorten(text: &str, width: f64) -> String {
    let (length, room) = (text.chars().count(), (width / CHARACTER_WIDTH).round() as usize);
    if length <= room.max(3) {
        return text.to_owned();
    }
    let tail = text.chars().skip(length - room / 3);
    text.chars().take((room - room / 3).saturating_sub(1)).chain(['…']).chain(tail).collect()
}

/// Draws into a string, which cannot fail.
pub struct Canvas<'a>(SVGBackend<'a>);

impl Canvas<'_> {
    /// The SVG of what `draw` puts on a white canvas.
    pub fn svg((width, height): Point, draw: impl FnOnce(&mut Canvas<'_>)) -> String {
        let mut svg = String::new();
        let (wide, high) = pixel((width, height));
        let mut canvas = Canvas(SVGBackend::with_string(&mut svg, (wide as u32, high as u32)));
        canvas.rectangle((0.0, 0.0), (width, height), Colour::WHITE);
        draw(&mut canvas);
        drop(canvas);
        let shown = format!(r#"width="{width:.0}" height="{height:.0}""#);
        // Attributes that restate SVG's defaults are a third of the file.
        svg.replacen(&format!(r#"width="{wide}" height="{high}""#), &shown, 1)
            .replace(r#" opacity="1""#, "")
            .replace(r#" stroke="none""#, "")
            .replace(r#" stroke-width="1""#, "")
    }

    pub fn rectangle(&mut self, a: Point, b: Point, colour: Colour) {
        let corner = |pick: fn(f64, f64) -> f64| pixel((pick(a.0, b.0), pick(a.1, b.1)));
        _ = self.0.draw_rect(corner(f64::min), corner(f64::max), &colour.0, true);
    }

    pub fn polygon(&mut self, points: &[Point], colour: Colour, opacity: f64) {
        _ = self.0.fill_polygon(points.iter().copied().map(pixel), &colour.0.mix(opacity));
    }

    pub fn dot(&mut self, centre: Point, radius: f64, colour: Colour, opacity: f64) {
        let radius = (radius * OVERSAMPLING) as u32;
        _ = self.0.draw_circle(pixel(centre), radius, &colour.0.mix(opacity), true);
    }

    pub fn line(&mut self, points: &[Point], width: f64, colour: Colour, opacity: f64) {
        let mut path: Vec<_> = points.iter().copied().map(pixel).collect();
        path.dedup();
        let style = colour.0.mix(opacity).stroke_width((width * OVERSAMPLING) as u32);
        _ = self.0.draw_path(path, &style);
    }

    pub fn dashes(&mut self, points: &[Point], width: f64, colour: Colour) {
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
                self.line(&[at(dash * DASH), at((dash + 1.0) * DASH)], width, colour, 1.0);
            }
            travelled += length;
        }
    }

    pub fn text(&mut self, text: &str, at: Point, anchor: Anchor, colour: Colour) {
        let font = ("Helvetica, Arial, sans-serif", FONT_SIZE * OVERSAMPLING * FONT_SCALE);
        let (font, side) = match (anchor, font.into_font()) {
            (Anchor::Start, font) => (font, HPos::Left),
            (Anchor::Middle, font) => (font, HPos::Center),
            (Anchor::End, font) => (font, HPos::Right),
            (Anchor::Heading, font) => (font.style(FontStyle::Bold), HPos::Left),
            (Anchor::UpMiddle, font) => (font.transform(FontTransform::Rotate270), HPos::Center),
            (Anchor::UpEnd, font) => (font.transform(FontTransform::Rotate270), HPos::Right),
        };
        // XML has no way to write these characters.
        let text =
            text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        let style = font.color(&colour.0).pos(Pos::new(side, VPos::Center));
        if !text.is_empty() {
            _ = self.0.draw_text(&text, &style, pixel(at));
        }
    }
}

fn pixel((x, y): Point) -> (i32, i32) {
    ((x * OVERSAMPLING).round() as i32, (y * OVERSAMPLING).round() as i32)
}
