//! Charts, from plain data to SVG. The SVG has no ids or style sheet, so a page may hold several.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

/// One panel. Points that are not finite, or not positive on a log scale, are left out.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    /// The heading.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// The data. Each series takes the next colour.
    pub series: Vec<Series>,
    /// Horizontal lines, such as a limit.
    pub levels: Vec<Level>,
    /// Shaded rectangles.
    pub tiles: Vec<Tile>,
    /// Further lines for the legend.
    pub key: Vec<String>,
}

/// A rectangle of a heat map.
#[derive(Clone, Debug)]
pub struct Tile {
    /// Its extent along the horizontal axis.
    pub x: Range<f64>,
    /// Its extent along the vertical axis.
    pub y: Range<f64>,
    /// From 0 for white to 1 for the darkest.
    pub shade: f64,
    /// It is written in the tile, if there is room.
    pub label: String,
}

/// An axis of a [`Chart`].
#[derive(Clone, Debug, Default)]
pub struct Axis {
    /// What it measures.
    pub title: String,
    /// How values are spaced.
    pub scale: Scale,
    /// Values that it must show, besides the data.
    pub covers: Vec<f64>,
}

/// How an [`Axis`] spaces its values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scale {
    /// Evenly.
    #[default]
    Linear,
    /// Evenly, with ticks at whole numbers only.
    Whole,
    /// By their logarithms.
    Log,
}

/// Points that belong together.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// Its name in the legend. An empty one is not listed.
    pub label: String,
    /// `(x, y)`, in the order in which a line joins them.
    pub points: Vec<(f64, f64)>,
    /// `(x, lower, upper)`, for each point that has an interval.
    pub bars: Vec<(f64, f64, f64)>,
    /// How it is drawn.
    pub mark: Mark,
}

/// How a [`Series`] is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mark {
    /// A line, with its points marked if they are few.
    #[default]
    Line,
    /// Points alone.
    Dots,
    /// A thin grey line to read the data against. It takes no colour.
    Guide,
    /// A dashed line like that of a [`Level`], in any direction. It takes no colour.
    Dashes,
}

/// A dashed horizontal line, a shaded interval, or both.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// Its name in the legend.
    pub label: String,
    /// The height of the line.
    pub value: Option<f64>,
    /// The lower and upper ends of the interval.
    pub band: Option<(f64, f64)>,
}

impl Axis {
    /// An axis that covers just the data.
    pub fn new(title: impl Into<String>, scale: Scale) -> Self {
        Axis { title: title.into(), scale, covers: Vec::new() }
    }
}

const WIDTH: u32 = 640;
const HEIGHT: u32 = 400;
const LEGEND_WIDTH: u32 = 160;
const LEGEND_ROWS: usize = 16;
const INK: RGBColor = RGBColor(40, 44, 52);
const GREY: RGBColor = RGBColor(140, 146, 156);
/// The first six are Okabe and Ito's, which stay distinct under colour blindness.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(90, 60, 150),
    RGBColor(70, 70, 70),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// The charts, one above another.
pub fn svg(charts: &[Chart]) -> String {
    let mut text = String::new();
    let rows = charts.len().max(1);
    let draw = |root: Area| -> Drawn {
        root.fill(&WHITE)?;
        charts
            .iter()
            .zip(root.split_evenly((rows, 1)))
            .try_for_each(|(c, area)| panel(c, &area))?;
        root.present()
    };
    let backend = SVGBackend::with_string(&mut text, (WIDTH, HEIGHT * rows as u32));
    draw(backend.into_drawing_area()).expect("drawing into a string cannot fail");
    text
}

fn panel(chart: &Chart, area: &Area) -> Drawn {
    let (heading, body) = area.split_vertically(36);
    let (plot, legend) = body.split_horizontally(WIDTH - LEGEND_WIDTH);
    heading.draw_text(&shortened(&chart.title, 72), &font(19), (14, 12))?;
    let points = || chart.series.iter().flat_map(|series| &series.points);
    let heights = chart
        .levels
        .iter()
        .flat_map(|level| level.band.into_iter().flat_map(<[f64; 2]>::from).chain(level.value));
    let x = Ruler::new(&chart.x, points().map(|point| point.0));
    let y = Ruler::new(&chart.y, points().map(|point| point.1).chain(heights));
    let mut frame = ChartBuilder::on(&plot)
        .margin(8)
        .margin_right(16)
        .x_label_area_size(44)
        .y_label_area_size(62)
        .build_cartesian_2d(x.clone(), y.clone())?;
    frame
        .configure_mesh()
        .x_desc(shortened(&chart.x.title, 56))
        .y_desc(shortened(&chart.y.title, 42))
        .label_style(font(15))
        .axis_desc_style(font(16))
        .axis_style(GREY)
        .bold_line_style(RGBColor(230, 232, 236))
        .draw()?;

    for Tile { x, y, shade, label } in &chart.tiles {
        let corners = [(x.start, y.end), (x.end, y.start)];
        let styles = [WHITE.filled(), COLOURS[0].mix(0.7 * shade).filled(), GREY.into()];
        frame.draw_series(styles.map(|style| Rectangle::new(corners, style)))?;
        let [(left, top), (right, bottom)] = corners.map(|corner| frame.backend_coord(&corner));
        if right - left > 8 * label.chars().count() as i32 && bottom - top > 20 {
            let text = Text::new(shortened(label, 21), (4, 5), font(15));
            frame.draw_series([EmptyElement::at(corners[0]) + text])?;
        }
    }
    let mut keys: Vec<_> = chart.key.iter().map(|line| (line, WHITE, None)).collect();
    let (left, right) = (x.range().start, x.range().end);
    for level in &chart.levels {
        if let Some((lower, upper)) = level.band.filter(|&(a, b)| y.shows(a) && y.shows(b)) {
            let corners = [(left, lower), (right, upper)];
            frame.draw_series([Rectangle::new(corners, GREY.mix(0.22).filled())])?;
        }
        if let Some(value) = level.value.filter(|&value| y.shows(value)) {
            let ends = [(left, value), (right, value)];
            frame.draw_series(DashedLineSeries::new(ends, 6, 4, INK.stroke_width(1)))?;
        }
        keys.push((&level.label, if level.value.is_some() { INK } else { GREY }, None));
    }
    // Once the colours are used up, hollow points tell series apart.
    let mut styles = [true, false].into_iter().flat_map(|full| COLOURS.map(|c| (c, full))).cycle();
    for series in &chart.series {
        let points = series.points.iter().copied().filter(|&(a, b)| x.shows(a) && y.shows(b));
        if series.mark == Mark::Guide {
            frame.draw_series(LineSeries::new(points, GREY))?;
            keys.push((&series.label, GREY, None));
            continue;
        } else if series.mark == Mark::Dashes {
            frame.draw_series(DashedLineSeries::new(points, 6, 4, INK.stroke_width(1)))?;
            keys.push((&series.label, INK, None));
            continue;
        }
        let (colour, filled) = styles.next().expect("it cycles");
        let dot = ShapeStyle { color: colour.mix(0.85), filled, stroke_width: 1 };
        if series.mark == Mark::Line {
            frame.draw_series(LineSeries::new(points.clone(), colour.stroke_width(2)))?;
        }
        let bars = series.bars.iter().filter(|it| x.shows(it.0) && y.shows(it.1) && y.shows(it.2));
        frame.draw_series(bars.map(|&(at, lower, upper)| {
            PathElement::new([(at, lower), (at, upper)], colour.mix(0.45).stroke_width(7))
        }))?;
        if series.mark == Mark::Dots || series.points.len() <= 60 {
            let radius = if series.mark == Mark::Dots { 4 } else { 3 };
            frame.draw_series(points.map(|point| Circle::new(point, radius, dot)))?;
        }
        keys.push((&series.label, colour, Some(dot)));
    }

    keys.retain(|(label, ..)| !label.is_empty());
    for (row, &(label, colour, dot)) in keys.iter().take(LEGEND_ROWS).enumerate() {
        let top = 12 + 20 * row as i32;
        match dot {
            Some(dot) => legend.draw(&Circle::new((7, top + 5), 4, dot))?,
            None => legend.draw(&PathElement::new([(0, top + 5), (14, top + 5)], colour))?,
        }
        legend.draw_text(&shortened(label, 21), &font(15), (20, top))?;
    }
    if keys.len() > LEGEND_ROWS {
        let more = format!("and {} more", keys.len() - LEGEND_ROWS);
        legend.draw_text(&more, &font(15), (20, 12 + 20 * LEGEND_ROWS as i32))?;
    }
    Ok(())
}

fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// At most `most` characters, none of which XML forbids. The backend escapes the rest.
fn shortened(text: &str, most: usize) -> String {
    let allowed = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let text: Vec<char> = text.chars().filter(allowed).collect();
    match text.len() > most {
        true => text[..most - 1].iter().chain(&['…']).collect(),
        false => text.into_iter().collect(),
    }
}

/// An axis fitted to its data.
#[derive(Clone)]
struct Ruler {
    scale: Scale,
    /// In logarithms, on a log scale.
    span: Range<f64>,
}

impl Ruler {
    fn new(axis: &Axis, data: impl Iterator<Item = f64>) -> Self {
        let ruler = Ruler { scale: axis.scale, span: 0.0..1.0 };
        let values = data.chain(axis.covers.iter().copied()).filter(|&value| ruler.shows(value));
        let ends = values.map(|value| ruler.place(value)).map(|place| (place, place));
        let (low, high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
        let margin = if high - low > 1e-9 { (high - low) * 0.03 } else { 0.5 };
        Ruler { span: low - margin..high + margin, ..ruler }
    }

    fn place(&self, value: f64) -> f64 {
        if self.scale == Scale::Log { value.log10() } else { value }
    }

    fn shows(&self, value: f64) -> bool {
        self.place(value).is_finite()
    }
}

impl Ranged for Ruler {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.span.clone()).map(&self.place(*value), pixels)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let Range { start, end } = self.range();
        let even = |span: Range<f64>| RangedCoordf64::from(span).key_points(9usize);
        let whole = |tick: &f64| (tick - tick.round()).abs() < 1e-9;
        let decades = self.span.end - self.span.start;
        match self.scale {
            _ if hint.weight().allow_light_points() => Vec::new(),
            Scale::Whole => even(start..end).into_iter().filter(whole).collect(),
            Scale::Log if decades > 3.0 => {
                even(self.span.clone()).into_iter().filter(whole).map(|e| 10f64.powf(e)).collect()
            }
            Scale::Log if decades > 0.8 => (self.span.start.floor() as i32..=self.span.end as i32)
                .flat_map(|exponent| [1.0, 2.0, 5.0].map(|digit| digit * 10f64.powi(exponent)))
                .filter(|tick| (start..=end).contains(tick))
                .collect(),
            Scale::Linear | Scale::Log => even(start..end),
        }
    }

    fn range(&self) -> Range<f64> {
        let value = |place: f64| if self.scale == Scale::Log { 10f64.powf(place) } else { place };
        value(self.span.start)..value(self.span.end)
    }
}

impl ValueFormatter<f64> for Ruler {
    fn format_ext(&self, value: &f64) -> String {
        let rounded: f64 = format!("{value:.9e}").parse().unwrap_or(*value);
        match rounded.abs() {
            size if size < (self.span.end - self.span.start) * 1e-9 && self.scale != Scale::Log => {
                "0".to_owned()
            }
            size if (1e-4..1e6).contains(&size) => rounded.to_string(),
            _ => format!("{rounded:e}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chart(label: &str, scale: Scale, points: &[(f64, f64)]) -> Chart {
        Chart {
            title: label.to_owned(),
            x: Axis::new("N", scale),
            y: Axis::new("belief", scale),
            series: vec![Series {
                label: label.into(),
                points: points.into(),
                ..Series::default()
            }],
            levels: vec![Level { label: "limit".into(), value: Some(0.5), band: Some((0.0, 1.0)) }],
            tiles: vec![Tile { x: 1.0..2.0, y: 0.2..0.9, shade: 0.5, label: label.into() }],
            key: vec![label.into()],
        }
    }

    #[test]
    fn labels_stay_text() {
        let text = svg(&[chart("<script>a&b\u{1}", Scale::Linear, &[(1.0, 0.2), (2.0, 0.3)])]);
        assert!(text.contains("&lt;script&gt;a&amp;b"), "{text}");
        assert!(!text.contains("<script") && !text.contains('\u{1}'));
    }

    #[test]
    fn points_that_cannot_be_placed_are_left_out() {
        let points = [(1.0, f64::NAN), (0.0, 1.0), (1000.0, 1e-5), (f64::INFINITY, 1.0)];
        for (scale, shown) in [(Scale::Linear, 2), (Scale::Whole, 2), (Scale::Log, 1)] {
            let text = svg(&[chart("", scale, &points), chart("", scale, &[])]);
            assert_eq!(text.matches("<circle").count(), shown, "{scale:?}");
        }
    }
}
