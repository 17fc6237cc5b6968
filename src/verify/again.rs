//! Solves a table's bound again, and compares every layer's count and digest.

use crate::bound::digest::Tally;
use crate::error::{Mend, Result};
use crate::generate::cluster::{self, Subject};
use crate::generate::unstored::Unstored;
use crate::method::cost::Resources;
use crate::method::job::Job;
use crate::method::network::Network;
use crate::method::{Layout, Method};
use crate::progress::Progress;
use crate::table::view::View;
use std::sync::Arc;

/// Fails unless a layer's record has the tally that `source` found. Layers below it must have passed.
pub fn compare(view: &View, layer: u32, found: Tally, source: &str) -> Result<()> {
    if view.record(layer)?.tally == found {
        return Ok(());
    }
    Err(view.damage(layer, format!("its digest differs from that of {source}"), Mend::RebuildFrom(layer)))
}

/// A way to solve a table's bound.
#[derive(Clone)]
pub struct Solver {
    layout: Layout,
    pub method: Arc<dyn Method>,
}

impl Solver {
    pub fn own(view: &View) -> Self {
        Self { layout: view.edition.layout.clone(), method: view.method.clone() }
    }

    /// One that shares no solver with the table's.
    pub fn other(view: &View, mut resources: Resources) -> Result<Self> {
        resources.disk = crate::system::free_disk(&std::env::temp_dir());
        let layout = view.edition.layout.other_method(view.bound(), resources)?;
        Ok(Self { method: layout.method(view.bound())?, layout })
    }

    /// The table's own method finds a fault of the machine that made it. Another finds a fault of either method too.
    pub fn compare(
        &self,
        view: &View,
        resources: Resources,
        network: Option<&dyn Network>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let method = &*self.method;
        let source = if is_own(view, method) { "a second run".into() } else { format!("a run by {}", method.name()) };
        let subject = Subject { bound: view.bound(), layout: &self.layout, method, history: None };
        let solve = |job: &Job<'_>| cluster::solve(subject, &Job { network, ..*job });
        run(view, method, resources, progress).run(&|layer, tally| compare(view, layer, tally, &source), solve)
    }
}

fn is_own(view: &View, method: &dyn Method) -> bool {
    std::ptr::addr_eq(method, &*view.method)
}

/// A run over the table's committed layers that stores nothing.
pub fn run<'a>(
    view: &'a View,
    method: &'a dyn Method,
    mut resources: Resources,
    progress: &'a dyn Progress,
) -> Unstored<'a> {
    resources = resources.for_method(method);
    // Other steps may follow, and each is planned as if alone.
    resources.may_keep_freed = method.cost(resources).is_ok_and(|cost| cost.memory * 4 <= resources.memory());
    let history = is_own(view, method).then_some(view);
    Unstored { method, bound: view.bound(), last_layer: view.layers, history, resources, progress }
}
