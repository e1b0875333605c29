"""Plays on with a roster that came from mutated data, checking what must always hold."""

from roster.support.saved import SPAWNED, Saved

from tiptap_actors import WORLD, Roster

AMOUNTS = (0, 1, 7, 60, 65535)


def check(roster):
    """The calls agree with the stored rows, and the rows are ones that `restore` accepts."""
    data = roster.snapshot()
    saved, rules = Saved.parse(data), roster.rules
    ids = [
        (tag >> 8 & 0x7FFFFF) << 24 | row if tag & SPAWNED else 0
        for row, tag in enumerate(saved.tags)
    ]
    assert roster.ids().tolist() == ids
    assert list(roster) == [actor for actor in ids if actor]
    assert len(roster) == sum(map(bool, ids))
    columns = [*saved.levels.values(), *saved.delays.values(), *saved.maximums.values()]
    columns += [column for table in saved.combat.values() for column in table.values()]
    for row, actor in enumerate(ids):
        if not actor:
            assert not any(column[row] for column in (*columns, saved.timers, saved.kinds))
            continue
        alive, timer = saved.levels[rules.resources[0]][row] > 0, saved.timers[row]
        assert actor in roster and roster.is_alive(actor) == alive
        assert (roster.protection(actor), roster.countdown(actor))[not alive] == timer
        assert (roster.protection(actor), roster.countdown(actor))[alive] == 0
        assert roster.kind(actor) == rules.kinds[saved.kinds[row]]
        _check_combat(roster, actor, saved.combat)
    if roster.elapsed <= 2**62:  # play can pass the last tick that a snapshot may hold
        copied = Roster(rules, roster.capacity)
        copied.restore(data)
        assert (copied.checksum(), len(copied)) == (roster.checksum(), len(roster))


def _check_combat(roster, actor, columns):
    row, rules = roster.row(actor), roster.rules.resolved()
    left = {}
    for slot, column in columns.get("effect_ticks", {}).items():
        name = slot if isinstance(slot, str) else slot[0]
        left[name] = max(left.get(name, 0), column[row])
    assert roster.effects(actor) == tuple(name for name in left if left[name])
    for name, rule in rules["effects"].items():
        assert roster.remaining(actor, name) == left[name]
        assert bool(roster.stacks(actor, name)) == bool(left[name])
        if rule and left[name]:
            assert roster.stacks(actor, name) <= rule["max_stacks"] * rule.get("instances", 1)
            assert roster.is_alive(actor) or rule["keep"]
    if "attackers" in rules:
        attackers = roster.attackers(actor)
        assert attackers == [each[row] for each in columns["attackers"].values() if each[row]]
        assert len(set(attackers)) == len(attackers) and actor not in attackers


def play_on(lcg, roster):
    check(roster)
    rules = roster.rules
    for _ in range(4):
        if len(roster) < roster.capacity:
            before = set(roster)
            newcomer = roster.spawn(lcg.below(3), lcg.pick(rules.kinds))
            assert newcomer not in before and set(roster) == before | {newcomer}
            assert roster.is_alive(newcomer)
        actors = list(roster)
        for target in lcg.picks(actors, 3):
            _hit(lcg, roster, lcg.pick([WORLD, *actors]), target)
        for effect in lcg.picks(rules.effects, min(2, len(rules.effects))):
            landed = roster.batch.apply(
                lcg.pick([WORLD, *actors]), actors, [effect] * len(actors), None, 9
            )
            assert (roster.batch.remaining(actors, effect)[landed] > 0).all()
        resource = lcg.pick(rules.resources)
        levels = roster.batch.level(actors, resource)
        added = roster.batch.refill(actors, resource, lcg.pick(AMOUNTS))
        taken = roster.batch.drain(actors, resource, lcg.pick(AMOUNTS[:-1]))
        assert (levels + added - taken == roster.batch.level(actors, resource)).all()
        due = [actor for actor in actors if roster.countdown(actor) == 1]
        ticked = roster.tick()
        killed = {pulse.target for pulse in ticked.pulses if pulse.killed}
        assert ticked == due and all(roster.is_alive(each) or each in killed for each in due)
        assert all(pulse.amount >= 0 and pulse.target in roster for pulse in ticked.pulses)
        assert not any(roster.remaining(*each) for each in ticked.ended)
        actor = lcg.pick(actors)
        lcg.pick([roster.despawn, roster.kill, roster.revive, roster.unprotect])(actor)
    check(roster)


def _hit(lcg, roster, source, target):
    def total():
        return sum(roster.level(target, name) for name in roster.rules.resources)

    before, alive, effects = total(), roster.is_alive(target), roster.effects(target)
    hit = roster.hit(source, target, lcg.pick(AMOUNTS), lcg.pick(roster.rules.damage_types))
    assert 0 <= hit.absorbed <= hit.dealt
    # Effects that a hit ends may move levels too, with the maximums that they had changed.
    assert hit.dealt == before - total() or roster.effects(target) != effects
    assert hit.killed == (alive and not roster.is_alive(target))
    assert alive or not hit.dealt
