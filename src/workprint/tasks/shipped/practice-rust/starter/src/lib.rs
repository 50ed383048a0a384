/// The first letter of each word, in capitals.
pub fn initials(name: &str) -> String {
    name.to_owned()
}
