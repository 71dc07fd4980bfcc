//! A database's objects in few words: the map, descriptions, search and diagrams.
//!
//! Everything here is pure, and the same for every engine. [`Gate::objects`](crate::gate::Gate::objects) brings the
//! catalog, and logs the answer.

pub(crate) mod describe;
pub(crate) mod map;
pub(crate) mod mentions;
pub(crate) mod mermaid;
pub(crate) mod page;
mod request;
pub(crate) mod search;
pub(crate) mod selection;
pub(crate) mod spelling;
pub(crate) mod suggest;
pub(crate) mod summary;

pub use request::{Counts, Layout, ObjectType, ObjectsRequest};
