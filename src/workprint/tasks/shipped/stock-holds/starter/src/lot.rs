use crate::Day;

pub type LotId = usize;

const MIN_DAYS_LEFT: Day = 14;

/// One delivery of one item.
#[derive(Clone, Debug)]
pub struct Lot {
    pub id: LotId,
    pub sku: String,
    pub on_shelf: u32,
    pub held: u32,
    pub best_before: Option<Day>,
    pub quarantined: bool,
}

impl Lot {
    /// How many are not held for any order.
    pub fn free(&self) -> u32 {
        self.on_shelf.saturating_sub(self.held)
    }

    pub fn may_leave(&self, today: Day) -> bool {
        !self.quarantined && self.best_before.is_none_or(|day| day >= today + MIN_DAYS_LEFT)
    }
}
