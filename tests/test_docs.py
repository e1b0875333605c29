"""Runs the examples in README.md, docs/ and the docstrings that the manual points to.

A page's blocks run in order, in one namespace and an empty folder. A `python` block with `>>>` is
a doctest. A `toml` block must load as rules; if its first line is `# NAME.toml`, it is saved under
that name for the blocks after it.
"""

import doctest
import inspect
import re
import sys
import textwrap
import types
from pathlib import Path

import pytest
from net.support import games
from net.support.mailbox import on_loopback
from net.support.party import run_until

from tiptap_actors import Rules, RulesError
from tiptap_actors.net import Guest, Host, SimulatedNetwork
from tiptap_actors.rollback import Part, State, sync_test
from tiptap_actors.rollback.objects import format as objects_format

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
        return module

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


@pytest.mark.parametrize("owner", [Part, objects_format], ids=lambda owner: owner.__name__)
def test_examples_in_docstrings_show_their_real_output(owner):
    assert ">>>" in owner.__doc__
    run_doctest(inspect.getdoc(owner), Path(inspect.getfile(owner)), 0, {"__name__": __name__})


def test_the_online_guides_game_is_in_sync_and_its_loop_plays(run_page, monkeypatch, capsys):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    guide, network = run_page(ROOT / "docs/online.md"), SimulatedNetwork(seed=1)
    guide.test()
    host = Host(guide.start, network.link("host"), setup=b"7", clock=network.clock)
    guest = Guest(guide.start, network.link("guest"), "host", clock=network.clock)

    def run_the_host(rate):
        host.frame(guide.CONTROLS.pack(run=1, grab=True))
        network.advance(1 / rate)
        if host.timeline.confirmed_tick >= 60:
            host.close()
        assert network.clock() < 5

    monkeypatch.setattr(
        guide.pygame.time, "Clock", lambda: types.SimpleNamespace(tick=run_the_host)
    )
    try:
        guide.play(guest)
    finally:
        guide.pygame.quit()
    assert guest.game.scores == host.game.scores != [0, 0]
    assert re.search(r"^in sync.*\('coin', 0\).*the host left", capsys.readouterr().out, re.DOTALL)


def test_the_online_guides_advice_for_larger_games_holds(run_page):
    guide = run_page(ROOT / "docs/online.md")
    right = guide.CONTROLS.pack(run=1, grab=True)
    for start in guide.start_with_random, guide.start_with_levels:
        state, step, game = start(b"7")
        sync_test(state, step, [(right, 0)] * 50, depth=2)
        assert game.scores[0]

    sparks = []
    guide.update_sparks(sparks, types.SimpleNamespace(new=[(1, ("coin", 0))]), game)
    assert sparks == [{"centre": game.players[0].center, "age": 1}]

    game, pause = guide.PausingGame(7), guide.PAUSING_CONTROLS.pack(pause=True)
    presses = [0, 0, pause, pause, 0, 0, pause, 0]
    sync_test(State(game=game), game.step, [(0, value) for value in presses])
    assert game.tick == 4


@pytest.mark.parametrize("page", ["online.md", "internet.md"])
def test_the_manuals_invitation_starts_a_match(page, run_page, monkeypatch, capsys):
    pytest.importorskip("wormhole_mailbox_server")
    manual = run_page(ROOT / "docs" / page)
    with on_loopback(monkeypatch) as servers:
        if page == "online.md":
            host = manual.invite(servers.mailbox)
            guest = manual.accept(servers.mailbox, capsys.readouterr().out.split()[-1])
        else:
            manual.SERVERS = servers
            host = manual.invite(games.start)
            guest = manual.join(games.start, capsys.readouterr().out.split()[-1])
        with host.link, guest.link:
            run_until(lambda: guest.status != "waiting", host, guest)
    assert guest.status == "playing"


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_to_files_and_headings_that_exist():
    broken = []
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\]\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert linked == {page.name for page in PAGES[1:]}


@pytest.mark.parametrize("page", ["architecture.md", "changing.md", "testing.md"])
def test_the_files_and_functions_that_the_internals_pages_name_exist(page):
    package = ROOT / "src/tiptap_actors"
    quoted = re.findall(r"`([^`\n]+)`", prose(ROOT / "docs" / page))

    paths = [text for text in quoted if re.fullmatch(r"[\w/]+(/|\.py|\.pxd|\.md)", text)]
    paths = [path for path in paths if path != "__init__.py" and not path.startswith("build/")]
    assert paths
    assert [
        path for path in paths if not any((top / path).exists() for top in (ROOT, package))
    ] == []

    sources = [*package.rglob("*.p[yx]*"), *ROOT.glob("*.py"), *ROOT.glob("build_backend/*.py")]
    sources += ROOT.glob("tests/**/*.py")
    sources = [source for source in sources if source.suffix != ".pyc"] + [ROOT / "Makefile"]
    words = {word for source in sources for word in re.findall(r"\w+", source.read_text("utf-8"))}
    names = [text for text in quoted if re.fullmatch(r"[A-Za-z_]+_[a-z_]+|[A-Z]\w+", text)]
    assert set(names) - words == set()
