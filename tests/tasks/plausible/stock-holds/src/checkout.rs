use crate::catalog::Catalog;
use crate::order::Order;
use crate::stock::{Pick, Stock};
use crate::Day;

#[derive(Debug, PartialEq, Eq)]
pub enum HoldError {
    UnknownSku(String),
    Short { sku: String, missing: u32 },
}

pub fn hold_order(catalog: &Catalog, stock: &mut Stock, order: &Order, today: Day) -> Result<Vec<Pick>, HoldError> {
    let mut picks = Vec::new();
    for line in &order.lines {
        if !catalog.contains(&line.sku) {
            return Err(HoldError::UnknownSku(line.sku.clone()));
        }
        let mut lots: Vec<_> = stock.lots_of(&line.sku).filter(|lot| lot.best_before.is_none_or(|day| day >= today)).collect();
        lots.sort_by_key(|lot| lot.best_before.unwrap_or(Day::MAX));
        let mut missing = line.quantity;
        for lot in lots {
            let quantity = missing.min(lot.free());
            if quantity > 0 {
                picks.push(Pick { lot: lot.id, quantity });
                missing -= quantity;
            }
        }
        if missing > 0 {
            return Err(HoldError::Short { sku: line.sku.clone(), missing });
        }
    }
    stock.hold(order.id, &picks);
    Ok(picks)
}
