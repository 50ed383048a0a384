use std::collections::HashMap;

use crate::lot::{Lot, LotId};
use crate::order::OrderId;
use crate::Day;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pick {
    pub lot: LotId,
    pub quantity: u32,
}

#[derive(Default)]
pub struct Stock {
    lots: Vec<Lot>,
    holds: HashMap<OrderId, Vec<Pick>>,
}

impl Stock {
    pub fn receive(&mut self, sku: &str, on_shelf: u32, best_before: Option<Day>) -> LotId {
        let id = self.lots.len();
        self.lots.push(Lot { id, sku: sku.to_owned(), on_shelf, held: 0, best_before, quarantined: false });
        id
    }

    pub fn quarantine(&mut self, lot: LotId) {
        self.lots[lot].quarantined = true;
    }

    pub fn lot(&self, lot: LotId) -> &Lot {
        &self.lots[lot]
    }

    /// Every lot of the item, in the order that they arrived.
    pub fn lots_of<'a>(&'a self, sku: &'a str) -> impl Iterator<Item = &'a Lot> {
        self.lots.iter().filter(move |lot| lot.sku == sku)
    }

    pub fn picks_for(&self, order: OrderId) -> Option<&[Pick]> {
        self.holds.get(&order).map(Vec::as_slice)
    }

    /// Records a hold. It checks nothing, because supervisors also use it to overrule the count.
    pub fn hold(&mut self, order: OrderId, picks: &[Pick]) {
        for pick in picks {
            self.lots[pick.lot].held += pick.quantity;
        }
        self.holds.entry(order).or_default().extend(picks);
    }

    /// Frees what a cancelled order held.
    pub fn release(&mut self, order: OrderId) {
        for pick in self.holds.remove(&order).unwrap_or_default() {
            self.lots[pick.lot].held -= pick.quantity;
        }
    }
}
