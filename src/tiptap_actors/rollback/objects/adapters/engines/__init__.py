"""These modules teach the library the types of game engines. Each engine is one `Engine`.

An engine's objects hold more than the game's state: where a sprite was last drawn, buffers for the
GPU, caches of queries. That depends on what this machine has drawn, so it must stay out of captures
and checksums. An adapter leaves such an attribute out by returning False from `keeps`, and brings
it up to date after a load. `arcade.HitBoxAdapter` is a short example.

A type that belongs wholly to one machine, such as a clock, needs no adapter. List it in the `local`
of its engine's `ENGINE`, and its instances are always skipped.

No module here imports an engine that the game has not, so all of them stay optional.

- `pygame` is for rectangles, vectors, colours, sprites and groups.
- `pygame_assets` is for surfaces, masks, sounds and fonts.
- `arcade` is for sprites, hit boxes, sprite lists, windows and views.
- `arcade_lists` keeps a sprite list's buffers and spatial hash in step with its sprites.
- `arcade_answers` makes a spatial hash answer in the same order on every machine.
- `arcade_assets` is for textures and sounds.
- `esper` is for the worlds that esper keeps in its module.

To add an engine, write a module that defines an `ENGINE`, and list that here.
"""

from tiptap_actors.rollback.objects.adapters.engines import arcade, esper, pygame

ENGINES = pygame.ENGINE, arcade.ENGINE, esper.ENGINE
