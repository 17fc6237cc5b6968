//! Figures of a table, as SVG. Shapes and digits carry the meaning, so they read without colour.

use crate::bound::Game;
use crate::error::{Error, ErrorKind, Result};
use crate::research::bars;
use crate::table::losing::{self, Filter};
use crate::table::view::View;
use plotters::coord::Shift;
use plotters::coord::ranged1d::{Ranged, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Kind {
    /// How many winning moves each bar has
    Multiplicity,
    /// Where the winning bites fall, scaled to the bar
    Bites,
    /// The share of each layer's positions that lose
    #[value(alias = "density")]
    LosingShare,
    /// The losing positions with three rows
    ThreeRows,
}

const FONT: &str = "sans-serif";
const GREY: RGBColor = RGBColor(120, 120, 120);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Chart<'a, 'b, X, Y> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<X, Y>>;

/// Keeps the plotting library's error type out of our own.
struct Failure(Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl From<DrawingAreaErrorKind<std::io::Error>> for Failure {
    fn from(cause: DrawingAreaErrorKind<std::io::Error>) -> Self {
        Self(Error::new(ErrorKind::Io, format!("cannot draw the plot: {cause}")))
    }
}

/// Bars and rows longer than `max_side` are left out.
pub fn svg(view: &View, kind: Kind, max_side: u32) -> Result<String> {
    match kind {
        Kind::LosingShare => {}
        Kind::Multiplicity => view.expect_game(view.bound().game, 2, "this plot")?,
        Kind::Bites | Kind::ThreeRows => view.expect_game(Game::Chomp, 2, "this plot")?,
    }
    draw(view, kind, max_side).map_err(|failure| failure.0)
}

fn draw(view: &View, kind: Kind, max_side: u32) -> Result<String, Failure> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (860, 720)).into_drawing_area();
    area.fill(&WHITE)?;
    match kind {
        Kind::Multiplicity => multiplicity(view, &area, max_side),
        Kind::Bites => bites(view, &area, max_side),
        Kind::LosingShare => losing_share(view, &area),
        Kind::ThreeRows => three_rows(view, &area, max_side),
    }?;
    area.present()?;
    drop(area);
    Ok(svg)
}

fn frame<'a, 'b>(area: &'a Area<'b>, view: &View, title: &str) -> ChartBuilder<'a, 'static, SVGBackend<'b>> {
    let mut builder = ChartBuilder::on(area);
    let caption = format!("{title} ({})", view.bound().to_string().replace("--", ""));
    builder.caption(caption, (FONT, 24)).margin(20).x_label_area_size(55).y_label_area_size(75);
    builder
}

fn axes<X, Y>(chart: &mut Chart<'_, '_, X, Y>, x: &str, y: &str, whole_numbers: bool) -> Result<(), Failure>
where
    X: Ranged<ValueType = f64> + ValueFormatter<f64>,
    Y: Ranged<ValueType = f64> + ValueFormatter<f64>,
{
    let label = |value: &f64| match (value * 1e6).round() / 1e6 {
        value if whole_numbers && value.fract() != 0.0 => String::new(),
        value => value.to_string(),
    };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc(x).y_desc(y).label_style((FONT, 17)).max_light_lines(0).bold_line_style(BLACK.mix(0.1));
    Ok(mesh.x_label_formatter(&label).y_label_formatter(&label).draw()?)
}

fn legend<'a, 'b: 'a, X: Ranged, Y: Ranged>(
    chart: &mut Chart<'a, 'b, X, Y>,
    place: SeriesLabelPosition,
) -> Result<(), Failure> {
    Ok(chart
        .configure_series_labels()
        .position(place)
        .label_font((FONT, 17))
        .background_style(WHITE)
        .border_style(BLACK)
        .draw()?)
}

fn multiplicity(view: &View, area: &Area<'_>, max_side: u32) -> Result<(), Failure> {
    let bars = bars::list(view, max_side, usize::MAX, &())?;
    let [rows, cols] = [0, 1].map(|axis| f64::from(bars.iter().map(|bar| bar.sides[axis]).max().unwrap_or(1)));
    let mut chart =
        frame(area, view, "Winning moves of each bar").build_cartesian_2d(0.4..cols + 0.6, 0.4..rows + 0.6)?;
    axes(&mut chart, "columns", "rows", true)?;
    let size = (900.0 / cols).clamp(4.0, 20.0);
    for bar in &bars {
        let (y, x) = (f64::from(bar.sides[0]), f64::from(bar.sides[1]));
        let (fill, ink) = match bar.moves.len() {
            0 => (WHITE, BLACK),
            1 => (RGBColor(228, 228, 228), BLACK),
            2 => (RGBColor(95, 95, 95), WHITE),
            _ => (BLACK, WHITE),
        };
        let style = (FONT, size).into_font().color(&ink).pos(Pos::new(HPos::Center, VPos::Center));
        chart.plotting_area().draw(&Rectangle::new([(x - 0.46, y - 0.46), (x + 0.46, y + 0.46)], fill.filled()))?;
        chart.plotting_area().draw(&Text::new(bar.moves.len().to_string(), (x, y), style))?;
    }
    Ok(())
}

fn bites(view: &View, area: &Area<'_>, max_side: u32) -> Result<(), Failure> {
    let bars = bars::list(view, max_side, usize::MAX, &())?;
    let centre = |place: u32, side: u32| (f64::from(place) - 0.5) / f64::from(side);
    let points = |several: bool| {
        let chosen = bars.iter().filter(move |bar| (bar.moves.len() > 1) == several);
        chosen
            .flat_map(|bar| bar.moves.iter().map(|bite| (centre(bite[1], bar.sides[1]), centre(bite[0], bar.sides[0]))))
    };
    let mut chart = frame(area, view, "Winning bites, scaled to the bar").build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
    axes(&mut chart, "column, as a share of the longer side", "row, as a share of the shorter side", false)?;
    let (only, one_of_several) = (|at| Circle::new(at, 4, GREY), |at| TriangleMarker::new(at, 7, BLACK.filled()));
    chart.draw_series(points(false).map(only))?.label("the only winning bite").legend(|at| Circle::new(at, 4, GREY));
    chart
        .draw_series(points(true).map(one_of_several))?
        .label("one of several")
        .legend(|at| TriangleMarker::new(at, 7, BLACK.filled()));
    legend(&mut chart, SeriesLabelPosition::LowerRight)
}

fn losing_share(view: &View, area: &Area<'_>) -> Result<(), Failure> {
    let share = |layer| {
        view.record(layer)
            .map(|record| (f64::from(layer), 100.0 * record.tally.losing as f64 / record.positions as f64))
    };
    let mut points: Vec<(f64, f64)> = view.stored_layers().map(share).collect::<Result<_>>()?;
    points.retain(|&(_, share)| share > 0.0);
    let least = points.iter().map(|&(_, share)| share).fold(10.0, f64::min);
    let mut frame = frame(area, view, "Share of positions that lose");
    let mut chart = frame.build_cartesian_2d(0.0..f64::from(view.layers) + 1.0, (least / 1.5..150.0).log_scale())?;
    axes(&mut chart, "squares (layers with no loss are left out)", "per cent of the layer", false)?;
    chart.draw_series(points.into_iter().map(|at| Circle::new(at, 2, BLACK.filled())))?;
    Ok(())
}

fn three_rows(view: &View, area: &Area<'_>, max_side: u32) -> Result<(), Failure> {
    let mut losses = Vec::new();
    let mut filter = Filter { max_rows: Some(3), max_cols: Some(max_side), max_squares: None };
    // A tall box holds its long positions as columns.
    let is_tall = view.bound().is_tall();
    if is_tall {
        std::mem::swap(&mut filter.max_rows, &mut filter.max_cols);
    }
    for extent in (1..=filter.last_layer(view)).flat_map(|layer| view.method.extents(layer)) {
        losing::each(view, extent, filter, &mut |shape| {
            let rows = if is_tall { crate::position::column_heights(shape).collect() } else { shape.to_vec() };
            if let [first, second, third] = rows[..] {
                losses.push((first == second, (f64::from(third), f64::from(first))));
            }
        })?;
    }
    let (right, top) = losses.iter().fold((1.0, 1.0), |most, (_, at)| (at.0.max(most.0), at.1.max(most.1)));
    let mut chart =
        frame(area, view, "Losing positions with three rows").build_cartesian_2d(0.0..right + 1.0, 0.0..top + 1.0)?;
    axes(&mut chart, "length of the third row", "length of the first (poisoned) row", true)?;
    let points = |level: bool| losses.iter().filter(move |loss| loss.0 == level).map(|loss| loss.1);
    let size = if top > 60.0 { 2 } else { 4 };
    let longer = chart.draw_series(points(false).map(|at| Circle::new(at, size, GREY.filled())))?;
    longer.label("the second row is shorter than the first").legend(|at| Circle::new(at, 3, GREY.filled()));
    let level = chart.draw_series(points(true).map(|at| Cross::new(at, size + 2, BLACK.stroke_width(2))))?;
    level.label("the first two rows are equal").legend(|at| Cross::new(at, 4, BLACK.stroke_width(2)));
    legend(&mut chart, SeriesLabelPosition::LowerRight)
}
