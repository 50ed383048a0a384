use crate::catalog::Catalog;
use crate::order::Order;
use crate::stock::{Pick, Stock};
use crate::Day;

#[derive(Debug, PartialEq, Eq)]
pub enum HoldError {
    UnknownSku(String),
    /// The order needs `missing` more of this item than it can have.
    Short { sku: String, missing: u32 },
}

pub fn hold_order(catalog: &Catalog, stock: &mut Stock, order: &Order, today: Day) -> Result<Vec<Pick>, HoldError> {
    let _ = (catalog, stock, order, today);
    todo!("hold stock for the order")
}
