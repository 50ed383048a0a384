"""One file for each language, which defines LANGUAGE. Every file here is found without being listed."""
