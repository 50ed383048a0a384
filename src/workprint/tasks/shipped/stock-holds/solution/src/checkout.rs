use std::collections::BTreeMap;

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
    if let Some(picks) = stock.picks_for(order.id) {
        return Ok(picks.to_vec());
    }
    // Several lines and kits can need the same item, so add them up before looking at the shelves.
    let mut needs = BTreeMap::<&str, u32>::new();
    for line in &order.lines {
        let parts = catalog.parts(&line.sku).ok_or_else(|| HoldError::UnknownSku(line.sku.clone()))?;
        for (part, count) in parts {
            let need = needs.entry(part).or_default();
            *need = need.saturating_add(count.saturating_mul(line.quantity));
        }
    }
    let mut picks = Vec::new();
    for (sku, mut missing) in needs {
        let mut lots: Vec<_> = stock.lots_of(sku).filter(|lot| lot.may_leave(today)).collect();
        lots.sort_by_key(|lot| lot.best_before.unwrap_or(Day::MAX));
        for lot in lots {
            let quantity = missing.min(lot.free());
            if quantity > 0 {
                picks.push(Pick { lot: lot.id, quantity });
                missing -= quantity;
            }
        }
        if missing > 0 {
            return Err(HoldError::Short { sku: sku.to_owned(), missing });
        }
    }
    stock.hold(order.id, &picks);
    Ok(picks)
}
