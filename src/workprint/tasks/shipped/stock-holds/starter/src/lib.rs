pub mod catalog;
pub mod checkout;
pub mod lot;
pub mod order;
pub mod report;
pub mod stock;

/// Days since 1 January 2020.
pub type Day = u32;
