use super::output::{Output, say};
use super::progress::ProgressDisplay;
use super::{ResourceArgs, TableArg};
use crate::app::render::export::{self, Format};
use crate::error::{Error, Result};
use crate::game::{DIAGRAMS, Game};
use crate::method::Purpose;
use crate::research::census::Counting;
use crate::research::multiplicity;
use crate::research::pattern::Pattern;
use crate::run::Forecast;
use crate::table::{Filter, View};
use std::sync::Mutex;

/// List the losing positions or others, or count them by their number of squares
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  chomp export --max-rows 3 > losing.csv\n  chomp export --like '13,13,13,*,*,*'\n  chomp export --format bfile\n  chomp export --winning-moves 5 --squares 40 --columns rows"
)]
pub struct Export {
    /// Only positions of at most this many rows
    #[arg(long, value_name = "R")]
    max_rows: Option<u32>,
    /// Only positions of at most this many columns
    #[arg(long, value_name = "C")]
    max_cols: Option<u32>,
    /// Only positions of at most this many squares
    #[arg(long, value_name = "N")]
    max_squares: Option<u32>,
    /// Only positions of exactly this many squares
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    squares: Option<u32>,
    /// Only positions with these rows, where a star is any length, even 0: '13,13,13,*,*,*'
    #[arg(long, value_name = "ROWS")]
    like: Option<String>,
    /// The positions with exactly K winning moves, instead of the losses
    #[arg(long, value_name = "K", conflicts_with = "grundy", value_parser = clap::value_parser!(u16))]
    winning_moves: Option<u16>,
    /// The positions with this Grundy value, instead of the losses
    #[arg(long, value_name = "G")]
    grundy: Option<u32>,
    /// In CSV, one column for the position, or one for each row
    #[arg(long, value_enum, default_value = "position")]
    columns: Columns,
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Columns {
    Position,
    Rows,
}

impl Export {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let Self { max_rows, max_cols, max_squares, squares, grundy, format, .. } = self;
        let like: Option<Pattern> = self.like.as_deref().map(str::parse).transpose()?;
        let (like_rows, like_cols) = like.as_ref().map(Pattern::sides).unzip();
        let least = |limits: [Option<u32>; 2]| limits.into_iter().flatten().min();
        let [max_rows, max_cols] = [least([max_rows, like_rows]), least([max_cols, like_cols.flatten()])];
        let filter = Filter { max_rows, max_cols, max_squares, squares, grundy };
        let (table, resources) = self.table.open_within(self.resources.checked(Purpose::CountingMoves)?)?;
        if like.is_some() {
            table.expect_game(DIAGRAMS, "--like")?;
        }
        let view = filter.source(&table)?;
        let resources = resources.hold(export::batch_bytes(view)).hold_for_each_thread(export::BYTES_A_THREAD);
        let bound = view.bound();
        if self.columns == Columns::Rows && !(format == Format::Csv && bound.game() == Game::Diagrams) {
            return Err(Error::bad_input("--columns rows is for CSV of Chomp in two dimensions"));
        }
        if is_wider_than_table(filter, &table) {
            say(format_args!("The filter is wider than the table, so the list is cut to {}.", table.bound()));
        }
        let row_columns = (self.columns == Columns::Rows).then(|| bound.array_sides(filter.most_rows())[0]);
        let mut write = |text: &[u8]| out.write(text);
        let export =
            export::Export { view, filter, like: like.as_ref(), format, row_columns, out: Mutex::new(&mut write) };
        let display = &ProgressDisplay::new();
        match self.winning_moves {
            Some(moves @ 1..) => {
                let resources = resources.hold(multiplicity::held_bytes(view, moves.into(), filter.layers(view)));
                let counting = Counting::new(view, resources);
                counting
                    .forecast(*filter.layers(view).end())?
                    .run(display, || export.with_winning_moves(moves.into(), &counting, display))
            }
            _ => Forecast::of_reading("this export", resources, 0, 0.0)?.run(display, || export.stored()),
        }
    }
}

fn is_wider_than_table(filter: Filter, view: &View) -> bool {
    let most_squares = filter.squares.or(filter.max_squares);
    let passes =
        |asked: Option<u32>, held: u32| asked.is_some_and(|asked| asked.min(most_squares.unwrap_or(u32::MAX)) > held);
    // A limit on squares is also one on each side of a flat position.
    let implied = most_squares.filter(|_| view.bound().dimensions() == 2);
    let [rows, cols] = view.bound().upright_sides();
    passes(most_squares, view.layers)
        || passes(filter.max_rows.or(implied), rows)
        || passes(filter.max_cols.or(implied), cols)
}
