/// The first letter of each word, in capitals.
pub fn initials(name: &str) -> String {
    let letters = name.split_whitespace().filter_map(|word| word.chars().next());
    letters.collect::<String>().to_uppercase()
}
