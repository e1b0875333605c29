"""These modules hold what goes into a game's step, and what comes out of it.

A *step* is the game's function that runs one tick. It is given `Inputs`, and may return events:

    def step(inputs):
        for player, data in inputs.commands: ...
        if CONTROLS.unpack(inputs[0]).fire:
            return ["bang"]

An *input* is one player's unsigned 64-bit number for one tick. It is *real* once it has arrived,
and until then it is *predicted* to be the same as that player's nearest earlier one, or 0 if there
is none. A *command* is some bytes that travel with an input and are never predicted. An *event* is
any hashable value that the step returns, for the game to act on outside the step, as by playing a
sound.

The modules, in reading order:

- `commands` has `Inputs`, and the limits on commands.
- `controls` packs named buttons and axes into an input.
- `input_queues` keeps each player's inputs as they arrive, and predicts the missing ones.
- `events` calls the step, and compares the events of two runs of one tick.
"""
