//! A whole verdict beside its floors, on the corpora in `CLASSIFY_CORPUS` or on our own cases.

use criterion::{Criterion, Throughput};

#[path = "support/workloads.rs"]
mod workloads;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (path, commands) in workloads::corpora() {
        let mut group = criterion.benchmark_group(path.file_name().unwrap().to_string_lossy());
        group.throughput(Throughput::Elements(commands.len() as u64));
        for (name, mut workload) in workloads::workloads() {
            group.bench_function(name, |bencher| {
                bencher.iter(|| commands.iter().filter(|command| workload(command)).count());
            });
        }
        group.finish();
    }
    criterion.final_summary();
}
