use super::TableArg;
use super::output::{Output, say};
use super::progress::ProgressDisplay;
use crate::app::render::figure::{self, FigureFormat};
use crate::app::render::plot::{self, Plot as Data, Style};
use crate::atlas::{Bar, Sides, layers_in};
use crate::error::{Error, ErrorKind, Result};
use crate::game::{Evidence, Family, parse_box};
use crate::research::{bars, three_rows};
use crate::table::info::Info;
use crate::table::{Filter, MARKER};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Draw a figure of a table or of results, as SVG or TikZ
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomp plot multiplicity --out multiplicity.svg\n  chomp plot multiplicity --from --x-range 1..120 --size 900x420 --out map.tex"
)]
pub struct Plot {
    #[arg(value_enum)]
    kind: Kind,
    /// The file to write; - is standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// [default: tikz for a name that ends in .tex or .tikz, else svg]
    #[arg(long, value_enum)]
    format: Option<FigureFormat>,
    /// In pixels. In TikZ a pixel is 0.16 mm
    #[arg(long, value_name = "WxH", default_value = "860x720", value_parser = parse_size)]
    size: [u32; 2],
    /// A title above the plot
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The horizontal range [default: that of the data]
    #[arg(long, value_name = "A..B", value_parser = parse_range)]
    x_range: Option<[f64; 2]>,
    /// The vertical range
    #[arg(long, value_name = "A..B", value_parser = parse_range)]
    y_range: Option<[f64; 2]>,
    /// Leave out bars and rows longer than this [default: 150, or the end of a longer range]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SIDE)))]
    max_side: Option<u32>,
    /// Draw only the bars of these heights [default: all, or 3,4,5,6 for bite-columns]
    #[arg(long, value_name = "R,…", value_delimiter = ',', value_parser = clap::value_parser!(u32).range(1..))]
    rows: Vec<u32>,
    /// Draw from a search's folder, a run's or a bars.csv, and from no table; give it again for more. With no name, from the published results
    #[arg(long, value_name = "DIR|FILE", num_args = 0..=1, default_missing_value = super::atlas::PUBLISHED, action = clap::ArgAction::Append)]
    from: Option<Vec<PathBuf>>,
    #[command(flatten)]
    table: TableArg,
}

const MAX_SIDE: u32 = 2000;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    /// How many winning moves each bar has
    Multiplicity,

    /// Where the winning bites fall, scaled to the bar
    Bites,
    /// The winning bite's column over the length, against the length, coloured by the bite's row
    BiteColumns,
    /// The Grundy value of each bar
    Grundy,
    /// The length of best play from each bar
    Distance,
    /// The share of positions that lose, for each number of squares
    LosingShare,
    /// The losing positions with three rows
    ThreeRows,
    /// The first row f(q, r) that loses over a second row q and a third row r
    FirstRows,
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = parse_box(text).ok().and_then(|sides| <[u32; 2]>::try_from(sides).ok());
    size.filter(|size| size.iter().all(|side| (200..=10_000).contains(side)))
        .ok_or("write a width and a height from 200 to 10000, as in 860x720")
}

fn parse_range(text: &str) -> Result<[f64; 2], &'static str> {
    let range = text.split_once("..").and_then(|(from, to)| Some([from.trim().parse().ok()?, to.trim().parse().ok()?]));
    range
        .filter(|&[from, to]: &[f64; 2]| 0.0 <= from && from + 1e-6 < to && to <= 1e7)
        .ok_or("write two rising numbers from 0 up, as in 1..120")
}

/// A slip of the hand must not cost a paper, a list of results or a part of a table.
fn check_may_replace(file: &Path) -> Result<()> {
    const LONGEST_FIGURE: u64 = 1 << 30;
    let Some(found) = file.metadata().ok().filter(|found| found.is_file() && file != Path::new("-")) else {
        return Ok(());
    };
    let is_in_table = crate::system::directory_of(file).join(MARKER).exists();
    let is_figure = || {
        found.len() < LONGEST_FIGURE && std::fs::read_to_string(file).is_ok_and(|text| figure::is_one_of_ours(&text))
    };
    if found.len() == 0 && !is_in_table || is_figure() {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "{} is not a figure by chomp, so it is left alone. Give --out another name",
        file.display()
    )))
}

impl Plot {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let extension = self.out.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let format = match (self.format, extension.as_deref()) {
            (Some(format), _) => format,
            (None, Some("tex" | "tikz")) => FigureFormat::Tikz,
            (None, None | Some("svg")) => FigureFormat::Svg,
            _ => return Err(Error::bad_input("plots are SVG or TikZ. Give --out a name that ends in .svg or .tex")),
        };
        check_may_replace(&self.out)?;
        let style = Style { size: self.size, title: self.title.clone(), ranges: [self.x_range, self.y_range] };
        out.write_to(&self.out, plot::figure(&self.data()?, &style)?.write(format)?)
    }

    fn data(&self) -> Result<Data> {
        let ends = [self.x_range, self.y_range].into_iter().flatten().map(|[_, to]| to as u32);
        let max_side = self.max_side.unwrap_or(ends.fold(150, u32::max).min(MAX_SIDE));
        // Without a table, what the published results can show comes from those.
        let is_of_bars = !matches!(self.kind, Kind::LosingShare | Kind::ThreeRows | Kind::FirstRows);
        if self.from.is_some() || is_of_bars && self.table.is_absent() {
            return self.of_results(self.from.as_deref().unwrap_or_default(), max_side);
        }
        let view = &*self.table.open_whole()?;
        if self.kind == Kind::LosingShare {
            return Ok(Data::LosingShare(Info::read(view, &())?.layers));
        }
        let family = if self.kind == Kind::Multiplicity { view.bound().family } else { Family::Chomp };
        view.expect_game(family.flat(), "this plot")?;
        if view.bound().reachable_sides()[1] > max_side && self.x_range.is_none() {
            say(format_args!(
                "The plot leaves out all that is longer than {max_side}. --max-side or --x-range shows more."
            ));
        }
        match self.kind {
            Kind::ThreeRows => return three_rows::losses(view, max_side).map(Data::ThreeRows),
            Kind::FirstRows => return three_rows::losses(view, max_side).map(Data::FirstRows),
            Kind::Grundy | Kind::Distance => {
                Filter { max_rows: Some(max_side), max_cols: Some(max_side), ..Filter::default() }
                    .values_in(view)
                    .map(drop)?
            }
            _ => {}
        }
        self.of_bars(bars::list(view, max_side, usize::MAX, &())?, BTreeSet::new())
    }

    fn of_results(&self, sources: &[PathBuf], max_side: u32) -> Result<Data> {
        if let (Kind::LosingShare, [source]) = (self.kind, sources)
            && source != Path::new(super::atlas::PUBLISHED)
            && let Ok([(_, layers)]) = <[_; 1]>::try_from(layers_in(source, &ProgressDisplay::new())?)
        {
            return Ok(Data::LosingShare(layers));
        }
        if sources.is_empty() && self.from.is_none() {
            say("There is no table, so the plot is of the published results.");
        }
        let atlas = super::atlas::join(sources, false, max_side)?;
        let bars = Vec::from_iter(atlas.bars().filter(|bar| bar.sides[1] <= max_side).cloned());
        let has_second_runs = bars.iter().any(|bar| atlas.check(bar.flat_sides()) == Some(Evidence::Twice));
        let is_unproved = |&sides: &Sides| has_second_runs && atlas.check(sides) < Some(Evidence::Twice);
        let unproved = bars.iter().map(|bar| [bar.sides[0], bar.sides[1]]).filter(is_unproved).collect();
        self.of_bars(bars, unproved)
    }

    fn of_bars(&self, mut bars: Vec<Bar>, unproved: BTreeSet<Sides>) -> Result<Data> {
        if !self.rows.is_empty() && self.kind != Kind::BiteColumns {
            bars.retain(|bar| self.rows.contains(&bar.sides[0]));
        }
        match self.kind {
            Kind::Multiplicity => Ok(Data::Multiplicity { bars, unproved }),
            Kind::Bites => Ok(Data::Bites(bars)),
            Kind::BiteColumns => Ok(Data::BiteColumns {
                bars,
                heights: if self.rows.is_empty() { vec![3, 4, 5, 6] } else { self.rows.clone() },
            }),
            Kind::Grundy | Kind::Distance if bars.iter().all(|bar| bar.values.is_none()) => Err(Error::new(
                ErrorKind::NotInTable,
                "these results have no values. Use a search or a table made with --values",
            )),
            Kind::Grundy => Ok(Data::Grundy(bars)),
            Kind::Distance => Ok(Data::Distance(bars)),
            Kind::LosingShare => {
                Err(Error::bad_input("this plot is of one box. Give --from its folder or its layers.csv"))
            }
            Kind::ThreeRows | Kind::FirstRows => {
                Err(Error::bad_input("this plot is of positions, which only a table has. Leave out --from"))
            }
        }
    }
}
