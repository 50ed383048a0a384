#[test]
fn three_words() {
    assert_eq!(practice::initials("Ada King Lovelace"), "AKL");
}
