//! Where the networks run.

use anyhow::ensure;
use clap::ValueEnum;
use tch::{Cuda, Device};

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum DeviceChoice {
    /// A GPU if there is one
    #[default]
    Auto,
    Cpu,
    Cuda,
}

impl DeviceChoice {
    pub(crate) fn open(self) -> anyhow::Result<Device> {
        if self == Self::Cpu {
            return Ok(Device::Cpu);
        }
        let has_library = load_cuda();
        if self == Self::Cuda {
            ensure!(
                has_library,
                "`--device cuda` needs a GPU and a libtorch with CUDA, and this libtorch has none: run `pip install torch==2.11.0`, and install aem-train again"
            );
            ensure!(Cuda::is_available(), "`--device cuda` needs a GPU, and CUDA found none");
        }
        Ok(Device::cuda_if_available())
    }
}

/// CUDA registers itself with libtorch only when its library is loaded, and nothing links to that.
#[expect(unsafe_code, reason = "loading a library runs its initialisers, which is what is wanted")]
fn load_cuda() -> bool {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
    // SAFETY: this is libtorch's own library, and it is never unloaded.
    unsafe { Library::open(Some("libtorch_cuda.so"), RTLD_NOW | RTLD_GLOBAL) }
        .map(std::mem::forget)
        .is_ok()
}

/// The networks are too small for libtorch's own threads, so each of ours runs whole batches. Zero means all cores.
pub(crate) fn start_threads(count: usize) -> anyhow::Result<()> {
    tch::set_num_threads(1);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count);
    Ok(pool.start_handler(|_| tch::set_num_threads(1)).build_global()?)
}
