//! Shows progress on standard error: a bar on a terminal, plain lines elsewhere.

use super::output::say;
use crate::progress::Progress;
use crate::system::lock;
use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};
use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

pub struct Meter {
    bar: ProgressBar,
    state: Mutex<State>,
}

struct State {
    layer: u32,
    last_layer: u32,
    /// The positions that needed no work.
    skipped: u64,
    logged_at: Instant,
    logged_tenth: u64,
}

pub fn rate(per_second: f64) -> String {
    let units = [(1e9, " billion"), (1e6, " million"), (1e3, " thousand")];
    let (size, name) = units.into_iter().find(|&(size, _)| per_second >= size).unwrap_or((1.0, ""));
    format!("{:.1}{name} positions a second", per_second / size)
}

impl Meter {
    pub fn new() -> Self {
        let state = State { layer: 0, last_layer: 0, skipped: 0, logged_at: Instant::now(), logged_tenth: 0 };
        Self { bar: ProgressBar::hidden(), state: Mutex::new(state) }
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
        let (done, total) = (self.bar.position(), self.bar.length().unwrap_or(0).max(1));
        let tenth = (u128::from(done) * 10 / u128::from(total)) as u64;
        if done > state.skipped && (tenth > state.logged_tenth || state.logged_at.elapsed().as_secs() >= 30) {
            (state.logged_at, state.logged_tenth) = (Instant::now(), tenth);
            let speed = (done - state.skipped) as f64 / self.bar.elapsed().as_secs_f64();
            let left = HumanDuration(
                Duration::try_from_secs_f64(total.saturating_sub(done) as f64 / speed).unwrap_or_default(),
            );
            let percent = 100.0 * done as f64 / total as f64;
            say(format_args!(
                "layer {}/{}, {percent:.0}%, {}, {left} left",
                state.layer,
                state.last_layer,
                rate(speed)
            ));
        }
    }
}

impl Progress for Meter {
    fn start(&self, total: u64, done: u64, last_layer: u32) {
        *self.state() = State { layer: 0, last_layer, skipped: done, logged_at: Instant::now(), logged_tenth: 0 };
        let show_rate =
            |state: &ProgressState, out: &mut dyn std::fmt::Write| out.write_str(&rate(state.per_sec())).unwrap_or(());
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}%, {rate}, {eta} left")
            .expect("the template is valid");
        self.bar.set_style(style.with_key("rate", show_rate));
        self.bar.set_message(format!("layer 0/{last_layer}"));
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.bar.reset_eta();
        self.bar.reset_elapsed();
        if std::io::stderr().is_terminal() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }

    fn advance(&self, positions: u64) {
        self.bar.inc(positions);
        if self.bar.is_hidden() {
            self.log(&mut self.state());
        }
    }

    fn committed(&self, layer: u32) {
        let mut state = self.state();
        state.layer = state.layer.max(layer);
        if !self.bar.is_hidden() {
            self.bar.set_message(format!("layer {}/{}", state.layer, state.last_layer));
        }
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
