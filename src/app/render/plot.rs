//! Plots of a table or of the atlas. But for the rows of bites, shapes and digits carry the meaning, not colour.

use super::canvas::Canvas;
use super::figure::Figure;
use crate::atlas::{Bar, Sides};
use crate::error::{Error, ErrorKind, Result};
use crate::table::Layer;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use std::collections::BTreeSet;
use std::ops::Range;

pub enum Plot {
    Multiplicity {
        bars: Vec<Bar>,
        /// Those to be set apart, since they lack the second run that others have.
        unproved: BTreeSet<Sides>,
    },
    Bites(Vec<Bar>),
    BiteColumns {
        bars: Vec<Bar>,
        heights: Vec<u32>,
    },
    Grundy(Vec<Bar>),
    Distance(Vec<Bar>),
    LosingShare(Vec<Layer>),
    /// Each loss's three rows.
    ThreeRows(Vec<[u32; 3]>),
    FirstRows(Vec<[u32; 3]>),
}

pub struct Style {
    pub size: [u32; 2],
    pub title: Option<String>,
    /// For each axis, where it is not to fit the data.
    pub ranges: [Option<[f64; 2]>; 2],
}

const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(120, 120, 120);
const PALE: RGBColor = RGBColor(228, 228, 228);

type Chart<'a, 'b, Y = RangedCoordf64> = ChartContext<'a, Canvas<'b>, Cartesian2d<RangedCoordf64, Y>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::convert::Infallible>>;
type Point = (f64, f64);

struct Paper<'a> {
    area: DrawingArea<Canvas<'a>, Shift>,
    style: &'a Style,
}

pub fn figure(plot: &Plot, style: &Style) -> Result<Figure> {
    let mut marks = Vec::new();
    let paper = Paper { area: Canvas { size: style.size, marks: &mut marks }.into_drawing_area(), style };
    let (drawn, description) = match plot {
        Plot::Multiplicity { bars, unproved } => {
            (paper.multiplicity(bars, unproved), "The number of winning moves of each bar")
        }
        Plot::Bites(bars) => (paper.bites(bars), "Winning bites, scaled to the bar"),
        Plot::BiteColumns { bars, heights } => {
            (paper.bite_columns(bars, heights), "The column of each winning bite, over the length of the bar")
        }
        Plot::Grundy(bars) => {
            (paper.shaded(over_bars(bars, |values| values.grundy), ["columns", "rows"]), "The Grundy value of each bar")
        }
        Plot::Distance(bars) => (
            paper.shaded(over_bars(bars, |values| values.distance), ["columns", "rows"]),
            "The length of best play from each bar",
        ),
        Plot::LosingShare(layers) => (paper.losing_share(layers), "The share of positions that lose"),
        Plot::ThreeRows(losses) => (paper.three_rows(losses), "Losing positions with three rows"),
        Plot::FirstRows(losses) => {
            let cells =
                losses.iter().map(|&[first, second, third]| ((second.into(), third.into()), first - second)).collect();
            (paper.shaded(cells, ["second row q (cells show f(q, r) - q)", "third row r"]), "The first row that loses")
        }
    };
    drop(paper);
    drawn.map_err(|cause| Error::new(ErrorKind::Io, format!("cannot draw the plot: {cause}")))?;
    let corners = [[0.0; 2], style.size.map(f64::from)];
    Ok(Figure { description: description.into(), corners, pixels_a_unit: 1.0, millimetres_a_unit: 0.16, marks })
}

/// Neighbouring rows get hues that lie far apart, and differ in lightness too.
fn row_colour(row: u32) -> HSLColor {
    const GOLDEN_TURN: f64 = 0.382;
    HSLColor((f64::from(row) * GOLDEN_TURN).fract(), 0.85, [0.32, 0.55][row as usize % 2])
}

fn place(bar: &Bar) -> Point {
    (bar.sides[1].into(), bar.sides[0].into())
}

fn over_bars(bars: &[Bar], value: impl Fn(crate::Values) -> u32) -> Vec<(Point, u32)> {
    bars.iter().filter_map(|bar| Some((place(bar), value(bar.values?)))).collect()
}

fn is_within((x, y): Point, [xs, ys]: &[Range<f64>; 2]) -> bool {
    (xs.start..=xs.end).contains(&x) && (ys.start..=ys.end).contains(&y)
}

fn axes<Y: Ranged<ValueType = f64> + ValueFormatter<f64>>(
    chart: &mut Chart<'_, '_, Y>,
    [x, y]: [&str; 2],
    whole_numbers: bool,
) -> Drawn {
    let label = |value: &f64| match (value * 1e6).round() / 1e6 {
        value if whole_numbers && value.fract() != 0.0 => String::new(),
        value => value.to_string(),
    };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x).y_desc(y).label_style((FONT, 19)).max_light_lines(0).bold_line_style(BLACK.mix(0.1));
    mesh.x_label_formatter(&label).y_label_formatter(&label).draw()
}

fn legend<'a, 'b: 'a>(chart: &mut Chart<'a, 'b>, place: SeriesLabelPosition) -> Drawn {
    chart
        .configure_series_labels()
        .position(place)
        .label_font((FONT, 19))
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()
}

/// The size of text that fits a cell one unit square, if that can be read.
fn cell_text_size(chart: &Chart<'_, '_>, digits: usize) -> Option<f64> {
    let (width, height) = chart.plotting_area().dim_in_pixel();
    let xs = chart.x_range();
    let ys = chart.y_range();
    let across = f64::from(width) / (xs.end - xs.start) * 1.7 / digits.max(2) as f64;
    Some(across.min(f64::from(height) / (ys.end - ys.start)).min(20.0)).filter(|&size| size >= 9.0)
}

fn cell(chart: &Chart<'_, '_>, (x, y): Point, shade: u8, text: Option<(u32, f64)>) -> Drawn {
    let half = if text.is_some() { 0.46 } else { 0.5 };
    chart
        .plotting_area()
        .draw(&Rectangle::new([(x - half, y - half), (x + half, y + half)], RGBColor(shade, shade, shade).filled()))?;
    let Some((number, size)) = text else { return Ok(()) };
    let style = (FONT, size)
        .into_font()
        .color(if shade < 140 { &WHITE } else { &BLACK })
        .pos(Pos::new(HPos::Center, VPos::Center));
    chart.plotting_area().draw(&Text::new(number.to_string(), (x, y), style))
}

fn bands(chart: &mut Chart<'_, '_>, bars: &[&Bar], paint: ShapeStyle, label: &str) -> Drawn {
    let band = |run: &[&Bar]| {
        let [(left, y), (right, _)] = [run[0], run[run.len() - 1]].map(place);
        Rectangle::new([(left - 0.5, y - 0.42), (right + 0.5, y + 0.42)], paint)
    };
    let runs = bars.chunk_by(|a, b| a.sides[0] == b.sides[0] && a.sides[1] + 1 == b.sides[1]);
    let key = move |(x, y)| Rectangle::new([(x - 8, y - 6), (x + 8, y + 6)], paint);
    chart.draw_series(runs.map(band))?.label(label).legend(key);
    Ok(())
}

impl<'b> Paper<'b> {
    /// The ranges that were asked for, or else those of the points; each with a margin.
    fn ranges(&self, points: impl Iterator<Item = Point> + Clone, margin: f64) -> [Range<f64>; 2] {
        [0, 1].map(|axis| {
            let values = points.clone().map(|(x, y)| [x, y][axis]);
            let [least, most] =
                self.style.ranges[axis].unwrap_or([values.clone().fold(1.0, f64::min), values.fold(1.0, f64::max)]);
            least - margin..most + margin
        })
    }

    fn frame(&self) -> ChartBuilder<'_, 'static, Canvas<'b>> {
        let mut builder = ChartBuilder::on(&self.area);
        if let Some(title) = &self.style.title {
            builder.caption(title, (FONT, 26));
        }
        builder.margin(20).x_label_area_size(55).y_label_area_size(75);
        builder
    }

    fn multiplicity(&self, bars: &[Bar], unproved: &BTreeSet<Sides>) -> Drawn {
        let ranges = self.ranges(bars.iter().map(place), 0.6);
        let bars: Vec<&Bar> = bars.iter().filter(|bar| is_within(place(bar), &ranges)).collect();
        let mut chart = self.frame().build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        axes(&mut chart, ["columns", "rows"], true)?;
        if let Some(size) = cell_text_size(&chart, 1) {
            let shade = |bar: &Bar| [255, PALE.0, 95].get(bar.moves.len()).copied().unwrap_or(0);
            return bars
                .iter()
                .try_for_each(|bar| cell(&chart, place(bar), shade(bar), Some((bar.moves.len() as u32, size))));
        }
        // Cells would be slivers, so each run of bars is one band, and the exceptions are marked on it.
        let (hollow, filled): (Vec<&Bar>, Vec<&Bar>) =
            bars.iter().partition(|bar| unproved.contains(&[bar.sides[0], bar.sides[1]]));
        bands(&mut chart, &filled, PALE.filled(), "one winning move")?;
        let with = |counts: Range<usize>| {
            bars.iter().filter(move |bar| counts.contains(&bar.moves.len())).map(|bar| place(bar))
        };
        chart
            .draw_series(with(2..3).map(|at| Circle::new(at, 3, BLACK.filled())))?
            .label("two")
            .legend(|at| Circle::new(at, 3, BLACK.filled()));
        chart
            .draw_series(with(3..4).map(|at| TriangleMarker::new(at, 9, RED.filled())))?
            .label("three")
            .legend(|at| TriangleMarker::new(at, 9, RED.filled()));
        if with(4..usize::MAX).next().is_some() {
            chart
                .draw_series(with(4..usize::MAX).map(|at| Cross::new(at, 7, BLUE.stroke_width(3))))?
                .label("four or more")
                .legend(|at| Cross::new(at, 7, BLUE.stroke_width(3)));
        }
        if !hollow.is_empty() {
            bands(&mut chart, &hollow, GREY.into(), "not yet proved")?;
        }
        legend(&mut chart, SeriesLabelPosition::UpperRight)
    }

    /// A number for each cell: darker if greater, and written out if there is room.
    fn shaded(&self, mut cells: Vec<(Point, u32)>, names: [&str; 2]) -> Drawn {
        let ranges = self.ranges(cells.iter().map(|&(at, _)| at), 0.6);
        cells.retain(|&(at, _)| is_within(at, &ranges));
        let mut chart = self.frame().build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        let most = cells.iter().map(|&(_, value)| value).max().unwrap_or(0).max(1);
        axes(&mut chart, [&format!("{}; pale is 0 and black is {most}", names[0]), names[1]], true)?;
        let size = cell_text_size(&chart, most.to_string().len());
        cells.into_iter().try_for_each(|(at, value)| {
            cell(&chart, at, (240 - 240 * value / most) as u8, size.map(|size| (value, size)))
        })
    }

    fn bites(&self, bars: &[Bar]) -> Drawn {
        let ranges = self.ranges([(0.0, 0.0)].into_iter(), 0.0);
        let centre = |place: u32, side: u32| (f64::from(place) - 0.5) / f64::from(side);
        let points = |several: bool| {
            let chosen = bars.iter().filter(move |bar| (bar.moves.len() > 1) == several);
            let points = chosen.flat_map(|bar| {
                bar.moves.iter().map(|bite| (centre(bite[1], bar.sides[1]), centre(bite[0], bar.sides[0])))
            });
            points.filter(|&at| is_within(at, &ranges))
        };
        let mut chart = self.frame().build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        axes(&mut chart, ["column, as a share of the longer side", "row, as a share of the shorter side"], false)?;
        let only = |at| Circle::new(at, 4, GREY);
        let one_of_several = |at| TriangleMarker::new(at, 7, BLACK.filled());
        chart
            .draw_series(points(false).map(only))?
            .label("the only winning bite")
            .legend(|at| Circle::new(at, 4, GREY));
        chart
            .draw_series(points(true).map(one_of_several))?
            .label("one of several")
            .legend(|at| TriangleMarker::new(at, 7, BLACK.filled()));
        legend(&mut chart, SeriesLabelPosition::LowerRight)
    }

    /// A chart for each height.
    fn bite_columns(&self, bars: &[Bar], heights: &[u32]) -> Drawn {
        let area = match &self.style.title {
            Some(title) => self.area.titled(title, (FONT, 26))?,
            None => self.area.clone(),
        };
        let across = heights.len().isqrt();
        let mut parts = area.split_evenly((heights.len().div_ceil(across), across)).into_iter().zip(heights);
        parts.try_for_each(|(part, &height)| self.bite_columns_of_height(&part, bars, height))
    }

    fn bite_columns_of_height(&self, area: &DrawingArea<Canvas<'b>, Shift>, bars: &[Bar], height: u32) -> Drawn {
        const KEY_PIXELS: u32 = 90;
        let bites = bars.iter().filter(|bar| bar.sides[0] == height).flat_map(|bar| {
            let length = f64::from(bar.sides[1]);
            bar.moves.iter().map(move |bite| ((length, f64::from(bite[1]) / length), bite[0], bar.moves.len() > 1))
        });
        let ranges = self.ranges(bites.clone().map(|(at, ..)| at).chain([(0.0, 0.0)]), 0.0);
        let bites = bites.filter(|&(at, ..)| is_within(at, &ranges));
        let (plot, key) = area.split_horizontally(area.dim_in_pixel().0.saturating_sub(KEY_PIXELS));
        let mut builder = ChartBuilder::on(&plot);
        builder.margin(20).margin_right(10).x_label_area_size(55).y_label_area_size(75);
        let mut chart = builder.build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        axes(&mut chart, [&format!("length, with {height} rows"), "column / length"], false)?;
        let dot = |row: u32| row_colour(row).filled();
        chart.draw_series(bites.clone().map(|(at, row, _)| Circle::new(at, 3, dot(row))))?;
        let ringed = bites.clone().filter(|&(.., is_one_of_several)| is_one_of_several);
        chart.draw_series(ringed.clone().map(|(at, ..)| Circle::new(at, 7, BLACK)))?;

        let rows = BTreeSet::from_iter(bites.map(|(_, row, _)| row));
        let entries = rows.into_iter().map(|row| (format!("row {row}"), 4, dot(row)));
        let entries = entries.chain(ringed.take(1).map(|_| ("several".into(), 7, BLACK.into())));
        (28..).step_by(20).zip(entries).try_for_each(|(y, (name, radius, paint))| {
            key.draw(&Circle::new((8, y), radius, paint))?;
            key.draw(&Text::new(
                name,
                (20, y),
                (FONT, 17).into_font().color(&BLACK).pos(Pos::new(HPos::Left, VPos::Center)),
            ))
        })
    }

    fn losing_share(&self, layers: &[Layer]) -> Drawn {
        let share = |layer: &Layer| (f64::from(layer.squares), 100.0 * layer.losing as f64 / layer.positions as f64);
        let points = layers.iter().filter(|layer| layer.losing > 0).map(share);
        let least = points.clone().map(|(_, share)| share).fold(10.0, f64::min);
        let [low, high] = self.style.ranges[1].filter(|&[_, high]| high > least).unwrap_or([0.0, 150.0]);
        let ranges = [self.ranges(layers.iter().map(share), 1.0)[0].clone(), low.max(least / 1.5)..high];
        let mut chart = self.frame().build_cartesian_2d(ranges[0].clone(), ranges[1].clone().log_scale())?;
        axes(&mut chart, ["squares (layers with no loss are left out)", "per cent of the layer"], false)?;
        chart
            .draw_series(points.filter(|&at| is_within(at, &ranges)).map(|at| Circle::new(at, 2, BLACK.filled())))
            .map(drop)
    }

    fn three_rows(&self, losses: &[[u32; 3]]) -> Drawn {
        let place = |&[first, _, third]: &[u32; 3]| (f64::from(third), f64::from(first));
        let ranges = self.ranges(losses.iter().map(place), 1.0);
        let mut chart = self.frame().build_cartesian_2d(ranges[0].clone(), ranges[1].clone())?;
        axes(&mut chart, ["length of the third row", "length of the first (poisoned) row"], true)?;
        let points = |level: bool| {
            losses
                .iter()
                .filter(move |[first, second, third]| *third > 0 && (first == second) == level)
                .map(place)
                .filter(|&at| is_within(at, &ranges))
        };
        let size = if ranges[1].end - ranges[1].start > 60.0 { 2 } else { 4 };
        let longer = chart.draw_series(points(false).map(|at| Circle::new(at, size, GREY.filled())))?;
        longer.label("the second row is shorter than the first").legend(|at| Circle::new(at, 3, GREY.filled()));
        let level = chart.draw_series(points(true).map(|at| Cross::new(at, size + 2, BLACK.stroke_width(2))))?;
        level.label("the first two rows are equal").legend(|at| Cross::new(at, 4, BLACK.stroke_width(2)));
        legend(&mut chart, SeriesLabelPosition::LowerRight)
    }
}
