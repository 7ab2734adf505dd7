//! A model as one safetensors file. `docs/training.md` describes the format.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, bail, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::Xxh3;

use super::{About, Layer, Model, Network, Networks, Role};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// Safetensors notices a file that is cut short, but not one with a changed byte.
fn checksum(about: &str, mut tensors: Vec<(&String, &[u8])>) -> String {
    tensors.sort();
    let mut hasher = Xxh3::new();
    hasher.update(about.as_bytes());
    tensors.iter().for_each(|(_, bytes)| hasher.update(bytes));
    format!("{:016x}", hasher.digest())
}

impl Model {
    /// Replaces the file in one step, so that a reader or a crash finds the old model or the new.
    pub fn save(&self, path: &Path) -> anyhow::Result<()> {
        let mut file =
            tempfile::Builder::new().make_in(path.with_file_name(""), |it| File::create_new(it))?;
        file.write_all(&self.to_bytes()?)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }

    pub fn load(path: &Path) -> anyhow::Result<Self> {
        ensure!(
            path.metadata()?.len() <= MAX_BYTES,
            "it is over {} MB, which no model of aem's is",
            MAX_BYTES >> 20
        );
        Self::from_bytes(&fs::read(path)?)
    }

    pub fn to_bytes(&self) -> anyhow::Result<Vec<u8>> {
        let bytes =
            |numbers: &[f32]| numbers.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<u8>>();
        let mut tensors = Vec::new();
        for (set, networks) in [("current", &self.current), ("candidate", &self.candidates)] {
            for (role, network) in networks {
                for (depth, layer) in network.0.iter().enumerate() {
                    let (name, outputs) = (format!("{set}.{role}.{depth}"), layer.biases.len());
                    tensors.push((
                        format!("{name}.weights"),
                        vec![layer.input_count(), outputs],
                        bytes(&layer.weights),
                    ));
                    tensors.push((format!("{name}.biases"), vec![outputs], bytes(&layer.biases)));
                }
            }
        }
        let about = serde_json::to_string(&self.about)?;
        let checksum =
            checksum(&about, tensors.iter().map(|(name, _, data)| (name, &data[..])).collect());
        let metadata =
            [("aem-model", VERSION.to_string()), ("checksum", checksum), ("about", about)];
        let views = tensors.iter().map(|(name, shape, data)| {
            Ok((name, TensorView::new(Dtype::F32, shape.clone(), data)?))
        });
        let views = views.collect::<anyhow::Result<Vec<_>>>()?;
        Ok(safetensors::serialize(
            views,
            Some(metadata.map(|(key, it)| (key.to_owned(), it)).into()),
        )?)
    }

    pub fn from_bytes(bytes: &[u8]) -> anyhow::Result<Self> {
        const UNREADABLE: &str = "it is damaged, or is not a safetensors file";
        let (_, header) = SafeTensors::read_metadata(bytes).ok().context(UNREADABLE)?;
        let field = |key: &str| header.metadata().as_ref()?.get(key);
        match field("aem-model").map(|it| it.parse::<u32>()) {
            Some(Ok(VERSION)) => {}
            Some(Ok(version)) if version > VERSION => {
                bail!("it is in format {version}, which needs a newer aem")
            }
            _ => bail!("it is a safetensors file, but not a model that aem trained"),
        }
        let file = SafeTensors::deserialize(bytes).ok().context(UNREADABLE)?;
        let (about, tensors) = (field("about").context(UNREADABLE)?, file.tensors());
        let sum = checksum(about, tensors.iter().map(|(name, it)| (name, it.data())).collect());
        ensure!(field("checksum") == Some(&sum), "it is damaged: its checksum does not match");

        let about: About = serde_json::from_str(about).context("its description is damaged")?;
        let networks = |set: &str| {
            let roles = about.aim.learners().iter().flat_map(|&side| Role::of(side));
            let networks = roles.map(|role| Some((role, read_network(&file, set, role, &about)?)));
            networks
                .collect::<Option<Networks>>()
                .context("its networks do not fit its facts and moves")
        };
        Ok(Self { current: networks("current")?, candidates: networks("candidate")?, about })
    }
}

fn read_network(file: &SafeTensors<'_>, set: &str, role: Role, about: &About) -> Option<Network> {
    let numbers = |depth: usize, part: &str| {
        let tensor = file.tensor(&format!("{set}.{role}.{depth}.{part}")).ok()?;
        let numbers: Vec<f32> =
            tensor.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
        (tensor.dtype() == Dtype::F32 && numbers.iter().all(|it| it.is_finite())).then_some(numbers)
    };
    let (mut layers, mut inputs) = (Vec::new(), about.vocabulary.input_count());
    while let Some(biases) = numbers(layers.len(), "biases").filter(|it| !it.is_empty()) {
        let weights =
            numbers(layers.len(), "weights").filter(|it| it.len() == inputs * biases.len())?;
        inputs = biases.len();
        layers.push(Layer { weights, biases });
    }
    (!layers.is_empty() && inputs == role.output_count(&about.vocabulary))
        .then_some(Network(layers))
}
