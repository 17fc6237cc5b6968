//! What a search can check of itself while it runs, so that a faulty machine is found out early.

use crate::atlas::{Sides, published};
use crate::error::{Error, ErrorKind, Remedy, Result};
use crate::game::LossesBySize;

/// `sizes` has every size within a box that is wholly solved.
pub fn check(searched: Sides, sizes: &LossesBySize) -> Result<()> {
    let finding = if let Some([rows, cols]) = sizes.asymmetry() {
        format!("it has not as many losses of {rows} rows and {cols} columns as of {cols} rows and {rows} columns")
    } else if let Some([rows, cols]) = sizes.difference_from(published::sizes()) {
        format!("its losses of {rows} rows and {cols} columns differ from the published ones")
    } else {
        return Ok(());
    };
    let message = format!("the search of {}x{} has gone wrong: {finding}", searched[0], searched[1]);
    Err(Error::with_remedy(ErrorKind::Damaged, message, Remedy::CheckMachine))
}

#[cfg(test)]
mod tests {
    use crate::game::{Bound, LossSummary, LossesBySize};
    use crate::method::{Purpose, StateForm, faults};
    use crate::run::Surroundings;
    use crate::search::job::{Saving, find_moves, plan_moves};
    use crate::{ErrorKind, Options, Progress};

    /// A job starts on its worker thread, which is where the fault must strike.
    struct FaultAfter(usize);

    impl Progress for FaultAfter {
        fn start(&self, _: u64, _: u64, _: u32) {
            faults::strike_after(self.0);
        }
    }

    #[test]
    fn a_dropped_loss_or_a_flipped_bit_is_caught_unless_it_changes_nothing() {
        for form in [StateForm::Lists, StateForm::Strands] {
            let mut resources = Options::default().resources(Purpose::Summaries).unwrap().with_threads(1);
            resources.state_form = Some(form);
            let search = |progress: &dyn Progress| {
                let job = plan_moves(&Bound::in_box(10, 14), Saving::Nowhere, resources, &Ok)?;
                find_moves(job, Surroundings::new(progress, None), &|_, _| {}).map(|searched| searched.layers)
            };
            let right = search(&()).unwrap();
            let mut caught = 0;
            for chances in (0..30).map(|trial| trial * 7) {
                match search(&FaultAfter(chances)) {
                    Ok(layers) => assert_eq!(layers, right, "{form:?} after {chances}"),
                    Err(error) => {
                        assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
                        caught += 1;
                    }
                }
            }
            assert!(caught > 0, "{form:?}");
        }
    }

    #[test]
    fn beyond_the_published_sizes_mirror_images_must_be_as_many() {
        let with = |losing| {
            let summaries =
                [([40, 41], 7), ([41, 40], losing)].map(|(size, losing)| (size, LossSummary { losing, digest: 0 }));
            super::check([41, 41], &LossesBySize(summaries.into()))
        };
        assert!(with(7).is_ok());
        assert!(with(6).unwrap_err().to_string().contains("not as many losses of 40 rows and 41 columns"));
    }
}
