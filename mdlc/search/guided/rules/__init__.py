"""The rule search: ordered rules and underlying forms for words of known morphemes."""
