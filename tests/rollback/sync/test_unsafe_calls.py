"""`sync_test` fails a step that calls what would desync on a second machine."""

import cProfile
import dataclasses
import datetime
import logging
import math
import pickle
import pkgutil
import pstats
import random
import sys
import time
from math import cos as renamed

import pytest

from tiptap_actors.rollback import DesyncError, State, sync_test
from tiptap_actors.rollback.sync.unsafe_calls import REASONS

attrs = pytest.importorskip("attrs")
pygame = pytest.importorskip("pygame")


class Arrow(pygame.Vector2):
    pass


@pytest.fixture
def sound(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
    pygame.init()
    yield pygame.mixer.Sound(buffer=bytes(64))
    pygame.quit()


def run(call, **options):
    def step(inputs):
        if inputs[0]:
            call()

    sync_test(State(game=[]), step, [[0], [0], [1], [1]], **options)


def failure(call, **options):
    with pytest.raises(DesyncError) as caught:
        run(call, **options)
    assert caught.value.tick == 2
    return str(caught.value)


def calls(sound):
    v, dice, clock = pygame.Vector2(3, 4), random.Random(1), pygame.time.Clock()
    return [
        (lambda: pygame.key.get_pressed(), pygame.key.get_pressed, "Controls"),
        (lambda: pygame.mouse.get_pos(), pygame.mouse.get_pos, "Controls"),
        (lambda: pygame.event.get(), pygame.event.get, "Controls"),
        (lambda: pygame.time.get_ticks() > 1e12, pygame.time.get_ticks, "count ticks"),
        (lambda: clock.get_time(), clock.get_time, "count ticks"),
        (lambda: time.time() > 1e12, time.time, "count ticks"),
        (lambda: time.monotonic_ns(), time.monotonic_ns, "count ticks"),
        (lambda: datetime.datetime.now(), datetime.datetime.now, "count ticks"),
        (lambda: datetime.datetime.today(), datetime.date.today, "count ticks"),
        (lambda: sound.play(), pygame.mixer.Sound.play, "return an event"),
        (lambda: pygame.mixer.Channel(0).play(sound), pygame.mixer.Channel(1).play, "an event"),
        (lambda: math.atan2(1, 2), math.atan2, "portable.atan2 "),
        (lambda: renamed(*[1]), math.cos, "portable.cos "),
        (lambda: random.gauss(0, 1), random.gauss, "portable.gauss "),
        (lambda: dice.gauss(0, 1), random.Random.gauss, "portable.gauss "),
        (lambda: v.magnitude(), v.magnitude, "portable.length "),
        (lambda: v.distance_to(v), pygame.Vector2.distance_to, "portable.distance "),
        (lambda: Arrow(1, 1).rotate_ip(5), pygame.Vector2.rotate_ip, "portable.rotate "),
        (lambda: pygame.Vector2.normalize(v), Arrow.normalize, "portable.normalize "),
        (lambda: v.scale_to_length(5), v.scale_to_length, "portable.scale_to_length "),
        (lambda: v.clamp_magnitude(2), v.clamp_magnitude, "portable.clamp_magnitude "),
        (lambda: v.clamp_magnitude_ip(9), v.clamp_magnitude_ip, "portable.clamp_magnitude "),
        (lambda: v.reflect(v), v.reflect, "portable.reflect "),
        (lambda: v.dot(v), v.dot, "portable.dot "),
        (lambda: v.as_polar(), v.as_polar, "portable.as_polar "),
        (lambda: v.from_polar((5, 0)), v.from_polar, "portable.from_polar "),
    ]


def test_a_call_fails_with_its_place_and_remedy_unless_it_is_allowed(sound):
    for call, function, remedy in calls(sound):
        first, last = failure(call, allow=[math.tan]).splitlines()
        assert first.startswith(f"tick 2: {__file__}:{call.__code__.co_firstlineno} calls ")
        assert f".{function.__name__}, which " in first and remedy in first and "allow=" in last
        run(call, allow=[function])


def test_each_name_in_the_table_is_a_real_function():
    for name in REASONS:
        if not name.startswith(("arcade", "pyglet")):  # Arcade has tests of its own
            assert callable(pkgutil.resolve_name(name.replace(".Joystick.", ".JoystickType.")))


def test_every_place_is_listed_once_and_the_error_pickles():
    def careless():
        for _ in range(3):
            math.sin(time.time())
        math.sin(1)

    with pytest.raises(DesyncError) as caught:
        run(careless)
    names = [line.split()[4] for line in caught.value.hints[:-1]]
    assert names == ["time.time,", "math.sin,", "math.sin,"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_a_call_that_raises_is_still_named():
    assert "calls pygame.key.get_pressed" in failure(lambda: pygame.key.get_pressed())
    assert "calls pygame.mixer_music.play" in failure(lambda: pygame.mixer.music.play())


@dataclasses.dataclass
class Shot:
    born: float = dataclasses.field(default_factory=time.time)


@attrs.define
class Spark:
    born: float = attrs.Factory(time.time)


@pytest.mark.parametrize("call", [lambda: Shot(), lambda: Spark()])
def test_a_generated_init_is_blamed_on_the_line_that_makes_the_object(call):
    assert f"{__file__}:{call.__code__.co_firstlineno} calls time.time" in failure(call)


def test_a_step_that_yields_its_events_is_watched():
    def step(inputs):
        yield math.exp(1)

    with pytest.raises(DesyncError, match="portable.exp"):
        sync_test(State(game=[]), step, [[0]])


def test_calls_by_libraries_and_namesakes_pass():
    class Path:
        def length(self):
            return {}.get(1, math.sqrt(2) + math.hypot(1, 2))

    run(lambda: logging.getLogger("game").error("%s", Path().length()))  # it reads the clock


def test_an_installed_package_counts_only_if_it_is_the_game():
    package = {"__name__": "timers", "__file__": "/lib/site-packages/timers.py", "time": time}
    exec("def step(inputs): time.time()", package)
    run(lambda: package["step"](()))
    with pytest.raises(DesyncError, match="time.time"):
        sync_test(State(game=[]), package["step"], [[0]])


def test_an_earlier_profiler_is_put_back():
    def profiler(*event):
        pass

    sys.setprofile(profiler)
    try:
        failure(lambda: math.log(-1))
        assert sys.getprofile() is profiler
    finally:
        sys.setprofile(None)


def test_cprofile_goes_on():
    def afterwards():
        pass

    with cProfile.Profile() as profile:
        failure(lambda: time.time())
        afterwards()
    assert "afterwards" in pstats.Stats(profile).get_stats_profile().func_profiles


@pytest.mark.parametrize("allow", [math.sin, "math.sin", [5], [math]])
def test_allow_must_list_functions_and_names(allow):
    with pytest.raises(TypeError, match="must be a list of functions"):
        run(print, allow=allow)
