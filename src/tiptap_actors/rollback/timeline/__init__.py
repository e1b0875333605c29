"""A timeline runs a game ahead of its inputs, and corrects the game when they arrive.

The game gives the timeline each input as it comes, and calls `advance` once a frame. The timeline
runs the next step on the inputs that it has, predicts the others, and saves the state that results.
When a prediction turns out wrong, it loads the state from before that step, and runs the steps
since then again. A step is *confirmed* once it and all those before it have run on real inputs.

The modules, in reading order:

- `timeline` decides which steps to run, and which to confirm.
- `ring` keeps the states of the latest ticks.
- `report` has what `advance` returns.

The inputs are kept by `step.input_queues`, and the events are compared by `step.events`.
"""
