//! Timings, and the lines that report them.

use std::time::{Duration, Instant};

/// After this long, a figure takes no more than [`FEWEST`] samples.
const BUDGET: Duration = Duration::from_millis(400);
const FEWEST: usize = 3;
/// After this long, one sample does.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Samples(Vec<Duration>);

impl Samples {
    pub async fn time<T>(&mut self, work: impl Future<Output = T>) -> T {
        let began = Instant::now();
        let done = work.await;
        self.0.push(began.elapsed());
        done
    }

    /// Whether another sample is worth its time.
    pub fn wants_more(&self, most: usize) -> bool {
        let budget = if self.0.len() < FEWEST { PATIENCE } else { BUDGET };
        self.0.len() < most && self.0.iter().sum::<Duration>() < budget
    }

    /// Its median, and what that adds to the bare driver's.
    pub fn beside(self, bare: Self) -> String {
        let (gated, bare) = (self.median_ms(), bare.median_ms());
        format!("{gated:.3} ms (bare driver {bare:.3}, {:+.3})", gated - bare)
    }

    pub fn median_ms(mut self) -> f64 {
        self.0.sort();
        self.0[(self.0.len() - 1) / 2].as_secs_f64() * 1000.0
    }

    /// The median, without digits that mean nothing.
    pub fn median(self) -> String {
        let ms = self.median_ms();
        let decimals = [10.0, 1.0, 0.1, 0.01].iter().filter(|step| ms < **step).count();
        format!("{ms:.decimals$} ms")
    }
}

pub fn heading(subject: &str) {
    println!("\n{subject}");
}

pub fn report(what: &str, figure: impl std::fmt::Display) {
    println!("  {what:<44} {figure}");
}
