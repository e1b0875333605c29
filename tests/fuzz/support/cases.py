"""Runs a fuzzer's cases. TIPTAP_ACTORS_FUZZ multiplies their number."""

import os
import warnings
from collections import Counter

from roster.support.lcg import Lcg
from xxhash import xxh3_64_intdigest

from tiptap_actors.rollback import RestoreWarning

SCALE = int(os.environ.get("TIPTAP_ACTORS_FUZZ", 1))


def run(count, case):
    """Counts the outcomes that `case(lcg)` returns. Each case has a seed of its own."""
    outcomes = Counter()
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.simplefilter("ignore", RestoreWarning)  # which is a restore's proper answer
        for number in range(count * SCALE):
            seed = xxh3_64_intdigest(str(number).encode())
            try:
                outcomes[case(Lcg(seed))] += 1
            except Exception as error:
                error.add_note(f"in case {number}, which starts from Lcg({seed})")
                raise
    accepted = outcomes["accepted"]
    print(f"{outcomes.total()} cases: {accepted} accepted, {outcomes.total() - accepted} not")
    return outcomes


def refusal(error):
    """The error as an outcome. Whatever the input was, its message is fit for a terminal."""
    message = str(error)
    assert message.isprintable() and 0 < len(message) < 1000, ascii(message)
    return message


def assert_reached(outcomes, *phrases):
    """A fuzzer whose cases all end at the first check proves nothing."""
    missed = [phrase for phrase in phrases if not any(phrase in each for each in outcomes)]
    assert not missed, f"no case ended in {missed}"
    assert 0.03 < outcomes["accepted"] / outcomes.total() < 0.97
