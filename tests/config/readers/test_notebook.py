import json

import pytest

from harness.config.readers.notebook import read_notebook
from harness.config.readers.reading import Report
from harness.model.errors import BadInput
from tests.support.issues import VOCABULARY, code

ERROR = {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["\x1b[31mKeyError\x1b[0m", ""]}


def cell(source, *outputs):
    return {"cell_type": "code", "source": source.splitlines(keepends=True), "outputs": list(outputs), "metadata": {}}


def notebook(*cells, language="python"):
    metadata = {"language_info": {"name": language, "version": "3.12.1"}}
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def read(text):
    return read_notebook(Report("bug", (text,)), VOCABULARY)


def test_the_cells_up_to_the_failure_are_one_script():
    prose = {"cell_type": "markdown", "source": "import this", "metadata": {}}
    value = {"output_type": "execute_result", "data": {"text/plain": ["2"]}, "metadata": {}, "execution_count": 1}
    cells = [prose, cell("!pip install pandas==2.1.0\n%matplotlib inline\nimport pandas, mine"), cell("%%bash\nrm x")]
    cells += [cell("%%writefile mine.py\nkey = 'a'"), cell("1 + 1", value), cell("%%time\n{}[mine.key]", ERROR)]
    reading = read(notebook(*cells, cell("never()")))
    assert code(reading) == "import pandas, mine\nprint(repr(1 + 1))\n{}[mine.key]"
    assert code(reading, "mine.py") == "key = 'a'" and reading.notes == ["Cell 3 is %%bash, and is left out."]
    claim = reading.claim
    assert (claim.package, claim.bad, claim.python, claim.error) == (
        "pandas",
        "2.1.0",
        "3.12",
        "KeyError\nKeyError: 'a'",
    )


def test_an_older_format_is_converted():
    cells = [{"cell_type": "code", "input": ["print(1)"], "outputs": [], "language": "python", "metadata": {}}]
    old = {"worksheets": [{"cells": cells}], "metadata": {}, "nbformat": 3, "nbformat_minor": 0}
    assert code(read(json.dumps(old))) == "print(1)"


@pytest.mark.parametrize(
    "text",
    ["", "[]", "{}", '{"nbformat": 4, "cells": 3}', '{"nbformat": 9}', "[" * 100_000, notebook(language="julia")],
    ids=range(7),
)
def test_what_is_no_notebook_of_python_is_refused(text):
    with pytest.raises(BadInput):
        read(text)
