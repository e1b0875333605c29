"""Mutated rule files raise RulesError, or give rules that a roster can play by."""

import re

from fuzz.support import cases, invariants, mutations
from roster.support.games import GOLDEN

from tiptap_actors import Roster, Rules, RulesError, SnapshotError
from tiptap_actors.examples import RULE_FILES

PATHS = [*sorted(RULE_FILES.values()), *sorted(GOLDEN.glob("every*.toml")) * 3]
TEXTS = [re.sub(r"\s*#.*", "", path.read_text("utf-8")).strip() for path in PATHS]
LINES = [line for text in TEXTS for line in text.splitlines() if line]
WORD = re.compile(r'"[^"\n]*"|[\w-]+')
VALUE = re.compile(r'(?<== )("[^"\n]*"|[\w.]+|\{[^{}\n]*\}|\[[^\]]*\])')
WORDS = sorted({word for text in TEXTS for word in WORD.findall(text)})
EXTREMES = ["0", "1", "2", "255", "256", "65535"]
ODD_VALUES = [
    *("-1", "65536", "0x10", "1_0", "9" * 5000, "100.0", "-0.0", "0.333333", "1e400", "1e-400"),
    *("nan", "inf", "true", "false", "1979-05-27", "07:32:00", "[]", "[[]]", "[{}]", "{}"),
    *('""', '"1/0"', '"65535/1"', '"1/65535"', '"0,66"', '"66 %"', '"٣/٤"', '"²"', '"manual"'),
    *(r'"\u0000"', r'"\u001b[2J"', '"e\u0301nergie"', f'"{"x" * 65}"', "{ amount = 65535 }"),
    *('"forever"', '"blocked"', '"0s"', '"1ms"', '"1e9s"', '"٣s"', '"1/0s"', '"0/s"', '"65535/s"'),
    *("-65535", "[[1, 1]]", '["poison"]', '{ rate = "1/65535" }', '{ default = "blocked" }'),
]
LETTERS = "[]{}.,=#\"'\\\n\r\t \0\x1b\ufeff\u00a0\u2028\ud800é"


def mutated(lcg, text):
    def replace(pattern, options):
        found = lcg.pick([*pattern.finditer(text)] or [re.match("", text)])
        return text[: found.start()] + lcg.pick(options) + text[found.end() :]

    lines, at = text.split("\n"), lcg.below(len(text) + 1)
    match lcg.below(8):
        case 0 | 1:
            return replace(re.compile(r"\b\d+\b"), EXTREMES)
        case 2 | 3:
            return replace(VALUE, ODD_VALUES)
        case 4:
            return replace(WORD, lcg.pick([WORDS, ODD_VALUES]))
        case 5:
            return text[:at] + lcg.pick(LETTERS) * lcg.below(3) + text[at + lcg.below(3) :]
        case 6:
            del lines[lcg.below(len(lines))]
        case 7:
            lines.insert(lcg.below(len(lines) + 1), lcg.pick(LINES))
    return "\n".join(lines)


def with_spawns(tables):
    """A kind's tables lack the effects that it is immune to, which may be why `spawn` is absent."""
    resources = {name: {"spawn": rule["max"]} | rule for name, rule in tables["resources"].items()}
    return tables | {"resources": resources}


def outcome_of(lcg, read, source):
    try:
        rules = read(source)
    except RulesError as error:
        return cases.refusal(error)
    tables = rules.resolved(lcg.pick(rules.kinds))
    assert with_spawns(Rules.from_dict(tables).resolved()) == with_spawns(tables)
    roster = Roster(rules, 6)
    try:  # as after a balance patch
        roster.restore((GOLDEN / "roster_v1.bin").read_bytes(), migrate=True)
    except SnapshotError:
        assert roster.snapshot() == Roster(rules, 6).snapshot()
    invariants.play_on(lcg, roster)
    return "accepted"


def test_fuzz_rule_text():
    def case(lcg):
        text = lcg.pick(TEXTS)
        for _ in range(lcg.pick([1, 1, 2, 4])):
            text = mutated(lcg, text)
        return outcome_of(lcg, Rules.loads, text)

    outcomes = cases.run(400, case)
    values = ("whole number", "a ratio", "must be one of", "or a time")
    cases.assert_reached(outcomes, "not valid TOML", "effects.", *values)


def test_fuzz_rule_files(tmp_path):
    def case(lcg):
        path = tmp_path / "rules.toml"
        path.write_bytes(mutations.damaged(lcg, lcg.pick(PATHS).read_bytes()))
        return outcome_of(lcg, Rules.load, path)

    cases.assert_reached(cases.run(100, case), "not UTF-8", "not valid TOML")
