"""The syntax of .mdl files, for the parser and for editors."""
