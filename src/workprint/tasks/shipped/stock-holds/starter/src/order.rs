pub type OrderId = u64;

/// The web shop adds a line each time that the customer presses "Add to basket".
#[derive(Clone, Debug)]
pub struct Line {
    pub sku: String,
    pub quantity: u32,
}

#[derive(Clone, Debug)]
pub struct Order {
    pub id: OrderId,
    pub lines: Vec<Line>,
}

impl Order {
    pub fn new(id: OrderId, lines: &[(&str, u32)]) -> Self {
        let lines = lines.iter().map(|&(sku, quantity)| Line { sku: sku.to_owned(), quantity });
        Order { id, lines: lines.collect() }
    }
}
