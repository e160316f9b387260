"""The default search: it proposes a phonology together with the lexicon that it allows."""
