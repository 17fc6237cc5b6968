use super::output::Output;
use super::progress::ProgressDisplay;
use super::{FormatArgs, ResourceArgs, TableArg};
use crate::app::render::census as render;
use crate::error::Result;
use crate::method::Purpose;
use crate::research::{census, values};
use crate::run::Forecast;
use crate::table::Filter;

/// Count, for each number of squares, the positions with 0, 1, 2, … winning moves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  chomp census --format csv")]
pub struct Census {
    #[command(flatten)]
    format: FormatArgs,
    /// Sum up the values instead: for each number of squares, the longest game, and how many positions have each Grundy value
    #[arg(long)]
    values: bool,
    #[command(flatten)]
    resources: ResourceArgs,
    #[command(flatten)]
    table: TableArg,
}

impl Census {
    pub fn run(self, out: &mut Output) -> Result<()> {
        let resources = self.resources.checked(Purpose::CountingMoves)?;
        let (view, resources) = self.table.open_within(resources)?;
        if self.values {
            let resources = resources.hold_for_each_thread(values::BYTES_A_THREAD);
            let forecast = Forecast::of_reading("reading these values", resources, 0, 0.0)?;
            let display = &ProgressDisplay::new();
            let layers =
                forecast.run(display, || values::layers(Filter::default().values_in(&view)?, u32::MAX, display))?;
            return out.write(render::of_values(&layers, self.format.chosen()));
        }
        let census = census::take(&view, resources, &ProgressDisplay::new())?;
        out.write(render::of_moves(&census, view.bound(), self.format.chosen()))
    }
}
