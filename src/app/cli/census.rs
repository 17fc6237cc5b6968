use super::meter::Meter;
use super::output::Output;
use super::{ResourceArgs, TableArg, TableFormat};
use crate::app::render::to_json;
use crate::error::Result;
use crate::position::AnyBoard;
use crate::research::census;
use crate::text::joined;
use serde_json::{Value, json};

/// Count, in each layer, the positions with 0, 1, 2, … winning moves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp census --format csv")]
pub struct Census {
    #[arg(long, value_enum, default_value = "text")]
    format: TableFormat,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Census {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let census = census::take(&*self.table.open_whole()?, &self.resources.options(), &Meter::new())?;
        let labels = |boards: &[AnyBoard]| boards.iter().map(AnyBoard::to_string).collect::<Vec<_>>();
        let first_in = |layer: u32| {
            census
                .smallest
                .iter()
                .filter(move |(_, (first, _))| *first == layer)
                .map(|(moves, (_, shapes))| (moves, labels(shapes)))
        };
        let columns = census.layers.values().map(Vec::len).max().unwrap_or(0);
        let padded =
            |counts: &[u64]| counts.iter().copied().chain(std::iter::repeat(0)).take(columns).collect::<Vec<_>>();
        match self.format {
            TableFormat::Json => {
                let layer = |(&squares, counts): (&u32, &Vec<u64>)| {
                    let mut layer = json!({ "squares": squares, "by_winning_moves": counts });
                    let smallest: Vec<Value> = first_in(squares)
                        .map(|(moves, positions)| json!({ "winning_moves": moves, "positions": positions }))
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
                        first_in(squares).map(|(moves, positions)| format!("with {moves}: {}", positions.join(" "))),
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
                out.line("\nThe smallest positions, by number of winning moves:")?;
                census.smallest.iter().try_for_each(|(moves, (squares, shapes))| {
                    out.line(format_args!("  {moves} (layer {squares}): {}", labels(shapes).join("  ")))
                })
            }
        }
    }
}
