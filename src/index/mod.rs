//! The merged data, arranged to answer questions: by function, scope, folder, component and test.

mod components;
pub mod cover;
mod extent;
mod file;
mod fold;
mod folders;
mod function;
mod lambdas;
mod overloads;
mod parsed;
mod project;
pub mod rankings;
pub mod reach;
mod scopes;
mod signature;
mod spellings;
mod uncounted;

pub use file::File;
pub use function::{Function, FunctionId, Member, ROOT, State};
pub use project::Project;
pub use scopes::{Kind, Scope};
pub use uncounted::{UnbuiltCode, Uncounted};
