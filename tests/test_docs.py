"""Runs the examples in README.md and docs/.

A page's blocks run in order, in one namespace and an empty folder. A `python` block with `>>>` is
a doctest. A `toml` block must load as rules; if its first line is `# NAME.toml`, it is saved under
that name for the blocks after it.
"""

import doctest
import re
import sys
import textwrap
import types
from pathlib import Path

import pytest

from tiptap_actors import Rules, RulesError

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^( *)```(python|toml)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
PAGES_WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]


def run_doctest(code, page, line, namespace):
    test = doctest.DocTestParser().get_doctest(code, {}, page.name, str(page), line)
    test.globs = namespace
    runner = doctest.DocTestRunner(
        verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    )
    report = []
    failed, _ = runner.run(test, out=report.append, clear_globs=False)
    assert not failed, "".join(report)


@pytest.fixture
def run_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = types.ModuleType("manual_page")  # pickle and dataclasses look a class's module up
    monkeypatch.setitem(sys.modules, module.__name__, module)

    def run(page):
        text = page.read_text("utf-8")
        for block in BLOCK.finditer(text):
            code, line = textwrap.dedent(block[3]), text.count("\n", 0, block.start(3))
            if block[2] == "toml":
                Rules.loads("\n" * line + code)
                if name := re.match(r"# ([\w-]+\.toml)\n", code):
                    Path(name[1]).write_text(code, "utf-8")
            elif re.search(r"^>>>", code, re.MULTILINE):
                run_doctest(code, page, line, vars(module))
            else:
                exec(compile("\n" * line + code, str(page), "exec"), vars(module))

    return run


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run_and_show_their_real_output(page, run_page):
    run_page(page)


@pytest.mark.parametrize(
    ("block", "error"),
    [
        ("python\n>>> x + 1\n3", AssertionError),
        ("python\nx / 0", ZeroDivisionError),
        ("toml\n[resources.health]\nmxa = 1", RulesError),
    ],
)
def test_a_wrong_example_is_caught(block, error, run_page, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"```python\n>>> x = 1\n```\n\n```{block}\n```\n")
    with pytest.raises(error):
        run_page(page)


def test_links_lead_to_files_that_exist():
    broken = [
        f"{page.name}: {target}"
        for page in PAGES
        for target in re.findall(r"\]\(([^):#]+)[)#]", BLOCK.sub("", page.read_text("utf-8")))
        if not (page.parent / target).exists()
    ]
    assert broken == []
