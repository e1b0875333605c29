"""The suite's own generator must give the same choices on a 32-bit platform."""

import sys

from roster.support.lcg import Lcg


def test_it_picks_from_a_range_too_long_for_len():
    assert Lcg(1).pick(range(5, 5 + 2 * sys.maxsize)) == 5 + Lcg(1).below(2**31)
