#[test]
fn small_letters() {
    assert_eq!(practice::initials("ada lovelace"), "AL");
}
