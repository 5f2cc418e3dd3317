import subprocess
import sys

import pytest

AFTER_THE_COMMAND = """
import sys
from contam.cli import main
try:
    main()
except SystemExit as exit:
    print(exit.code, "pandas" in sys.modules)
import pandas, pyarrow
print(pyarrow.Table.from_pandas(pandas.DataFrame({"a": [1, None]})).to_pandas()["a"].count())
"""


@pytest.mark.parametrize("command", ["report", "labels"])
def test_pandas_is_not_imported_but_a_library_that_needs_it_still_can(quiz, command):
    arguments = ["run"] if command == "report" else [quiz / "corpus", "--task", "ner", "--workers", "1", "--out", "new"]

    printed = subprocess.check_output([sys.executable, "-c", AFTER_THE_COMMAND, command, *arguments], text=True)

    assert printed.splitlines()[-2:] == ["0 False", "1"]
