"""Each module here teaches rollback the types of one game engine, as an `Engine`.

None imports an engine that the game has not, so that all of them stay optional.
"""

from tiptap_actors.rollback.objects.adapters.engines import arcade, esper, pygame

ENGINES = pygame.ENGINE, arcade.ENGINE, esper.ENGINE
