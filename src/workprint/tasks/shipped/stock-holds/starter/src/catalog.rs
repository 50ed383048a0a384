use std::collections::HashMap;

/// What we sell. A kit's parts are always single items.
#[derive(Default)]
pub struct Catalog {
    parts: HashMap<String, Vec<(String, u32)>>,
}

impl Catalog {
    pub fn add_item(&mut self, sku: &str) {
        self.add_kit(sku, &[(sku, 1)]);
    }

    pub fn add_kit(&mut self, sku: &str, parts: &[(&str, u32)]) {
        let parts = parts.iter().map(|&(part, count)| (part.to_owned(), count));
        self.parts.insert(sku.to_owned(), parts.collect());
    }

    pub fn contains(&self, sku: &str) -> bool {
        self.parts.contains_key(sku)
    }

    /// What comes off the shelves for one of `sku`. A single item is its own only part.
    pub fn parts(&self, sku: &str) -> Option<&[(String, u32)]> {
        self.parts.get(sku).map(Vec::as_slice)
    }
}
