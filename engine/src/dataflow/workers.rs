//! The threads that run a dataflow, and the exchange of updates with them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use differential_dataflow::AsCollection;
use differential_dataflow::input::{Input, InputSession};
use timely::communication::{Config, WorkerGuards};
use timely::dataflow::ProbeHandle;
use timely::dataflow::operators::Exchange;
use timely::execute::execute_from;
use timely::worker::Worker;

use super::Row;
use super::blueprint::Blueprint;
use super::cluster::Network;
use super::render::{Epoch, Relations};
use super::transform::Context;
use crate::batch::Options;
use crate::delta::Delta;
use crate::monitor::Stopped;
use crate::program::RelationId;

pub(crate) struct Dataflow {
    context: Context,
    share: Arc<AtomicUsize>,
    /// Closing these ends the workers, so they are dropped before the guards that wait for that.
    links: Vec<(Sender<Arc<Delta>>, Receiver<Delta>)>,
    _workers: WorkerGuards<()>,
}

impl Dataflow {
    pub fn start(blueprint: Blueprint, options: &Options<'_>, network: Option<&Arc<Network>>) -> Self {
        let context = Context {
            heap: blueprint.heap.clone(),
            monitor: options.monitor.clone(),
            stopped: Arc::default(),
            network: network.cloned(),
        };
        let link = |_| {
            let ((request, requests), (reply, replies)) = (channel(), channel());
            ((request, replies), Mutex::new(Some((requests, reply))))
        };
        let (links, far_ends): (Vec<_>, Vec<_>) = (0..options.threads.max(1)).map(link).unzip();
        let (threads, share) = (links.len(), Arc::<AtomicUsize>::default());
        let (of_workers, counted) = (context.clone(), share.clone());
        let alone = if threads == 1 { Config::Thread } else { Config::Process(threads) };
        let (builders, guard) = match network {
            Some(network) => network.build(threads),
            None => alone.try_build().expect("it needs no network"),
        };
        let workers = execute_from(builders, guard, Default::default(), move |worker| {
            let link = far_ends[worker.index() % threads].lock().expect("taking does not panic").take();
            serve(
                worker,
                threads,
                &blueprint,
                &of_workers,
                &counted,
                link.expect("each worker takes its own"),
            );
            // Otherwise the worker would run what is left to its end.
            worker.installed_dataflows().into_iter().for_each(|dataflow| worker.drop_dataflow(dataflow));
        });
        Self { context, share, links, _workers: workers.expect("threads can be started") }
    }

    /// In a cluster: how many changes to the outputs this process has computed.
    pub fn share(&self) -> usize {
        self.share.load(Relaxed)
    }

    /// Applies changes to the inputs, and returns those to the outputs. A row may come several times, and then its
    /// differences add up. After a failure the dataflow is of no further use.
    pub fn update(&mut self, inputs: Delta) -> Result<Delta, Stopped> {
        let (inputs, mut outputs) = (Arc::new(inputs), Delta::new());
        self.links.iter().for_each(|(requests, _)| requests.send(inputs.clone()).expect("a worker waits"));
        drop(inputs);
        for (_, replies) in &self.links {
            for (relation, updates) in replies.recv().expect("a worker does not panic") {
                outputs.entry(relation).or_default().append(&updates);
            }
        }
        self.context.stopped.get().map_or(Ok(outputs), |&stopped| Err(stopped))
    }
}

/// How long a waiting worker takes to notice that the dataflow is abandoned.
const PATIENCE: Duration = Duration::from_millis(20);

fn serve(
    worker: &mut Worker,
    threads: usize,
    blueprint: &Blueprint,
    context: &Context,
    share: &Arc<AtomicUsize>,
    (requests, replies): (Receiver<Arc<Delta>>, Sender<Delta>),
) {
    let (probe, outputs) = (ProbeHandle::<Epoch>::new(), Rc::new(RefCell::new(Delta::new())));
    let index = worker.index();
    let mut inputs: Vec<(RelationId, InputSession<Epoch, Row, isize>)> = worker.dataflow(|scope| {
        let (_, unit) = scope.new_collection_from((index == 0).then(Row::new));
        let (mut relations, mut inputs) = (Relations::new(unit, context.clone()), Vec::new());
        for &relation in &blueprint.inputs {
            let (input, rows) = scope.new_collection();
            relations.set(relation, rows);
            inputs.push((relation, input));
        }
        blueprint.strata.iter().for_each(|stratum| relations.add_stratum(stratum));
        for &relation in &blueprint.outputs {
            let outputs = outputs.clone();
            let record = move |_: &_, batch: &[(Row, Epoch, isize)]| {
                let mut outputs = outputs.borrow_mut();
                let updates = outputs.entry(relation).or_default();
                batch.iter().for_each(|(row, _, difference)| updates.push(row, *difference as i32));
            };
            let (mut rows, share) = (relations.get(relation), share.clone());
            if context.network.is_some() {
                let counted = rows.inspect_batch(move |_, batch| _ = share.fetch_add(batch.len(), Relaxed));
                rows = counted.inner.exchange(|_| 0).as_collection();
            }
            rows.inspect_batch(record).probe_with(&probe);
        }
        inputs
    });
    for (next, changes) in (1..).zip(requests) {
        for (relation, input) in &mut inputs {
            let rows = changes.get(relation).into_iter().flat_map(|updates| updates.iter());
            for (row, difference) in rows.skip(index % threads).step_by(threads) {
                input.update(Row::from(row), difference as isize);
            }
            input.advance_to(next);
            input.flush();
        }
        drop(changes);
        // The first step tells the probe of the operators before it.
        worker.step();
        worker.step_or_park_while(Some(PATIENCE), || probe.less_than(&next) && !context.is_abandoned());
        if replies.send(outputs.take()).is_err() {
            return;
        }
    }
}
