//! The programs in Ascent, serial and parallel.

/// `$distance` reads a lattice's row, which a parallel program keeps behind a lock.
macro_rules! programs {
    ($module:ident, $id:ty, $run:ident, |$row:ident| $distance:expr) => {
        pub mod $module {
            // Ascent's own code clones its copies, and names units.
            #![allow(clippy::all, unused_imports)]

            use std::sync::Arc;

            use ascent::{Dual, $run};

            type Id = $id;

            pub fn run(program: &str, job: &crate::Job) {
                let pairs = |relation| job.read(relation).map(|[a, b]: [Id; 2]| (a, b)).collect();
                let pair = |(a, b): &(Id, Id)| format!("{a}\t{b}");
                match program {
                    "closure" => {
                        let done = $run! {
                            relation edge(Id, Id) = pairs("edge");
                            relation path(Id, Id);
                            path(x, y) <-- edge(x, y);
                            path(x, z) <-- path(x, y), edge(y, z);
                        };
                        job.finish(done.path.len(), done.path.iter(), pair)
                    }
                    "generation" => {
                        let done = $run! {
                            relation edge(Id, Id) = pairs("edge");
                            relation same(Id, Id);
                            same(x, y) <-- edge(parent, x), edge(parent, y), if x != y;
                            same(x, y) <-- same(a, b), edge(a, x), edge(b, y);
                        };
                        job.finish(done.same.len(), done.same.iter(), pair)
                    }
                    "andersen" => {
                        let done = $run! {
                            relation points(Id, Id) = pairs("address");
                            relation assign(Id, Id) = pairs("assign");
                            relation load(Id, Id) = pairs("load");
                            relation store(Id, Id) = pairs("store");
                            points(p, object) <-- assign(p, q), points(q, object);
                            points(p, object) <-- load(p, q), points(q, slot), points(slot, object);
                            points(slot, object) <-- store(p, q), points(p, slot), points(q, object);
                        };
                        job.finish(done.points.len(), done.points.iter(), pair)
                    }
                    "cspa" => {
                        let done = $run! {
                            relation assign(Id, Id) = pairs("assign");
                            relation dereference(Id, Id) = pairs("dereference");
                            relation flow(Id, Id);
                            relation value_alias(Id, Id);
                            relation memory_alias(Id, Id);
                            flow(y, x), flow(x, x), flow(y, y), memory_alias(x, x), memory_alias(y, y) <-- assign(y, x);
                            flow(x, y) <-- assign(x, z), memory_alias(z, y);
                            flow(x, y) <-- flow(x, z), flow(z, y);
                            memory_alias(x, w) <-- value_alias(y, z), dereference(y, x), dereference(z, w);
                            value_alias(x, y) <-- flow(z, x), flow(z, y);
                            value_alias(x, y) <-- flow(z, x), memory_alias(z, w), flow(w, y);
                        };
                        job.finish(done.value_alias.len(), done.value_alias.iter(), pair)
                    }
                    "triangle" => {
                        let done = $run! {
                            relation edge(Id, Id) = pairs("edge");
                            relation triangle(Id, Id, Id);
                            triangle(a, b, c) <-- edge(a, b), edge(b, c), edge(c, a);
                        };
                        job.finish(done.triangle.len(), done.triangle.iter(), |(a, b, c)| format!("{a}\t{b}\t{c}"))
                    }
                    "strings" => {
                        let done = $run! {
                            relation entry(&'static str, &'static str, &'static str) = job.cells("entry").map(|[a, b, c]| (a, b, c)).collect();
                            relation path(&'static str, Arc<str>);
                            relation source(&'static str, Arc<str>);
                            path("root", Arc::from(""));
                            path(*id, Arc::from([&**above, "/", *name].concat())) <-- path(parent, above), entry(id, parent, name);
                            source(*id, text.clone()) <-- path(id, text), if text.contains(".rs");
                            source(*parent, text.clone()) <-- source(id, text), entry(id, parent, _);
                        };
                        job.finish(done.source.len(), done.source.iter(), |(id, path)| format!("{id}\t{path}"))
                    }
                    "distances" => {
                        let done = $run! {
                            relation road(Id, Id, Id) = job.read("road").map(|[a, b, c]: [Id; 3]| (a, b, c)).collect();
                            relation start(Id) = job.read("start").map(|[a]: [Id; 1]| (a,)).collect();
                            lattice distance(Id, Id, Dual<Id>);
                            distance(node, node, Dual(0)) <-- start(node);
                            distance(from, next, Dual(length + more)) <-- distance(from, to, ?Dual(length)), road(to, next, more);
                        };
                        let rows = done.distance.iter().map(|$row| $distance);
                        job.finish(done.distance.len(), rows, |(a, b, Dual(length))| format!("{a}\t{b}\t{length}"))
                    }
                    _ => panic!("there is no program {program}"),
                }
            }
        }
    };
}

programs!(narrow, u32, ascent_run, |row| *row);
programs!(wide, u64, ascent_run, |row| *row);
programs!(narrow_parallel, u32, ascent_run_par, |row| *row.read().expect("no thread has failed"));
programs!(wide_parallel, u64, ascent_run_par, |row| *row.read().expect("no thread has failed"));
