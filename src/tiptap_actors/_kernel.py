"""Every game rule, written once, and every loop that applies one to many rows.

They share a module because the C compiler inlines a rule into a loop only within one. Compiled,
this file has no bounds checks, so callers check each argument first. Loops over a caller's array
also mask what they read: another thread can change the array after it was checked.

A row is free, alive (life above 0) or down. It consists of:

    tag     bit 31 spawned, bits 8 to 30 generation, bits 0 to 7 team
    kind
    cells   one u16 per column: the levels (life first), the timer, regen delays, own maximums

The timer is protection for the living and the countdown for those down; nobody has both. A free
row is zero but for its generation, so passes over rows can treat it as down with no countdown.
An id is `generation << 24 | row`. Rows are counted in groups of 64 and pages of 4096.

Masks are literals because Cython cannot fold a named constant that Python also sees. Conditions
that vary from row to row are multiplied in, not branched on: a wrong guess costs more than a hit.
"""

from array import array
from typing import Any, Protocol


class Cells(Protocol):
    """A flat, typed buffer: a memoryview, an array.array or a NumPy array."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> int: ...
    def __setitem__(self, index: int, value: Any, /) -> None: ...


# Arithmetic that saturates


def taken(level: int, amount: int) -> int:
    """What a drain gets. Never more than is there, so no level wraps below zero."""
    return min(level, amount)


def added(level: int, amount: int, ceiling: int) -> int:
    """What a refill gives. A level already past the ceiling is left there."""
    return taken(ceiling - taken(ceiling, level), amount)


def affordable(level: int, amount: int) -> bool:
    return amount <= level


def emptied(level: int, loss: int) -> bool:
    """Whether this loss is the one that kills. An empty level cannot be emptied again."""
    return (loss == level) & (loss != 0)


def friendly(a: int, b: int) -> bool:
    return (a == b) & (a != 0)


def begun(remaining: int, ticks: int) -> int:
    """A countdown after a request to begin. One that is running is never restarted."""
    return remaining if remaining != 0 else max(ticks, 1)


def counted_down(remaining: int) -> int:
    return remaining - taken(remaining, 1)


def ends_now(remaining: int) -> bool:
    return remaining == 1


def _scaled(amount: int, multiplier: int, bias: int) -> int:
    """An exact ratio of an amount; see `rules.tables.fixed_point`."""
    return (amount * multiplier + bias) >> 32


def _due(amount: int, every_ticks: int, elapsed: int) -> int:
    return amount if amount != 0 and elapsed % every_ticks == 0 else 0


def _drifted(level: int, maximum: int, gain: int, loss: int) -> int:
    """A level moved towards its maximum by regen from below or decay from above."""
    return level + added(level, gain, maximum) - added(maximum, loss, level)


def _own_or(own_maximum: int, kinds_maximum: int) -> int:
    return own_maximum if own_maximum != 0 else kinds_maximum


# Ids, and the arguments of batches


def _holds(tag: int, actor: int) -> bool:
    """Whether a row with this tag is the actor's, and not free or a later tenant's."""
    return tag >> 8 == (actor >> 24) | 0x800000


def id_fault(number: int, capacity: int) -> int:
    """Negative unless the number is 0 or could be an id at this capacity."""
    too_large = -(number >> 47)
    past_last_row = capacity - 1 - (number & 0xFFFFFF)
    no_generation = (number - 0x1000000) & -number
    return number | too_large | past_last_row | no_generation


class Column:
    """One argument of a batch: an array, or one number for every position (length -1)."""

    __slots__ = ("length", "scalar", "values")
    length: int
    scalar: int
    values: Cells

    def at(self, position: int) -> int:
        return self.scalar if self.length < 0 else int(self.values[position])

    def all_within(self, low: int, high: int) -> bool:
        faults = 0
        for position in range(self.length):
            faults |= (self.at(position) - low) | (high - self.at(position))
        return faults >= 0

    def all_ids(self, capacity: int) -> bool:
        faults = 0
        for position in range(self.length):
            faults |= id_fault(self.at(position), capacity)
        return faults >= 0


# The outcome of a hit is one integer: 16 bits each of dealt, absorbed and overkill, then killed


def amount_in(outcome: int, shift: int) -> int:
    return (outcome >> shift) & 0xFFFF


def killed_in(outcome: int) -> bool:
    return outcome >> 48 != 0


def unpack_amounts(outcomes: Cells, shift: int, out: Cells) -> None:
    for i in range(len(out)):
        out[i] = amount_in(outcomes[i], shift)


def unpack_killed(outcomes: Cells, kills: int, out: Cells) -> None:
    """`out` starts as zeros."""
    for at in range(len(out), len(out) + kills):
        out[outcomes[at] >> 24] = True


class Tables:
    """Rules as flat arrays. `rules.tables.flatten` makes them and describes each."""

    def __init__(self, counts: dict[str, int], arrays: "dict[str, array[int]]") -> None:
        self.resources = counts["resources"]
        self.kinds = counts["kinds"]
        self.damage_types = counts["damage_types"]
        self.delays = counts["delays"]
        self.columns = counts["columns"]
        self.keep = arrays["keep"]
        self.delay_column = arrays["delay_column"]
        self.maximum_column = arrays["maximum_column"]
        self.drifts_by_kind = arrays["drifts_by_kind"]
        self.respawn_ticks = arrays["respawn_ticks"]
        self.protection_ticks = arrays["protection_ticks"]
        self.maximum = arrays["maximum"]
        self.spawn = arrays["spawn"]
        self.use_delay = arrays["use_delay"]
        self.regen = arrays["regen"]
        self.regen_every = arrays["regen_every"]
        self.decay = arrays["decay"]
        self.decay_every = arrays["decay_every"]
        self.plan_start = arrays["plan_start"]
        self.plans = arrays["plans"]


class Rows:
    """A roster's state, as views of one block of memory, and everything that changes it."""

    def __init__(self, tables: Tables, views: dict[str, memoryview]) -> None:
        self.tables = tables
        self.clock = views["clock"]  # ticks elapsed, then the row after the last one issued
        self.tags = views["tags"]
        self.cells = views["cells"]
        self.kinds = views["kinds"]
        self.group_counts = views["group_counts"]
        self.page_counts = views["page_counts"]
        self.total = views["total"]
        self.edits = 0  # rises whenever anything but the tick and the cells may have changed
        self.capacity = len(self.tags)
        self.timers = self.tables.resources * self.capacity  # where the timer column starts
        self.flag_words = memoryview(bytearray(min(self.capacity + 7, 4096) // 8 * 8)).cast("q")
        self.flags = memoryview(self.flag_words).cast("B")

    def elapsed(self) -> int:
        return self.clock[0]

    def count(self) -> int:
        return self.total[0]

    # Identity

    def find(self, actor: int) -> int:
        """The actor's row, or -1 if the id is stale."""
        row = actor & 0xFFFFFF
        return row if row < self.capacity and _holds(self.tags[row], actor) else -1

    def _row_in(self, actor: int) -> int:
        """The row that an id names, stale or not."""
        return min(actor & 0xFFFFFF, self.capacity - 1)

    def id_at(self, row: int) -> int:
        tag = self.tags[row]
        return (((tag >> 8) & 0x7FFFFF) << 24 | row) * (tag >> 31)

    def spawn(self, team: int, kind: int) -> int:
        """The new actor's id, or 0 if no row is free."""
        row = self._next_free_row()
        if row < 0:
            return 0
        return self._occupy(row, team, kind)

    def _occupy(self, row: int, team: int, kind: int) -> int:
        generation = (self.tags[row] >> 8) % 0x7FFFFF + 1  # wraps to 1: 0 would make a bare row
        self.tags[row] = (0x800000 | generation) << 8 | team
        self.kinds[row] = kind
        self.clock[1] = row + 1
        self._count(row, 1)
        self._stand_up(row, False)
        return self.id_at(row)

    def despawn(self, actor: int) -> bool:
        row = self.find(actor)
        if row < 0:
            return False
        self.tags[row] &= 0x7FFFFF00
        self.kinds[row] = 0
        for column in range(self.tables.columns):
            self.cells[column * self.capacity + row] = 0
        self._count(row, -1)
        return True

    def _next_free_row(self) -> int:
        row = self._free_row_from(self.clock[1])
        return row if row >= 0 else self._free_row_from(0)

    def _free_row_from(self, row: int) -> int:
        while row < self.capacity:
            if self.page_counts[row >> 12] == 4096:
                row = (row | 4095) + 1
            elif self.group_counts[row >> 6] == 64:
                row = (row | 63) + 1
            elif self.tags[row] >> 31:
                row += 1
            else:
                return row
        return -1

    def _count(self, row: int, change: int) -> None:
        self.edits += 1
        self.total[0] += change
        self.page_counts[row >> 12] += change
        self.group_counts[row >> 6] += change

    def team(self, actor: int) -> int:
        row = self.find(actor)
        return self.tags[row] & 0xFF if row >= 0 else 0

    def set_team(self, actor: int, team: int) -> bool:
        row = self.find(actor)
        if row >= 0:
            self.tags[row] = self.tags[row] >> 8 << 8 | team
            self.edits += 1
        return row >= 0

    def kind_at(self, row: int) -> int:
        return self.kinds[row] if self.tables.kinds > 1 else 0  # one cache miss fewer

    def set_kind(self, actor: int, kind: int) -> bool:
        row = self.find(actor)
        if row >= 0:
            self.kinds[row] = kind
            self.edits += 1
        return row >= 0

    # Life and death

    def _living_row(self, actor: int) -> int:
        row = self.find(actor)
        return row if row >= 0 and self.cells[row] != 0 else -1

    def _down_row(self, actor: int) -> int:
        row = self.find(actor)
        return row if row >= 0 and self.cells[row] == 0 else -1

    def is_alive(self, actor: int) -> bool:
        row = self.find(actor)
        return self.cells[row] != 0 if row >= 0 else False

    def _fall(self, row: int) -> None:
        """Follows whatever empties life: the countdown replaces protection."""
        self.cells[self.timers + row] = self.tables.respawn_ticks[self.kind_at(row)]

    def _stand_up(self, row: int, returning: bool) -> None:
        kind = self.kind_at(row)
        for resource in range(self.tables.resources):
            if not (returning and self.tables.keep[resource]):
                level = self.tables.spawn[resource * self.tables.kinds + kind]
                if level < 0:
                    level = self._maximum_at(row, resource)
                self.cells[resource * self.capacity + row] = level
        self.cells[self.timers + row] = self.tables.protection_ticks[kind]
        for delay in range(self.tables.delays):
            self.cells[self.timers + (1 + delay) * self.capacity + row] = 0

    def kill(self, actor: int) -> bool:
        return self.set_level(actor, 0, 0)

    def revive(self, actor: int) -> bool:
        row = self._down_row(actor)
        if row >= 0:
            self._stand_up(row, True)
        return row >= 0

    def begin_respawn(self, actor: int, ticks: int) -> bool:
        row = self._down_row(actor)
        return row >= 0 and self._set_timer(row, begun(self.cells[self.timers + row], ticks))

    def protect(self, actor: int, ticks: int) -> bool:
        row = self._living_row(actor)
        return row >= 0 and self._set_timer(row, max(self.cells[self.timers + row], ticks))

    def unprotect(self, actor: int) -> bool:
        row = self._living_row(actor)
        return row >= 0 and self._set_timer(row, 0)

    def _set_timer(self, row: int, ticks: int) -> bool:
        changed = self.cells[self.timers + row] != ticks
        self.cells[self.timers + row] = ticks
        return changed

    def countdown(self, actor: int) -> int:
        row = self._down_row(actor)
        return self.cells[self.timers + row] if row >= 0 else 0

    def protection(self, actor: int) -> int:
        row = self._living_row(actor)
        return self.cells[self.timers + row] if row >= 0 else 0

    # Levels

    def level(self, actor: int, resource: int) -> int:
        row = self.find(actor)
        return self._level_at(row, resource) if row >= 0 else 0

    def _level_at(self, row: int, resource: int) -> int:
        return self.cells[resource * self.capacity + row]

    def maximum(self, actor: int, resource: int) -> int:
        row = self.find(actor)
        return self._maximum_at(row, resource) if row >= 0 else 0

    def _maximum_at(self, row: int, resource: int) -> int:
        column = self.tables.maximum_column[resource]
        own = self.cells[column * self.capacity + row] if column != 0 else 0
        return _own_or(own, self.tables.maximum[resource * self.tables.kinds + self.kind_at(row)])

    def has_own_maximums(self, resource: int) -> bool:
        return self.tables.maximum_column[resource] != 0

    def set_maximum(self, actor: int, resource: int, maximum: int) -> bool:
        row = self.find(actor)
        if row >= 0:
            self.cells[self.tables.maximum_column[resource] * self.capacity + row] = maximum
        return row >= 0

    def _changeable(self, row: int, resource: int) -> bool:
        """Levels freeze while down, or an area heal would stand the fallen up."""
        return (self.cells[row] | self.tables.keep[resource]) != 0

    def set_level(self, actor: int, resource: int, level: int) -> bool:
        row = self.find(actor)
        if row < 0 or not self._changeable(row, resource):
            return False
        self.cells[resource * self.capacity + row] = level
        if resource == 0 and level == 0:
            self._fall(row)
        return True

    def drain(self, actor: int, resource: int, amount: int) -> int:
        row = self.find(actor)
        return self._use(row, resource, amount * self._changeable(row, resource)) if row >= 0 else 0

    def spend(self, actor: int, resource: int, amount: int) -> bool:
        row = self.find(actor)
        if row < 0:
            return False
        paid = affordable(self._level_at(row, resource), amount) & self._changeable(row, resource)
        self._use(row, resource, amount * paid)
        return paid

    def _use(self, row: int, resource: int, amount: int) -> int:
        level = self._level_at(row, resource)
        loss = taken(level, amount)
        self.cells[resource * self.capacity + row] = level - loss
        if resource == 0 and emptied(level, loss):
            self._fall(row)
        delay = self.tables.use_delay[resource * self.tables.kinds + self.kind_at(row)]
        if delay >= 0 and loss != 0:
            self.cells[self.tables.delay_column[resource] * self.capacity + row] = delay
        return loss

    def refill(self, actor: int, resource: int, amount: int, ceiling: int) -> int:
        """A negative ceiling means the actor's maximum."""
        row = self.find(actor)
        if row < 0:
            return 0
        if ceiling < 0:
            ceiling = self._maximum_at(row, resource)
        cell = resource * self.capacity + row
        gain = added(self.cells[cell], amount, ceiling & 0xFFFF) * self._changeable(row, resource)
        self.cells[cell] += gain
        return gain

    # Hits

    def hit(self, source: int, target: int, amount: int, damage_type: int, team: int) -> int:
        """The outcome. A negative team means the source's own."""
        row = self._row_in(target)
        if not self._unguarded(row):
            return 0
        plan = self._aim(source, target, self.tags[row], damage_type, self._side(source, team))
        if plan == 0:
            return 0
        outcome = self._land(row, plan, amount)
        if killed_in(outcome):
            self._fall(row)
        return outcome

    def _unguarded(self, row: int) -> bool:
        """Whether no timer is running: neither protection nor a countdown."""
        return self.cells[self.timers + row] == 0

    def _side(self, source: int, team: int) -> int:
        return team & 0xFF if team >= 0 else self.team(source)

    def _aim(self, source: int, target: int, tag: int, damage_type: int, team: int) -> int:
        """Where the hit's plan starts in `Tables.plans`, or 0 if blocked. `tag` is the target's."""
        if not _holds(tag, target):
            return 0
        # Self comes before ally, or joining a team would make a player immune to their own rockets.
        relation = 2 if source == target else friendly(team, tag & 0xFF)
        rules = damage_type * self.tables.kinds + self.kind_at(self._row_in(target))
        return self.tables.plan_start[rules * 3 + relation]

    def _land(self, row: int, plan: int, amount: int) -> int:
        life = self.cells[row]
        if life == 0 or amount == 0:  # a life pays one kill
            return 0
        damage = _scaled(amount, self.tables.plans[plan], self.tables.plans[plan + 1])
        least, flat = self.tables.plans[plan + 2], self.tables.plans[plan + 3]
        layers_end, delays_end = self.tables.plans[plan + 4], self.tables.plans[plan + 5]
        damage = min(max(damage, least), 0xFFFF)
        absorbed = 0
        plan += 6
        while plan < layers_end:
            cell = self.tables.plans[plan] * self.capacity + row
            wanted = _scaled(damage, self.tables.plans[plan + 1], self.tables.plans[plan + 2])
            leak = self.tables.plans[plan + 3]
            soaked = taken(self.cells[cell], min(wanted, damage - leak * (damage > leak)))
            self.cells[cell] -= soaked
            absorbed += soaked
            damage -= soaked
            plan += 4
        damage -= min(damage, flat)
        lost = taken(life, damage)
        self.cells[row] = life - lost
        dealt = absorbed + lost
        while plan < delays_end and dealt != 0:
            self.cells[self.tables.plans[plan] * self.capacity + row] = self.tables.plans[plan + 1]
            plan += 2
        killed = emptied(life, lost)
        return dealt | absorbed << 16 | (damage - lost) << 32 | killed << 48

    # Ticks

    def tick(self) -> list[int]:
        self.clock[0] += 1
        returned: list[int] = []
        for page in range(len(self.page_counts)):
            if self.page_counts[page] != 0:
                first, last = page * 64, min(page * 64 + 64, len(self.group_counts)) - 1
                while first < last and self.group_counts[first] == 0:
                    first += 1
                while first < last and self.group_counts[last] == 0:
                    last -= 1
                self._tick_rows(first * 64, min(last * 64 + 64, self.capacity), returned)
        return returned

    def _tick_rows(self, start: int, stop: int, returned: list[int]) -> None:
        """Short passes over at most a page, which stays in cache from one pass to the next."""
        for delay in range(self.tables.delays):
            column = self.timers + (1 + delay) * self.capacity
            _count_down(self.cells, column + start, column + stop)
        for resource in range(self.tables.resources):
            if self.tables.drifts_by_kind[resource]:
                self._drift_by_kind(resource, start, stop)
            else:
                self._drift_alike(resource, start, stop)
        # Last, so that nobody regenerates or loses protection in the tick they come back.
        if _run_timers(self.cells, self.timers, start, stop, self.flags):
            self._bring_back(start, stop, returned)

    def _drift_alike(self, resource: int, start: int, stop: int) -> None:
        rule = resource * self.tables.kinds
        gain = _due(self.tables.regen[rule], self.tables.regen_every[rule], self.clock[0])
        loss = _due(self.tables.decay[rule], self.tables.decay_every[rule], self.clock[0])
        maximum = self.tables.maximum[rule]
        # Each literal 0 lets the compiler drop part of the arithmetic from its loop.
        own = self.tables.maximum_column[resource]
        if gain != 0 and own == 0:
            for row in range(start, stop):
                self._drift(row, resource, 0, maximum, gain, 0)
        elif gain != 0:
            for row in range(start, stop):
                self._drift(row, resource, own, maximum, gain, 0)
        if loss != 0:
            for row in range(start, stop):
                self._drift(row, resource, own, maximum, 0, loss)

    def _drift_by_kind(self, resource: int, start: int, stop: int) -> None:
        gains, losses = [0] * 256, [0] * 256
        anything_due = 0
        first_rule = resource * self.tables.kinds
        for kind in range(self.tables.kinds):
            rule = first_rule + kind
            gains[kind] = _due(
                self.tables.regen[rule], self.tables.regen_every[rule], self.clock[0]
            )
            losses[kind] = _due(
                self.tables.decay[rule], self.tables.decay_every[rule], self.clock[0]
            )
            anything_due |= gains[kind] | losses[kind]
        if anything_due:
            own = self.tables.maximum_column[resource]
            for row in range(start, stop):
                kind = self.kinds[row]
                maximum = self.tables.maximum[first_rule + kind]
                self._drift(row, resource, own, maximum, gains[kind], losses[kind])

    def _drift(
        self, row: int, resource: int, maximums: int, maximum: int, gain: int, loss: int
    ) -> None:
        # A column that the rules lack is number 0; reading it and discarding that needs no branch.
        delays = self.tables.delay_column[resource]
        delay = self.cells[delays * self.capacity + row] * (delays != 0)
        own = self.cells[maximums * self.capacity + row] * (maximums != 0)
        alive = self.cells[row] != 0
        cell = resource * self.capacity + row
        gain *= alive & (delay == 0)
        loss *= alive
        self.cells[cell] = _drifted(self.cells[cell], _own_or(own, maximum), gain, loss)

    def _bring_back(self, start: int, stop: int, returned: list[int]) -> None:
        """Few flags are set, so list the words that have any, then the rows in those words."""
        words, rows = [0] * 32, [0] * 256
        for base in range(0, stop - start, 256):
            word_count = row_count = 0
            for word in range(base >> 3, (min(base + 256, stop - start) + 7) >> 3):
                words[word_count] = word
                word_count += self.flag_words[word] != 0
            for i in range(word_count):
                for flag in range(8):
                    rows[row_count] = words[i] * 8 + flag
                    row_count += self.flags[words[i] * 8 + flag]
            for i in range(row_count):
                row = start + rows[i]
                if row < stop:  # the last word may hold flags from a longer page
                    self._stand_up(row, True)
                    returned.append(self.id_at(row))

    # Batches: each fills `out` with what the single calls give, in order

    def hit_each(
        self,
        sources: Column,
        targets: Column,
        amounts: Column,
        damage_types: Column,
        teams: Column,
        out: Cells,
    ) -> int:
        """Takes all the hits through each stage of `hit` in turn, and drops those that stop there.

        Short loops keep few columns in cache and many fetches under way. It is exact: all that one
        hit can change for a later one is its target's levels, which `_land` alone reads.

        `out` is zeros, twice the batch's length. The second half lists the hits under way, as
        `position << 24 | row`. The first half carries each from stage to stage, and ends as the
        outcomes. The list ends as the kills, and their count is returned.
        """
        first = end = len(out) >> 1
        for i in range(first):
            row = self._row_in(targets.at(i))
            out[end] = i << 24 | row
            end += self._unguarded(row)

        for at in range(first, end):
            i = out[at] >> 24
            team = self._side(sources.at(i), teams.at(i))
            tag = self.tags[out[at] & 0xFFFFFF]
            out[i] = tag << 8 | team

        stop, end = end, first
        for at in range(first, stop):
            hit = out[at]
            i = hit >> 24
            damage_type = min(damage_types.at(i) & 0xFF, self.tables.damage_types - 1)
            tag, team = out[i] >> 8, out[i] & 0xFF
            plan = self._aim(sources.at(i), targets.at(i), tag, damage_type, team)
            out[i], out[end] = (plan << 16 | amounts.at(i) & 0xFFFF) * (plan != 0), hit
            end += plan != 0

        if self.capacity > 0x20000 and end - first > 0x1000:  # or else they stay in cache
            _sort_by_region(out, first, end, self.capacity)

        stop, end = end, first
        for at in range(first, stop):
            hit = out[at]
            i = hit >> 24
            outcome = self._land(hit & 0xFFFFFF, out[i] >> 16, out[i] & 0xFFFF)
            out[i], out[end] = outcome, hit
            end += killed_in(outcome)

        for at in range(first, end):
            self._fall(out[at] & 0xFFFFFF)
        return end - first

    def spawn_each(self, teams: Column, kinds: Column, out: Cells) -> None:
        """Lists the free rows up to the end of a group, fills them, and goes on to the next."""
        free = [0] * 64
        i, length = 0, len(out)
        while i < length and self.count() < self.capacity:
            first, count = self._next_free_row(), 0
            for row in range(first, min((first | 63) + 1, self.capacity)):
                free[count] = row
                count += self.tags[row] >> 31 == 0
            for at in range(min(count, length - i)):
                kind = min(kinds.at(i) & 0xFF, self.tables.kinds - 1)
                out[i] = self._occupy(free[at], teams.at(i) & 0xFF, kind)
                i += 1

    def despawn_each(self, actors: Column, out: Cells) -> None:
        for i in range(len(out)):
            out[i] = self.despawn(actors.at(i))

    def revive_each(self, actors: Column, out: Cells) -> None:
        for i in range(len(out)):
            out[i] = self.revive(actors.at(i))

    def drain_each(self, actors: Column, resource: int, amounts: Column, out: Cells) -> None:
        for i in range(len(out)):
            out[i] = self.drain(actors.at(i), resource, amounts.at(i) & 0xFFFF)

    def spend_each(self, actors: Column, resource: int, amounts: Column, out: Cells) -> None:
        for i in range(len(out)):
            out[i] = self.spend(actors.at(i), resource, amounts.at(i) & 0xFFFF)

    def refill_each(
        self, actors: Column, resource: int, amounts: Column, ceilings: Column, out: Cells
    ) -> None:
        for i in range(len(out)):
            out[i] = self.refill(actors.at(i), resource, amounts.at(i) & 0xFFFF, ceilings.at(i))

    # Those that read return whether every actor was found

    def _doubt(self, actor: int) -> int:
        """Nonzero from bit 47 up, unless the number is the id of a spawned actor."""
        return self.find(actor) | actor

    def level_each(self, actors: Column, resource: int, out: Cells) -> bool:
        doubts = 0
        for i in range(len(out)):
            actor = actors.at(i)
            doubts |= self._doubt(actor)
            out[i] = self.level(actor, resource)
        return doubts >> 47 == 0

    def maximum_each(self, actors: Column, resource: int, out: Cells) -> bool:
        doubts = 0
        for i in range(len(out)):
            actor = actors.at(i)
            doubts |= self._doubt(actor)
            out[i] = self.maximum(actor, resource)
        return doubts >> 47 == 0

    def is_alive_each(self, actors: Column, out: Cells) -> bool:
        doubts = 0
        for i in range(len(out)):
            actor = actors.at(i)
            doubts |= self._doubt(actor)
            out[i] = self.is_alive(actor)
        return doubts >> 47 == 0

    def team_each(self, actors: Column, out: Cells) -> bool:
        doubts = 0
        for i in range(len(out)):
            actor = actors.at(i)
            doubts |= self._doubt(actor)
            out[i] = self.team(actor)
        return doubts >> 47 == 0

    def find_each(self, actors: Column, out: Cells) -> bool:
        doubts = 0
        for i in range(len(out)):
            actor = actors.at(i)
            doubts |= self._doubt(actor)
            out[i] = self.find(actor)
        return doubts >> 47 == 0

    def id_of_each_row(self, out: Cells) -> None:
        for row in range(self.capacity):
            out[row] = self.id_at(row)

    def spawned_ids(self) -> list[int]:
        ids: list[int] = []
        row = 0
        while row < self.capacity:
            if self.page_counts[row >> 12] == 0:
                row += 4096
            elif self.group_counts[row >> 6] == 0:
                row += 64
            else:
                if self.tags[row] >> 31:
                    ids.append(self.id_at(row))
                row += 1
        return ids


def _sort_by_region(hits: Cells, start: int, stop: int, capacity: int) -> None:
    """Orders hits by which 256th of the rows they are in, and otherwise keeps their order.

    Hits on a roster too large for the cache then share what they fetch from memory.
    """
    shift = 0
    while capacity >> shift > 255:
        shift += 1
    starts = [0] * 257
    starts[0] = start
    unsorted = array("q", [0]) * (stop - start)
    for at in range(start, stop):
        unsorted[at - start] = hits[at]
        starts[((hits[at] & 0xFFFFFF) >> shift) + 1] += 1
    for region in range(256):
        starts[region + 1] += starts[region]
    for at in range(stop - start):
        region = (unsorted[at] & 0xFFFFFF) >> shift
        hits[starts[region]] = unsorted[at]
        starts[region] += 1


def _count_down(cells: Cells, start: int, stop: int) -> None:
    for cell in range(start, stop):
        cells[cell] = counted_down(cells[cell])


def _run_timers(cells: Cells, timers: int, start: int, stop: int, flags: Cells) -> bool:
    """Flags the rows that come back, and returns whether there are any."""
    any_back = 0
    for row in range(start, stop):
        timer = cells[timers + row]
        back = ends_now(timer) & (cells[row] == 0)
        cells[timers + row] = counted_down(timer)
        flags[row - start] = back
        any_back |= back
    return any_back != 0
