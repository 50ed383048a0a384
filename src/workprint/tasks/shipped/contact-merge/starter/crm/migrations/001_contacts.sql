CREATE TABLE contacts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    email TEXT NOT NULL,
    phone TEXT,
    company TEXT
);

CREATE TABLE deals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contact_id INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    title TEXT NOT NULL,
    cents INTEGER NOT NULL
);

CREATE TABLE tags (
    contact_id INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    tag TEXT NOT NULL,
    PRIMARY KEY (contact_id, tag)
);

CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    about_kind TEXT NOT NULL CHECK (about_kind IN ('contact', 'deal')),
    about_id INTEGER NOT NULL,
    body TEXT NOT NULL
);
