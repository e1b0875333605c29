"""Rule files as people save them, and the limits on what a file may ask for."""

import tracemalloc
import unicodedata

import pytest
from roster.support.games import GOLDEN, HEALTH, rules_with

from tiptap_actors import WORLD, Roster, Rules, RulesError

TEXT = (GOLDEN / "every_key.toml").read_text("utf-8")
MOST_CHARACTERS = 8_388_608
SAVED = {
    "byte-order mark": "\ufeff" + TEXT,
    "CRLF": TEXT.replace("\n", "\r\n"),
    "Notepad": "\ufeff" + TEXT.replace("\n", "\r\n").rstrip(),
    "tabs": TEXT.replace(" = ", "\t=\t").replace("\n", " \n\t"),
    "spaced fraction": TEXT.replace('"2/3"', '" 2 / 3 "'),
    "spaced percentage": TEXT.replace('"150%"', '"150 %"'),
    "no-break percentage": TEXT.replace('"150%"', '"150\u202f%"'),
    "whole decimals": TEXT.replace("= 100", "= 100.0").replace("= 300", "= 3e2"),
    "decomposed accents": unicodedata.normalize("NFD", TEXT),
    "single quotes": TEXT.replace('"', "'"),
    "TOML 1.1": TEXT.replace("{ ", "{\n  ").replace(" }", ",\n}").replace("é", "\\xe9"),
}
COMBAT = (GOLDEN / "every_combat_key.toml").read_text("utf-8")


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_the_way_a_file_is_saved_does_not_change_its_rules(text, tmp_path):
    assert text != TEXT
    path = tmp_path / "règles du jeu.toml"
    path.write_bytes(text.encode())
    assert Rules.load(path) == Rules.loads(text) == Rules.loads(TEXT)


def test_effects_and_the_games_own_text_have_one_unicode_spelling():
    assert Rules.loads(unicodedata.normalize("NFD", COMBAT)) == Rules.loads(COMBAT)


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_refused_with_the_cure(encoding, tmp_path):
    path = tmp_path / "game.toml"
    path.write_bytes(TEXT.encode(encoding))
    with pytest.raises(RulesError, match="game.toml: the file is not UTF-8 text; save it as UTF-8"):
        Rules.load(path)


@pytest.mark.parametrize("name", ["здоровье", "体力", "صحة", "स्वास्थ्य", "hit points", "❤️", "é" * 64])
def test_names_may_be_in_any_script(name):
    text = f'life = "{name}"\n[resources."{name}"]\nmax = 9\n[kinds."{name}"]\n[damage."{name}"]'
    roster = Roster(Rules.loads(text), 1)
    actor = roster.spawn(kind=name)
    roster.hit(WORLD, actor, 2, name)
    roster.restore(roster.snapshot())
    assert roster.level(actor, unicodedata.normalize("NFD", name)) == 7
    assert roster.kind(actor) == name


@pytest.mark.parametrize(
    ("section", "body", "room", "limit"),
    [("resources", "max = 1", 15, 16), ("kinds", "", 4095, 4095), ("damage", "", 255, 255)],
)
def test_the_number_of_names_is_limited(section, body, room, limit):
    def having(count):
        return rules_with("".join(f"[{section}.n{n}]\n{body}\n" for n in range(count)))

    assert len(getattr(having(room), section.replace("damage", "damage_types"))) == room + 1
    with pytest.raises(RulesError, match=f"{section} has {limit + 1} names; the limit is {limit}"):
        having(room + 1)


def test_the_number_of_effects_is_limited():
    def having(count):
        return rules_with("".join(f"[effects.n{n}]\nticks = 1\n" for n in range(count)))

    assert len(having(1024).effects) == 1024
    with pytest.raises(RulesError, match="effects has 1025 names; the limit is 1024"):
        having(1025)


def test_the_length_of_a_file_is_limited(tmp_path):
    path = tmp_path / "game.toml"
    path.write_text(HEALTH.ljust(MOST_CHARACTERS, "#"))
    assert Rules.load(path) == rules_with()
    with path.open("ab") as file:
        file.truncate(50 << 20)
    tracemalloc.start()
    try:
        with pytest.raises(RulesError, match=f"limit of {MOST_CHARACTERS} characters"):
            Rules.load(path)
        assert tracemalloc.get_traced_memory()[1] < 4 * MOST_CHARACTERS
    finally:
        tracemalloc.stop()


HOSTILE = {
    "dotted key": ("a." * 100_000 + "a = 1", "line 3 has a key of more than 16 parts"),
    "quoted dotted key": ("[" + '"a" . ' * 50_000 + "a]", "more than 16 parts"),
    "arrays": ("spawn = " + "[" * 100_000, "nested too deeply|not valid TOML"),
    "tables": ("spawn = " + "{a=" * 100_000, "nested too deeply|not valid TOML"),
    "digits": ("spawn = " + "9" * 100_000, "too many digits"),
    "hexadecimal": ("spawn = 0x" + "f" * 100_000, "spawn is a 400000-bit number"),
    "exponent": ("spawn = 1e999999999", "0 to 65535"),
    "tiny exponent": ("[damage.default]\nself.scale = 1e-999999999", "a ratio"),
    "vast exponent": ("spawn = 1e" + "9" * 30, "too many digits"),
    "long ratio": ('[damage.default]\nself.scale = "1/' + "9" * 100_000 + '"', "a ratio"),
    "long time": ('[respawn]\nticks = "' + " " * 100_000 + 's"', "a whole number"),
    "long rate": ('regen.rate = "' + "/ " * 50_000 + '"', "points a tick"),
    "long name": ("[kinds." + "a" * 65 + "]", "1 to 64 characters"),
    "long key": ("a" * 100_000 + " = 1", "the key is unknown"),
    "terminal codes": ('"\\u001b[2J" = "\\u001b[2J"', "the key is unknown"),
    "raw terminal codes": ("\x1b[2J", "not valid TOML"),
}


@pytest.mark.parametrize(("text", "message"), HOSTILE.values(), ids=HOSTILE)
def test_a_hostile_file_gets_a_short_printable_refusal(text, message):
    with pytest.raises(RulesError, match=message) as caught:
        rules_with(text)
    assert len(str(caught.value)) < 400
    assert str(caught.value).isprintable()


DOTTED_WORDS = ".".join("abcdefghijklmnopqrstuvwxyz")
NO_KEYS = {
    "comment": f"note = 1 # don't read {DOTTED_WORDS}",
    "string": f'note = "\\" {DOTTED_WORDS}"',
    "literal string": f"note = '{DOTTED_WORDS} \\'",
    "long string": f'note = """\n"" \\""" \\\n{DOTTED_WORDS} = 1\n""""',
    "long literal string": f"note = '''\n''{DOTTED_WORDS} = 1\n''''",
}


@pytest.mark.parametrize("line", NO_KEYS.values(), ids=NO_KEYS)
def test_dots_in_a_comment_or_a_string_make_no_key(line):
    assert "note" in rules_with(f"[game]\n{line}").game

    text = f"[game]\n{line}\n{DOTTED_WORDS} = 1"
    line_number = 3 + text.count("\n")  # `rules_with` puts two lines first
    with pytest.raises(RulesError, match=f"line {line_number} has a key of more than 16 parts"):
        rules_with(text)


@pytest.mark.parametrize("string", ['"#"', "'\"'", '""', '"""a""""', "'''a''''", '"\\\\"'])
def test_a_string_hides_no_deep_key_later_in_its_line(string):
    with pytest.raises(RulesError, match="more than 16 parts"):
        rules_with(f"[game]\nnote = {{ first = {string}, {DOTTED_WORDS} = 1 }}")
