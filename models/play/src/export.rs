//! All that a session needs, as one file that a game can ship. `docs/runtime.md` describes the format.

use std::sync::Arc;

use aem_game::Game;
use aem_managers::model::Model;
use aem_managers::{Kind, Options};
use aem_semantics::wording::Wording;
use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Archive, Setup};

const MAGIC: &[u8; 8] = b"aemstory";
/// Whoever changes how a stored type is serialised must go on reading this one, and raise it.
const VERSION: u32 = 1;
const COMPRESSION: u8 = 6;
/// Before compression.
const MAX_BYTES: usize = 512 << 20;

#[derive(Deserialize, Serialize)]
struct Contents<G> {
    game: G,
    wording: Wording,
    world_name: String,
    plan_header: String,
    manager: String,
    options: Options,
    /// As its own file has it.
    model: Option<ByteBuf>,
    seed: u64,
}

impl Setup {
    pub fn export(&self) -> anyhow::Result<Vec<u8>> {
        ensure!(
            self.options.time.is_none(),
            "a game's manager has no clock: use `--simulations` for `--think`"
        );
        let contents = rmp_serde::to_vec_named(&Contents {
            game: &*self.game,
            wording: self.wording.clone(),
            world_name: self.world_name.clone(),
            plan_header: self.plan_header.clone(),
            manager: self.manager.name.to_owned(),
            options: self.options.clone(),
            model: self
                .options
                .model
                .as_ref()
                .map(|it| it.to_bytes())
                .transpose()?
                .map(ByteBuf::from),
            seed: self.seed,
        })?;
        ensure!(
            contents.len() <= MAX_BYTES,
            "it would take over {} MB: lower `--effort`",
            MAX_BYTES >> 20
        );
        let body = miniz_oxide::deflate::compress_to_vec(&contents, COMPRESSION);
        Ok([&MAGIC[..], &VERSION.to_le_bytes(), &xxh3_64(&body).to_le_bytes(), &body].concat())
    }

    /// With no `manager`, it is the one that the file was exported with.
    pub fn import(file: &[u8], manager: Option<&str>) -> anyhow::Result<Self> {
        let contents: Contents<Game> =
            rmp_serde::from_slice(&unpack(file)?).context("the exported file is damaged")?;
        let Contents { game, wording, world_name, plan_header, mut options, model, seed, .. } =
            contents;
        let name = manager.unwrap_or(&contents.manager);
        let manager: Kind = name.parse().map_err(|_| anyhow!("there is no manager `{name}`"))?;
        let game = game.for_a_person();
        if let Some(bytes) = model {
            options.model = Some(Arc::new(Model::from_bytes(&bytes)?.for_game(&game)?));
        }
        Ok(Self {
            game: Arc::new(game),
            wording,
            manager,
            options,
            archive: Archive::default(),
            script: Vec::new(),
            world_name,
            plan_header,
            seed,
            is_real_time: false,
        })
    }
}

fn unpack(file: &[u8]) -> anyhow::Result<Vec<u8>> {
    const DAMAGED: &str = "the exported file is damaged or cut short: export it again";
    let rest = file.strip_prefix(MAGIC).context("this is not a file that `aem export` wrote")?;
    let (version, rest) = rest.split_first_chunk().context(DAMAGED)?;
    let version = u32::from_le_bytes(*version);
    ensure!(
        version <= VERSION,
        "the exported file is in format {version}, which needs a newer aem"
    );
    let (checksum, body) = rest.split_first_chunk().context(DAMAGED)?;
    ensure!(version > 0 && u64::from_le_bytes(*checksum) == xxh3_64(body), DAMAGED);
    miniz_oxide::inflate::decompress_to_vec_with_limit(body, MAX_BYTES).ok().context(DAMAGED)
}
