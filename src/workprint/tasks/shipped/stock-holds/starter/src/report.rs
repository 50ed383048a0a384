use crate::stock::Stock;
use crate::Day;

/// The items of which fewer than `minimum` can still be sold, with how many can.
pub fn running_low<'a>(stock: &Stock, skus: &[&'a str], minimum: u32, today: Day) -> Vec<(&'a str, u32)> {
    let sellable = |sku| stock.lots_of(sku).filter(|lot| lot.may_leave(today)).map(|lot| lot.free()).sum();
    skus.iter().map(|&sku| (sku, sellable(sku))).filter(|&(_, count)| count < minimum).collect()
}
