CREATE TABLE consents (
    contact_id INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    topic TEXT NOT NULL,
    granted INTEGER NOT NULL,
    decided_on TEXT NOT NULL,
    PRIMARY KEY (contact_id, topic)
);

CREATE TABLE unsubscribe_links (
    token TEXT PRIMARY KEY,
    recipient INTEGER NOT NULL REFERENCES contacts ON DELETE CASCADE,
    topic TEXT NOT NULL
);
