"""Drawing and input, on SDL's dummy driver."""

import json

import pygame
import pytest
from examples.arena2d.support import RULES, new_world, play

from tiptap_actors import Rules
from tiptap_actors.examples import RULE_FILES
from tiptap_actors.examples.arena2d import canvas, drawing, online
from tiptap_actors.examples.arena2d.__main__ import main
from tiptap_actors.examples.arena2d.actions import Controls, Exploded, Killed
from tiptap_actors.examples.arena2d.arena import PIXEL
from tiptap_actors.examples.arena2d.matches import SoloMatch
from tiptap_actors.examples.arena2d.settings import Settings
from tiptap_actors.examples.arena2d.window import Window
from tiptap_actors.net import FrameReport, SimulatedNetwork
from tiptap_actors.rollback import Replay, Report

ODD_RULES = Rules.loads('life = "ammo"\n[resources.ammo]\nmax = 65535\n[resources.lives]\nmax = 0')


@pytest.fixture(autouse=True)
def dummy_driver(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    yield
    pygame.quit()


@pytest.fixture
def renderer():
    pygame.font.init()
    return drawing.Renderer()


def words(renderer, match):
    """Draw, and return each text that was drawn."""
    texts = []
    draw_text = renderer.canvas.draw_text

    def record_and_draw(text, *rest, **options):
        texts.append(text)
        draw_text(text, *rest, **options)

    renderer.canvas.draw_text = record_and_draw
    renderer.draw(match)
    del renderer.canvas.draw_text
    return texts


def report(new=(), cancelled=(), confirmed=()):
    return Report(True, 0, list(new), list(cancelled), list(confirmed))


@pytest.mark.parametrize(
    "rules",
    [RULES, ODD_RULES, *map(Rules.load, RULE_FILES.values())],
    ids=["own", "odd", *RULE_FILES],
)
def test_drawing_a_fight_shows_the_fighters_and_changes_nothing(rules, renderer):
    match = SoloMatch(world := new_world(rules, players=8, teams=0, seats=1))
    renderer.draw(match)
    for fighter in world.fighters:
        pixel = renderer.canvas.surface.get_at((fighter.x // PIXEL, fighter.y // PIXEL))
        assert list(pixel) == pytest.approx(
            list(pygame.Color(canvas.SIDE_COLOURS[fighter.row])), abs=8
        )
    for _ in range(5):
        for _ in range(40):
            renderer.handle_report(match.frame(Controls(1, 1, rocket=True)))
        renderer.draw(match)
        assert world.state.checksum() == match.timeline.checksum(world.tick)


def test_the_health_bar_is_as_long_as_the_health(renderer):
    match = SoloMatch(world := new_world(seats=1))
    me, green = world.fighters[0], pygame.Color(canvas.SUPPLY_COLOURS["health"])
    for health, width in (100, 32), (50, 16), (1, 1), (200, 32):
        world.roster.set_level(me.actor, "health", health)
        renderer.draw(match)
        line = [
            renderer.canvas.surface.get_at((me.x // PIXEL + x, me.y // PIXEL - 22))
            for x in range(-20, 20)
        ]
        assert line.count(green) == width


@pytest.mark.parametrize("effect", ["burn", "quad", "suit"])
def test_an_effect_shows_on_its_fighter(effect, renderer):
    match = SoloMatch(world := new_world(seats=1))
    other = world.fighters[1]
    around = pygame.Rect(other.x // PIXEL - 20, other.y // PIXEL - 20, 40, 40)

    def picture():
        renderer.draw(match)
        return pygame.image.tobytes(renderer.canvas.surface.subsurface(around), "RGB")

    world.roster.unprotect(other.actor)
    plain = picture()
    assert world.roster.apply(other.actor, other.actor, effect) and picture() != plain


def test_banners_count_down_and_give_the_result(renderer):
    world = new_world(players=2, seats=1)
    world.roster.kill(world.fighters[0].actor)
    match = SoloMatch(world)
    for _ in range(30):
        match.frame(Controls())
    assert "Back in 2.5" in words(renderer, match)
    world.roster.despawn(world.fighters[0].actor)
    match = SoloMatch(world)
    assert "Out of lives" in words(renderer, match)
    match.waiting_for = "No word from Bo"
    assert "Waiting" in words(renderer, match)
    match.frame(Controls())
    assert "Red wins" in words(renderer, match)


def test_a_kill_reaches_the_feed_only_when_confirmed(renderer):
    match, kill = SoloMatch(new_world(seats=1)), [(0, Killed(1, 2, "rocket", False))]
    renderer.handle_report(report(new=kill))
    assert "rocket" not in words(renderer, match)
    renderer.handle_report(report(confirmed=kill))
    assert words(renderer, match).count("rocket") == 1


def test_a_cancelled_explosion_leaves_the_screen(renderer):
    match, blast = SoloMatch(new_world(seats=1)), [(0, Exploded(480 * PIXEL, 288 * PIXEL))]

    def centre_after(happened):
        renderer.handle_report(happened)
        renderer.draw(match)
        return renderer.canvas.surface.get_at((480, 288))

    quiet = centre_after(report())
    assert centre_after(report(new=blast)) != quiet
    assert centre_after(report(cancelled=blast)) == quiet


def key(name, kind=pygame.KEYDOWN):
    scancode = getattr(pygame, f"KSCAN_{name}")
    return pygame.event.Event(kind, scancode=scancode, key=getattr(pygame, f"K_{name}", 0))


def controls_after(batches, match, monkeypatch):
    """Each frame's, given each frame's events."""
    remaining = iter(batches)
    monkeypatch.setattr(pygame.event, "get", lambda: next(remaining))
    monkeypatch.setattr("tiptap_actors.examples.arena2d.window.Pacer.wait", lambda _: 1)
    window, seen = Window(), []
    for controls in window.controls(match):
        seen.append(controls)
        window.handle_report(report())
    return seen


def test_two_people_at_one_keyboard_each_have_their_own_keys(monkeypatch, renderer):
    match = SoloMatch(new_world(seats=2))
    batches = [key("D"), key("UP"), key("PERIOD")], [key("E"), key("COMMA"), key("ESCAPE")]
    assert controls_after(batches, match, monkeypatch) == [
        [Controls(1, 0, 1, 0), Controls(0, -1, 0, -1, bullet=True)],
        [Controls(1, 0, 1, 0, rocket=True), Controls(0, -1, 0, -1, True, True)],
    ]
    match.world.roster.kill(match.world.fighters[1].actor)
    assert {"Ash (WASD)", "Bo is down"} <= set(words(renderer, match))


def test_keys_that_type_a_line_of_chat_neither_steer_nor_quit(monkeypatch):
    def text(letters):
        return pygame.event.Event(pygame.TEXTINPUT, text=letters)

    match = online.OnlineMatch(
        online.make_host(RULES, Settings(), SimulatedNetwork().link(0)), "here"
    )
    batches = [
        [key("D")],
        [key("RETURN"), key("W"), text("w\0"), text("px"), key("BACKSPACE")],
        [key("RETURN"), key("RETURN"), text("never sent"), key("ESCAPE")],
        [key("A"), key("ESCAPE")],
    ]
    moves = [controls[0].move_x for controls in controls_after(batches, match, monkeypatch)]
    assert moves == [1, 0, 0, -1] and match.chat.lines() == ["Ash: wp"]


@pytest.mark.parametrize("flags", [[], ["--seats", 2]])
def test_a_pair_can_play_offline_and_watch_the_recording(flags, capsys):
    code, result, _ = play(capsys, "--pair", "--ticks", 40, "--record", "match", *flags)
    assert (code, Replay.load("match").players) == (0, 2 if flags else 3)
    assert play(capsys, "--replay", "match")[1]["checksum"] == result["checksum"]


@pytest.mark.parametrize("desktop", [(1024, 600), (3840, 2160)])
def test_the_window_fits_the_screen_and_takes_no_text(desktop, monkeypatch):
    stopped = []
    monkeypatch.setattr(pygame.display, "get_desktop_sizes", lambda: [desktop])
    monkeypatch.setattr(pygame.key, "stop_text_input", lambda: stopped.append(True))
    Window()
    width, height = pygame.display.get_window_size()
    assert 900 < width <= min(desktop[0], canvas.CANVAS_SIZE[0]) and height < desktop[1] - 60
    assert stopped


@pytest.mark.parametrize(("zoom", "border"), [(1, 0), (0.5, 100), (2, 7)])
def test_keys_and_mouse_become_controls_at_any_size(zoom, border, monkeypatch):
    match = SoloMatch(new_world(seats=1))
    me = match.world.fighters[0]
    below_me = int(me.x // PIXEL * zoom) + border, int((me.y // PIXEL + 10) * zoom)
    window = Window()
    pygame.display.set_mode(
        (canvas.CANVAS_SIZE[0] * zoom + 2 * border, canvas.CANVAS_SIZE[1] * zoom)
    )
    script = [
        ([key("D"), key("W")], Controls(1, -1)),
        ([key("W", pygame.KEYUP), key("LEFT")], Controls(1, 0, -1, 0, bullet=True)),
        ([key("LEFT", pygame.KEYUP), key("E"), key("E", pygame.KEYUP)], Controls(1, rocket=True)),
        ([key("D", pygame.KEYUP)], Controls()),
        (
            [pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1, pos=below_me)],
            Controls(0, 0, 0, 10 * PIXEL, bullet=True),
        ),
        ([key("ESCAPE")], Controls(0, 0, 0, 10 * PIXEL, bullet=True)),
    ]
    seen, batches = [], (events for events, _ in script)
    monkeypatch.setattr(pygame.event, "get", lambda: next(batches))
    monkeypatch.setattr("tiptap_actors.examples.arena2d.window.Pacer.wait", lambda _: 1)
    for controls in window.controls(match):
        seen.append(controls)
        window.handle_report(report())
    assert seen == [[controls] for _, controls in script]


def test_a_tap_is_given_again_until_a_frame_takes_it(monkeypatch):
    window, match = Window(), SoloMatch(new_world(seats=1))
    kinds = pygame.KEYDOWN, pygame.KEYUP
    batches = iter([[pygame.event.Event(kind, scancode=pygame.KSCAN_E, key=0) for kind in kinds]])
    monkeypatch.setattr(pygame.event, "get", lambda: next(batches, []))
    fired = []
    # As after a wait: the first frame steps on an input that was taken earlier.
    for taken, controls in zip([False, True, True], window.controls(match), strict=False):
        fired.append(controls[0].rocket)
        window.handle_report(FrameReport(True, 0, [], [], [], [], input_taken=taken))
    assert fired == [True, True, False]


def test_a_match_in_the_window_is_recorded_and_shown_again(capsys, monkeypatch):
    draw = drawing.Renderer.draw

    def close_at_the_result(renderer, match):
        draw(renderer, match)
        if match.finished:
            pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(drawing.Renderer, "draw", close_at_the_result)
    results = []
    for flags in "--ticks 40 --teams 4 --record match", "--replay match":
        assert main([*flags.split(), "--json", "--speed", "20"]) == 0
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1] == play(capsys, "--replay", "match")[1]
    assert results[0]["ticks"] == 40


def test_no_display_is_one_line(capsys, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "missing")
    assert main([]) == 2
    assert capsys.readouterr().err.startswith("arena2d: cannot open a window: ")
