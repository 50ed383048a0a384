-- The first letter of each word, in capitals.
CREATE FUNCTION initials(name text) RETURNS text
RETURN upper(regexp_replace(name, '(\S)\S*\s*', '\1', 'g'));
