use warehouse::catalog::Catalog;
use warehouse::checkout::{hold_order, HoldError};
use warehouse::order::Order;
use warehouse::report::running_low;
use warehouse::stock::{Pick, Stock};

const TODAY: u32 = 2300;

fn catalog() -> Catalog {
    let mut catalog = Catalog::default();
    catalog.add_item("BEANS");
    catalog
}

#[test]
fn takes_from_the_lot_that_expires_first() {
    let mut stock = Stock::default();
    let later = stock.receive("BEANS", 5, Some(TODAY + 90));
    let sooner = stock.receive("BEANS", 2, Some(TODAY + 40));
    let picks = hold_order(&catalog(), &mut stock, &Order::new(1, &[("BEANS", 3)]), TODAY);
    assert_eq!(picks, Ok(vec![Pick { lot: sooner, quantity: 2 }, Pick { lot: later, quantity: 1 }]));
    assert_eq!(running_low(&stock, &["BEANS"], 10, TODAY), [("BEANS", 4)]);
}

#[test]
fn says_how_many_are_missing() {
    let mut stock = Stock::default();
    stock.receive("BEANS", 2, Some(TODAY + 40));
    let picks = hold_order(&catalog(), &mut stock, &Order::new(1, &[("BEANS", 3)]), TODAY);
    assert_eq!(picks, Err(HoldError::Short { sku: "BEANS".into(), missing: 1 }));
}
