-- The first letter of each word, in capitals.
CREATE FUNCTION initials(name text) RETURNS text
RETURN name;
