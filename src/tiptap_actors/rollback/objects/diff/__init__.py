"""Name the places at which two snapshots' objects disagree, with none of the game's code.

Entry numbers mean nothing across two snapshots, since one extra bullet shifts all that follow. So a
comparison walks the two graphs together from their roots, and *pairs* each object on the left with
the object that it finds in the same place on the right. It then compares the two, and reports each
token that differs with its path, such as `aliens[31].rect.x`. It counts just what a checksum does.

Within a list, "the same place" needs care: if the right side lacks the first alien, that should be
one difference and not a hundred. So each entry has a *summary*, a hash of what it holds, and the
members of two lists are lined up by their summaries before they are paired.

The result is a list of `Difference` records, which hold plain values whole. They are shortened and
worded only when printed, by `Difference.__str__` in `rollback.parts.differences`. A comparison
stops at that module's `MAX_DIFFERENCES`. Lists of any length are lined up.

A `Difference` does not say what sort of part it is from. To change how only the objects' numbers
print, have `Comparison._report_tokens` give a stand-in with its own `repr`, as it does for NaNs.

If one side lacks a value, `Side.value_to_report` gives None for that side. `Difference.__str__`
prints None as "absent", and the command line words it separately, in `cli.commands.diff`. An object
on the other side is worded by `format.graph.Graph.describe`, as in `<Mob>`.

The modules, in reading order:

    comparison  The walk, which pairs objects and reports differences.
    sides       One of the two graphs, with its summaries and the pairs made so far.
    alignment   Lines up two sequences.
"""
