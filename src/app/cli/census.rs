use super::meter::Meter;
use super::output::Output;
use super::{ResourceArgs, TableArg, TableFormat};
use crate::app::render::to_json;
use crate::error::Result;
use crate::files::csv::digest_text;
use crate::game::{AnyBoard, GamePosition};
use crate::generate::options::with_threads;
use crate::method::cost::Purpose;
use crate::method::encoding::Content;
use crate::research::census;
use crate::research::values::{self, ValueLayer};
use crate::text::joined;
use serde_json::{Value, json};

/// Count, in each layer, the positions with 0, 1, 2, … winning moves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp census --format csv")]
pub struct Census {
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    /// Sum up the values instead: each layer's longest game, and how many positions have each Grundy value
    #[arg(long)]
    values: bool,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Census {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let resources = self.resources.options().resources(Purpose::CountingMoves)?;
        let (view, resources) = self.table.open_within(resources)?;
        if self.values {
            resources.check_room("reading these values", 0)?;
            let layers = with_threads(resources.threads, || {
                values::layers(view.part(Content::Values)?, u32::MAX, &Meter::new())
            })?;
            return write_values(&layers, self.format, out);
        }
        let census = with_threads(resources.threads, || census::take(&view, resources, &Meter::new()))?;
        let labels = |boards: &[AnyBoard]| boards.iter().map(AnyBoard::to_string).collect::<Vec<_>>();
        let first_in = |layer: u32| {
            census
                .smallest
                .iter()
                .filter(move |(_, (first, _))| *first == layer)
                .map(|(moves, (_, boards))| (moves, boards))
        };
        let columns = census.layers.values().map(Vec::len).max().unwrap_or(0);
        let padded =
            |counts: &[u64]| counts.iter().copied().chain(std::iter::repeat(0)).take(columns).collect::<Vec<_>>();
        match self.format {
            TableFormat::Json => {
                let layer = |(&squares, counts): (&u32, &Vec<u64>)| {
                    let mut layer = json!({ "squares": squares, "by_winning_moves": counts });
                    let smallest: Vec<Value> = first_in(squares)
                        .map(|(moves, positions)| json!({ "winning_moves": moves, "positions": labels(positions), "arrays": Vec::from_iter(positions.iter().map(AnyBoard::array)), "within": view.bound().to_string() }))
                        .collect();
                    if !smallest.is_empty() {
                        layer["smallest"] = smallest.into();
                    }
                    layer
                };
                out.write(to_json(&census.layers.iter().map(layer).collect::<Vec<_>>()))
            }
            TableFormat::Csv => {
                out.line(format_args!(
                    "squares,{},smallest",
                    joined((0..columns).map(|moves| format!("with_{moves}")), ",")
                ))?;
                census.layers.iter().try_for_each(|(&squares, counts)| {
                    let smallest = joined(
                        first_in(squares)
                            .map(|(moves, positions)| format!("with {moves}: {}", labels(positions).join(" "))),
                        "; ",
                    );
                    out.line(format_args!("{squares},{},\"{smallest}\"", joined(padded(counts), ",")))
                })
            }
            TableFormat::Text => {
                let width = census.layers.values().flatten().max().map_or(0, |most| most.to_string().len()).max(7) + 1;
                out.line(format_args!(
                    "squares{}",
                    joined((0..columns).map(|moves| format!("{:>width$}", format!("with {moves}"))), "")
                ))?;
                for (squares, counts) in &census.layers {
                    out.line(format_args!(
                        "{squares:>7}{}",
                        joined(padded(counts).iter().map(|count| format!("{count:>width$}")), "")
                    ))?;
                }
                out.line(format_args!(
                    "\nThe smallest positions within {}, by number of winning moves:",
                    view.bound()
                ))?;
                census.smallest.iter().try_for_each(|(moves, (squares, shapes))| {
                    out.line(format_args!("  {moves} (layer {squares}): {}", labels(shapes).join("  ")))
                })
            }
        }
    }
}

fn write_values(layers: &[ValueLayer], format: TableFormat, out: &mut Output) -> Result<()> {
    if format == TableFormat::Json {
        let layer = |layer: &ValueLayer| json!({ "squares": layer.squares, "longest_game": layer.longest_game, "by_grundy": layer.by_grundy, "digest": digest_text(layer.digest) });
        return out.write(to_json(&Vec::from_iter(layers.iter().map(layer))));
    }
    let is_csv = format == TableFormat::Csv;
    // Programs read the first five columns by their places, so the counts follow them.
    let counted = if is_csv { layers.iter().map(|layer| layer.by_grundy.len()).max().unwrap_or(0) } else { 0 };
    let later_values = || (0..counted).filter(|&grundy| grundy != 1);
    let mut row = |cells: [String; 5], counts: Vec<String>| {
        out.line(if is_csv {
            joined(cells.iter().chain(&counts), ",")
        } else {
            joined(cells.map(|cell| format!("{cell:>18}")), " ")
        })
    };
    let names = ["squares", "longest_game", "greatest_grundy", "with_grundy_1", "digest"];
    row(names.map(String::from), later_values().map(|grundy| format!("with_grundy_{grundy}")).collect())?;
    layers.iter().try_for_each(|ValueLayer { squares, longest_game, by_grundy, digest }| {
        let count = |grundy: usize| by_grundy.get(grundy).unwrap_or(&0).to_string();
        let greatest = by_grundy.len() - 1;
        let cells =
            [squares.to_string(), longest_game.to_string(), greatest.to_string(), count(1), digest_text(*digest)];
        row(cells, later_values().map(count).collect())
    })
}
