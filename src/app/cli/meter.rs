//! Shows progress on standard error: a bar on a terminal, plain lines elsewhere.

use super::output::say;
use super::signals;
use crate::progress::Progress;
use crate::system::lock;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct Meter {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    /// The positions that needed no work.
    skipped: u64,
    logged_at: Instant,
    logged_tenth: u64,
    is_drawn: bool,
}

/// A shorter job shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

impl State {
    fn new(skipped: u64) -> Self {
        Self { skipped, logged_at: Instant::now(), logged_tenth: 0, is_drawn: false }
    }
}

pub fn rate(per_second: f64) -> String {
    let units = [(1e9, " billion"), (1e6, " million"), (1e3, " thousand")];
    let (size, name) = units.into_iter().find(|&(size, _)| per_second >= size).unwrap_or((1.0, ""));
    format!("{:.1}{name} positions a second", per_second / size)
}

impl Meter {
    pub fn new() -> Self {
        Self { bar: ProgressBar::hidden(), state: Mutex::new(State::new(0)) }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// The positions done in this run, and the time that they took.
    pub fn finish(&self) -> (u64, Duration) {
        self.bar.finish_and_clear();
        (self.bar.position() - self.state().skipped, self.bar.elapsed())
    }

    /// Logs each tenth of the job, and at least every half minute.
    fn log(&self, state: &mut State) {
        let done = self.bar.position();
        let total = self.bar.length().unwrap_or(0).max(1);
        let percent = (u128::from(done) * 100 / u128::from(total)) as u64;
        let is_due = percent / 10 > state.logged_tenth || state.logged_at.elapsed().as_secs() >= 30;
        if is_due && done > state.skipped && done < total {
            state.logged_at = Instant::now();
            state.logged_tenth = percent / 10;
            let speed = (done - state.skipped) as f64 / self.bar.elapsed().as_secs_f64();
            say(format_args!("{percent}%, {}, {} left", rate(speed), crate::text::time((total - done) as f64 / speed)));
        }
    }
}

impl Progress for Meter {
    fn start(&self, total: u64, done: u64, _last_layer: u32) {
        *self.state() = State::new(done);
        let show_rate =
            |state: &ProgressState, out: &mut dyn std::fmt::Write| out.write_str(&rate(state.per_sec())).unwrap_or(());
        let style =
            ProgressStyle::with_template("{wide_bar} {percent}%, {rate}, {eta} left").expect("the template is valid");
        self.bar.set_style(style.with_key("rate", show_rate));
        self.bar.reset();
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.bar.reset_eta();
    }

    fn advance(&self, positions: u64) {
        self.bar.inc(positions);
        // Results are about to be printed.
        if Some(self.bar.position()) == self.bar.length() {
            return self.bar.finish_and_clear();
        } else if self.bar.elapsed() < PATIENCE {
            return;
        }
        let state = &mut self.state();
        if !std::io::stderr().is_terminal() {
            self.log(state);
        } else if !std::mem::replace(&mut state.is_drawn, true) {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    fn is_cancelled(&self) -> bool {
        signals::has_come()
    }

    fn note(&self, message: &str) {
        self.bar.suspend(|| say(message));
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
