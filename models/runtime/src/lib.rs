//! A session for game engines.
