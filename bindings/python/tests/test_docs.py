import re
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).parents[3]


@pytest.mark.parametrize(
    "page", ["docs/bindings.md", "docs/dataframes.md", "bindings/python/README.md"]
)
def test_the_examples_run(page, request):
    blocks = re.findall(r"```python\n(.*?)```", (REPOSITORY / page).read_text(), re.DOTALL)
    assert blocks
    names = {}
    for block in blocks:
        if "spark." in block:
            names["spark"] = request.getfixturevalue("spark")
        exec(compile(block, page, "exec"), names)  # noqa: S102 - the manual is the code under test
