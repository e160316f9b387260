import json
from math import inf

from mdlc.evaluate.parse import Columns
from mdlc.model.corpus import Corpus
from mdlc.model.form import BOUNDARY
from mdlc.render.report_rows import serialize_rows


def test_rows_are_split_at_boundaries_whatever_characters_the_segments_have():
    morphemes = ["r\\", "\\u0001", '"</script>']
    text, states = BOUNDARY.join(morphemes), BOUNDARY.join("abc")
    columns = Columns(["x", "y"], [1.234, inf], [text, ""], [text, "y"], [states, ""], [None] * 2)
    serialized = serialize_rows(Corpus(("x", "y"), (3, 1)), columns, [[], [0]])
    assert "<" not in serialized
    assert json.loads(serialized) == [
        ["x", 3, 1.23, morphemes, morphemes, ["a", "b", "c"], [2]],
        ["y", 1, None, [], [], [], []],
    ]
