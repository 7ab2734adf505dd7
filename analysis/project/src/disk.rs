//! Files to text and back, without losing a byte.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use aem_ide::{MAX_FILE_BYTES, Workspace};
use tempfile::{Builder, NamedTempFile};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A byte that is not UTF-8 stands in the text as this private-use character plus its value, so
/// that rewriting a file gives an old comment back as it was.
const RAW_BYTES: u32 = 0x10_ff00;

/// The text, or why there is none.
pub fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let limit = MAX_FILE_BYTES as u64 + 1;
    File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)).map_err(
        |error| match error.kind() {
            io::ErrorKind::NotFound => "there is no such file".to_owned(),
            _ => error.to_string(),
        },
    )?;
    if bytes.len() > MAX_FILE_BYTES {
        return Err(Workspace::too_large());
    }
    if bytes.contains(&0) {
        return Err("it is binary, or saved as UTF-16 and not as UTF-8".to_owned());
    }
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&bytes).utf8_chunks() {
        text += chunk.valid();
        text.extend(
            chunk.invalid().iter().filter_map(|&it| char::from_u32(RAW_BYTES + u32::from(it))),
        );
    }
    Ok(text)
}

/// Replaces a file in one step, keeping its byte order mark, its permissions and any link to it.
pub fn rewrite(path: &Path, text: &str) -> io::Result<()> {
    Draft::new(path, text)?.commit()
}

/// New text for a file, written whole beside it. The file is untouched until the draft is committed.
pub struct Draft {
    path: PathBuf,
    file: NamedTempFile,
}

impl Draft {
    pub fn new(path: &Path, text: &str) -> io::Result<Self> {
        let mut bytes = Vec::new();
        if path.exists() && fs::read(path)?.starts_with(BYTE_ORDER_MARK) {
            bytes.extend(BYTE_ORDER_MARK);
        }
        for character in text.chars() {
            match u32::from(character).checked_sub(RAW_BYTES) {
                Some(byte) => bytes.push(byte as u8),
                None => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
            }
        }
        Self::of_bytes(path, &bytes)
    }

    pub fn of_bytes(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let path = if path.exists() { fs::canonicalize(path)? } else { path.to_owned() };
        let mut file =
            Builder::new().make_in(path.with_file_name(""), |it| File::create_new(it))?;
        if path.exists() {
            let permissions = fs::metadata(&path)?.permissions();
            if permissions.readonly() {
                return Err(io::ErrorKind::PermissionDenied.into());
            }
            file.as_file().set_permissions(permissions)?;
        }
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        Ok(Self { path, file })
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.persist(self.path)?;
        Ok(())
    }
}
