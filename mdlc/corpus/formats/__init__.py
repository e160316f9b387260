"""One reader for each corpus format. `loading.READERS` lists them in order of precedence."""
