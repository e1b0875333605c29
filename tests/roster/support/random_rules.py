"""Valid rule files, from plain to crowded. `pick` chooses one item of a sequence."""

AMOUNTS = (1, 2, 3, 5, 10, 30, 100, 0, 255, 256, 32767, 32768, 65534, 65535)
TICKS = (1, 2, 3, 0, 1, 2, 5, 256, 65535)
PERIODS = (1, 2, 3, 1, 2, 7, 65535)
SHARES = (1, "1/2", "2/3", 0.66, "75%", 0, "1/65535", "65534/65535")
SCALES = (*SHARES, 1, 2, "150%", 65535, "65535/65534", "65535/2")
ROUNDINGS = ("down", "up")


def random_rules(pick):
    def some(**makers):
        return {key: make() for key, make in makers.items() if pick((False, True, True))}

    def one_of(options):
        return lambda: pick(options)

    def rate(**more):
        if pick((False, False, False, True)):
            return False
        return {"amount": pick(AMOUNTS)} | some(every_ticks=one_of(PERIODS), **more)

    def resource(name):
        levels = [amount for amount in (100, 10, *AMOUNTS) if amount or name != life]
        return {"max": pick(levels)} | some(
            spawn=one_of(levels),
            regen=lambda: rate(delay_ticks=one_of(TICKS), delay_after=one_of(("hit", "use"))),
            decay=rate,
        )

    def relation():
        if pick((False, False, False, False, True)):
            return "blocked"
        return some(scale=one_of(SCALES), round=one_of(ROUNDINGS), min=one_of(small))

    def layers():
        return [
            {"resource": name}
            | some(share=one_of(SHARES), round=one_of(ROUNDINGS), leak=one_of(small))
            for name in pick((others, others[::-1], others[:1], others[1:], []))
        ]

    def damage():
        return some(absorb=layers, flat=one_of(small), enemy=relation, ally=relation, self=relation)

    def respawn():
        return some(ticks=one_of((*TICKS, "manual")), protection_ticks=one_of((0, 0, 1, 2, 65535)))

    def kind():
        return some(
            resources=lambda: some(**{n: lambda n=n: resource(n) for n in [life, *others]}),
            respawn=respawn,
            damage=lambda: some(**dict.fromkeys(types, damage)),
        )

    small = (0, 1, 2, 0, 1, 5, 40, 65535)
    life = pick(("health", "hull"))
    others = ["shield", "armor", "mana", "ammo"][: pick((1, 2, 0, 3, 4))]
    types = ["default", "fire", "acid"][: pick((1, 2, 3))]
    resources = {name: resource(name) for name in [*others, life]}
    for name, rule in resources.items():
        rule["per_actor_max"] = pick((False, True))
        rule["keep"] = name != life and pick((False, False, True))
    return {
        "life": life,
        "resources": resources,
        "respawn": respawn(),
        "damage": {name: damage() for name in types},
        "kinds": {name: kind() for name in ["tank", "scout", "boss"][: pick((0, 1, 2, 3))]},
    }
