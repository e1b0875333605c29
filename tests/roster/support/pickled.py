"""Describes what a golden pickle holds, in plain values and through the public calls alone."""

import numpy as np

from tiptap_actors import Roster


def arrays(result, *names):
    fields = {name: getattr(result, name) for name in names}
    return {name: [str(array.dtype), array.tolist()] for name, array in fields.items()}


def fields(result, *names):
    return {name: getattr(result, name) for name in names}


def of_rules(rules):
    return {
        "fingerprint": f"{rules.fingerprint:016x}",
        "names": [rules.resources, rules.kinds, rules.damage_types, rules.effects, rules.stats],
        "limit": rules.limit,
        "game": [sorted(rules.game_of(kind)) for kind in rules.kinds],
    }


def of_roster(roster):
    return {
        "rules": f"{roster.rules.fingerprint:016x}",
        "checksum": f"{roster.checksum():016x}",
        "capacity": roster.capacity,
        "ids": list(roster),
        "effects": [roster.effects(actor) for actor in roster],
    }


def of_hit(hit):
    return fields(hit, "dealt", "absorbed", "overkill", "killed")


def of_hits(hits):
    return arrays(hits, "dealt", "absorbed", "overkill", "killed")


def of_pulse(pulse):
    return fields(pulse, "effect", "source", "target", "amount", "killed")


def of_pulses(pulses):
    return arrays(pulses, "effect", "source", "target", "amount", "killed")


def of_endings(endings):
    return arrays(endings, "actor", "effect")


def of_instance(instance):
    return fields(instance, "source", "remaining", "stacks", "amount")


def of_tick(tick):
    return {"returned": list(tick), "pulses": list(map(of_pulse, tick.pulses)), "ended": tick.ended}


def of_batch_tick(tick):
    return {
        **arrays(tick, "returned"),
        "pulses": of_pulses(tick.pulses),
        "ended": of_endings(tick.ended),
    }


def of_explanation(explanation):
    return {
        **fields(explanation, "stopped_by", "absorbed_by", "flat", "amount", "damage_type"),
        **fields(explanation, "damage", "life"),
        "hit": of_hit(explanation.hit),
        "factors": [(name, str(factor)) for name, factor in explanation.factors],
    }


def of_taken(taken, rules):
    """The checksum of a new roster that the actors are put into."""
    roster = Roster(rules, len(taken))
    actors = np.array([roster.spawn() for _ in range(len(taken))], np.int64)
    roster.put(actors, taken)
    return f"{roster.checksum():016x}"


def describe(stored):
    return {
        "rules": of_rules(stored["rules"]),
        "roster": of_roster(stored["roster"]),
        "hit": of_hit(stored["hit"]),
        "hits": of_hits(stored["hits"]),
        "pulse": of_pulse(stored["pulse"]),
        "pulses": of_pulses(stored["pulses"]),
        "endings": of_endings(stored["endings"]),
        "instance": of_instance(stored["instance"]),
        "tick": of_tick(stored["tick"]),
        "batch_tick": of_batch_tick(stored["batch_tick"]),
        "explanation": of_explanation(stored["explanation"]),
        "taken": of_taken(stored["taken"], stored["rules"]),
        "game": sorted(stored["game"]),
    }
