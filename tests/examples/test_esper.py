import esper
import pytest

from tiptap_actors import SLOT_HEALTH, Resources, Respawn
from tiptap_actors.examples import esper_components as recipe


@pytest.fixture(autouse=True)
def own_world():
    esper.switch_world("recipe")
    yield
    esper.switch_world("default")
    esper.delete_world("recipe")


def test_the_recipe_plays_its_fight(capsys):
    recipe.main()
    assert capsys.readouterr().out.splitlines() == [
        "tick 2: Ada kills Cy",
        "tick 5: Cy is back",
        "tick 6: Cy kills Ben",
        "Ada Resources(100, 0, 0, 0)",
        "Ben Resources(0, 0, 0, 0)",
        "Cy Resources(60, 3, 0, 0)",
    ]


def test_two_lethal_shots_are_one_death_and_the_lower_entity_gets_it(capsys):
    recipe.add_processors()
    first, second, victim = recipe.spawn("A", 1), recipe.spawn("B", 1), recipe.spawn("V", 2)
    for shooter in (second, first):
        esper.add_component(shooter, recipe.Gun(victim, 100))
    esper.process(0)
    assert capsys.readouterr().out == "tick 0: A kills V\n"
    assert esper.component_for_entity(victim, Resources)[SLOT_HEALTH] == 0
    assert esper.component_for_entity(victim, Respawn).remaining == recipe.RESPAWN_TICKS
