use warehouse::catalog::Catalog;
use warehouse::checkout::{hold_order, HoldError};
use warehouse::order::Order;
use warehouse::stock::Stock;

const TODAY: u32 = 2300;
const FRESH: Option<u32> = Some(TODAY + 90);

/// The picks as (lot, quantity), by lot.
fn hold(stock: &mut Stock, id: u64, lines: &[(&str, u32)]) -> Result<Vec<(usize, u32)>, HoldError> {
    let mut catalog = Catalog::default();
    catalog.add_item("BEANS");
    catalog.add_item("MUG");
    catalog.add_kit("GIFT", &[("BEANS", 2), ("MUG", 1)]);
    let mut picks = hold_order(&catalog, stock, &Order::new(id, lines), TODAY)?;
    picks.sort();
    Ok(picks.iter().map(|pick| (pick.lot, pick.quantity)).collect())
}

fn short(sku: &str, missing: u32) -> Result<Vec<(usize, u32)>, HoldError> {
    Err(HoldError::Short { sku: sku.into(), missing })
}

#[test]
fn a_refused_order_holds_nothing() {
    let mut stock = Stock::default();
    let beans = stock.receive("BEANS", 5, FRESH);
    assert_eq!(hold(&mut stock, 1, &[("BEANS", 1), ("MUG", 1)]), short("MUG", 1));
    assert_eq!(hold(&mut stock, 2, &[("BEANS", 1), ("TEA", 1)]), Err(HoldError::UnknownSku("TEA".into())));
    assert_eq!(stock.lot(beans).held, 0);
}

#[test]
fn held_stock_is_sold_again_only_after_a_release() {
    let mut stock = Stock::default();
    let mugs = stock.receive("MUG", 1, None);
    assert_eq!(hold(&mut stock, 1, &[("MUG", 1)]), Ok(vec![(mugs, 1)]));
    assert_eq!(hold(&mut stock, 2, &[("MUG", 1)]), short("MUG", 1));
    stock.release(1);
    assert_eq!(hold(&mut stock, 2, &[("MUG", 1)]), Ok(vec![(mugs, 1)]));
}

#[test]
fn a_lot_with_no_date_goes_last() {
    let mut stock = Stock::default();
    stock.receive("BEANS", 5, None);
    let dated = stock.receive("BEANS", 5, FRESH);
    assert_eq!(hold(&mut stock, 1, &[("BEANS", 1)]), Ok(vec![(dated, 1)]));
}

#[test]
fn a_lot_in_quarantine_stays() {
    let mut stock = Stock::default();
    let recalled = stock.receive("BEANS", 5, FRESH);
    stock.quarantine(recalled);
    assert_eq!(hold(&mut stock, 1, &[("BEANS", 2)]), short("BEANS", 2));
}

#[test]
fn food_needs_fourteen_days_left() {
    let mut stock = Stock::default();
    stock.receive("BEANS", 5, Some(TODAY + 13));
    let enough = stock.receive("BEANS", 5, Some(TODAY + 14));
    assert_eq!(hold(&mut stock, 1, &[("BEANS", 1)]), Ok(vec![(enough, 1)]));
}

#[test]
fn two_lines_cannot_both_have_the_last_bag() {
    let mut stock = Stock::default();
    stock.receive("BEANS", 1, FRESH);
    assert_eq!(hold(&mut stock, 1, &[("BEANS", 1), ("BEANS", 1)]), short("BEANS", 1));
}

#[test]
fn a_kit_and_its_part_make_one_pick_from_a_lot() {
    let mut stock = Stock::default();
    let beans = stock.receive("BEANS", 9, FRESH);
    let mugs = stock.receive("MUG", 9, None);
    assert_eq!(hold(&mut stock, 1, &[("GIFT", 2), ("BEANS", 1)]), Ok(vec![(beans, 5), (mugs, 2)]));
}

#[test]
fn an_order_sent_twice_is_held_once() {
    let mut stock = Stock::default();
    let mugs = stock.receive("MUG", 3, None);
    for _ in 0..2 {
        assert_eq!(hold(&mut stock, 1, &[("MUG", 2)]), Ok(vec![(mugs, 2)]));
    }
    assert_eq!(stock.lot(mugs).held, 2);
}
