//! A model as one safetensors file. `docs/training.md` describes the format.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use aem_game::Game;
use anyhow::{Context, bail, ensure};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use xxhash_rust::xxh3::Xxh3;

use super::{About, Layer, Model, Network, NetworkId, Networks, network_ids};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 256 << 20;

/// Safetensors notices a file that is cut short, but not one with a changed byte.
fn checksum(about: &str, mut tensors: Vec<(&String, &[u8])>) -> String {
    tensors.sort();
    let mut hasher = Xxh3::new();
    hasher.update(about.as_bytes());
    for (_, bytes) in tensors {
        hasher.update(bytes);
    }
    format!("{:016x}", hasher.digest())
}

/// Why a stored model cannot play a game.
#[derive(Debug)]
pub enum Unusable {
    Unreadable(anyhow::Error),
    /// It was trained for another game.
    Stale(anyhow::Error),
}

impl Model {
    pub fn load_for(path: &Path, game: &Game) -> Result<Self, Unusable> {
        Self::load(path).map_err(Unusable::Unreadable)?.for_game(game).map_err(Unusable::Stale)
    }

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
            for (id, network) in networks {
                for (depth, layer) in network.0.iter().enumerate() {
                    let name = format!("{set}.{id}.{depth}");
                    let outputs = layer.biases.len();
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
        let about = field("about").context(UNREADABLE)?;
        let tensors = file.tensors();
        let sum = checksum(about, tensors.iter().map(|(name, it)| (name, it.data())).collect());
        ensure!(field("checksum") == Some(&sum), "it is damaged: its checksum does not match");

        let about: About = serde_json::from_str(about).context("its description is damaged")?;
        let networks = |set: &str| {
            network_ids(about.player)
                .map(|id| Some((id, read_network(&file, set, id, &about)?)))
                .collect::<Option<Networks>>()
                .context("its networks do not fit its facts and moves")
        };
        Ok(Self { current: networks("current")?, candidates: networks("candidate")?, about })
    }
}

fn read_network(
    file: &SafeTensors<'_>,
    set: &str,
    id: NetworkId,
    about: &About,
) -> Option<Network> {
    let numbers = |depth: usize, part: &str| {
        let tensor = file.tensor(&format!("{set}.{id}.{depth}.{part}")).ok()?;
        let numbers: Vec<f32> =
            tensor.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
        (tensor.dtype() == Dtype::F32 && numbers.iter().all(|it| it.is_finite())).then_some(numbers)
    };
    let mut layers = Vec::new();
    let mut inputs = about.vocabulary.input_count();
    while let Some(biases) = numbers(layers.len(), "biases").filter(|it| !it.is_empty()) {
        let weights =
            numbers(layers.len(), "weights").filter(|it| it.len() == inputs * biases.len())?;
        inputs = biases.len();
        layers.push(Layer { weights, biases });
    }
    (layers.len() > 1 && inputs == id.output_count(&about.vocabulary)).then_some(Network(layers))
}
