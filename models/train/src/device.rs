//! Where the networks run.

use std::time::Instant;

use anyhow::{Context, ensure};
use clap::ValueEnum;
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use tch::{Cuda, Device, Kind, Tensor};

use crate::progress::Progress;
use crate::training::Training;

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum DeviceChoice {
    /// A GPU, if there is one that works and is faster for this world
    #[default]
    Auto,
    Cpu,
    Cuda,
}

pub(crate) fn name(device: Device) -> &'static str {
    if device.is_cuda() { "GPU" } else { "CPU" }
}

/// One that has run a real operation, or why there is none.
pub(crate) fn open_gpu() -> anyhow::Result<Device> {
    // CUDA registers itself with libtorch only when its library is loaded, and nothing links to that.
    load("libtorch_cuda.so").context(
        "libtorch's CUDA library did not load (`models/train/install --cuda` installs it)",
    )?;
    ensure!(Cuda::is_available(), "CUDA found no GPU, or no driver that is new enough");
    let gpu = Device::Cuda(0);
    // PyTorch lists a GPU for which it has no kernels, and fails only when it runs one.
    let product = Tensor::f_ones([2, 2], (Kind::Float, gpu))
        .and_then(|ones| ones.f_mm(&ones)?.f_double_value(&[0, 0]));
    product.map(|_| gpu).map_err(|error| {
        let error = error.to_string();
        anyhow::anyhow!("the GPU failed a first operation: {}", error.lines().next().unwrap_or(""))
    })
}

/// Without one, nobody wonders why no GPU was used.
fn has_a_driver() -> bool {
    load("libcuda.so.1").is_ok()
}

#[expect(unsafe_code, reason = "loading a library runs its initialisers, which is what is wanted")]
fn load(library: &str) -> Result<(), libloading::Error> {
    // SAFETY: these are libtorch's own library and the driver's, and they are never unloaded.
    unsafe { Library::open(Some(library), RTLD_NOW | RTLD_GLOBAL) }.map(std::mem::forget)
}

/// The networks are too small for libtorch's own threads, so each of ours runs whole batches. Zero means all cores.
pub(crate) fn start_threads(count: usize) -> anyhow::Result<()> {
    tch::set_num_threads(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
    Ok(pool.start_handler(|_| tch::set_num_threads(1)).build_global()?)
}

/// Training on the GPU, if there is one that works and that gets through more games a second than the CPU.
pub(crate) fn faster<'g>(
    start_on: impl Fn(Device) -> anyhow::Result<Training<'g>>,
    progress: &mut Progress,
) -> anyhow::Result<Training<'g>> {
    let gpu = match open_gpu() {
        Ok(gpu) => gpu,
        Err(why) => {
            if has_a_driver() {
                progress.note(&format!("The GPU was not used: {why:#}."));
            }
            return start_on(Device::Cpu);
        }
    };
    let games_a_second = |device: Device| {
        let mut trial = start_on(device)?;
        // A first iteration has more games at the gate, and on a GPU it loads the kernels.
        trial.iterate();
        let started = Instant::now();
        trial.iterate();
        anyhow::Ok(trial.scale.games as f64 / started.elapsed().as_secs_f64())
    };
    if games_a_second(gpu)? > games_a_second(Device::Cpu)? {
        return start_on(gpu);
    }
    progress.note("The CPU was faster than the GPU for this world.");
    start_on(Device::Cpu)
}
