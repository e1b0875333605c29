"""This is the table of functions that a step must not call, each with the reason and the remedy.

A function is listed under the module that defines it, so none has to be imported.
"""

_INPUT = "reads this machine's controls; pass them to the step in its inputs, as with Controls"
_CLOCK = "goes by this machine's clock; count ticks in the game instead"
_SOUND = "a rollback would repeat; return an event from the step, and play the sound outside it"
_FLOAT = "rounds differently on other machines; use portable.{} from tiptap_actors"

_ARCADE_CLOCK = "time t delta_time dt ticks tick_count time_since ticks_since"
_TIME = "time monotonic perf_counter process_time thread_time"
_TABLE = [
    (_INPUT, "pygame.key", "get_pressed get_just_pressed get_just_released get_mods get_focused"),
    (_INPUT, "pygame.mouse", "get_pos get_rel get_pressed get_just_pressed get_just_released"),
    (_INPUT, "pygame.event", "get poll peek wait"),
    (_INPUT, "pygame.joystick.Joystick", "get_axis get_ball get_button get_hat"),
    (_INPUT, "pyglet.window.key.KeyStateHandler", "__getitem__"),
    (_INPUT, "pyglet.window.mouse.MouseStateHandler", "__getitem__ __getattr__"),
    (_CLOCK, "time", " ".join(f"{name} {name}_ns" for name in _TIME.split())),
    (_CLOCK, "datetime.datetime", "now utcnow"),
    (_CLOCK, "datetime.date", "today"),
    (_CLOCK, "pygame.time", "get_ticks set_timer"),
    (_CLOCK, "pygame.time.Clock", "tick tick_busy_loop get_time get_rawtime get_fps"),
    (_CLOCK, "arcade.application.Window", "time fixed_time delta_time"),
    (_CLOCK, "arcade.clock.Clock", _ARCADE_CLOCK),
    (_CLOCK, "arcade.window_commands", "schedule schedule_once"),
    (_CLOCK, "pyglet.clock", "schedule schedule_once schedule_interval"),
    (_SOUND, "pygame.mixer.Sound", "play"),
    (_SOUND, "pygame.mixer.Channel", "play queue"),
    (_SOUND, "pygame.mixer_music", "play"),
    (_SOUND, "arcade.sound", "play_sound"),
    (_SOUND, "arcade.sound.Sound", "play"),
    (_SOUND, "pyglet.media.codecs.base.Source", "play"),
    (_SOUND, "pyglet.media.player.Player", "play"),
    *(
        (_FLOAT.format(name), "math", name)
        for name in ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "exp", "log", "pow")
    ),
    (_FLOAT.format("gauss"), "random.Random", "gauss"),
    *(
        (_FLOAT.format(replacement), "pygame.math.Vector2", names)
        for replacement, names in {
            "length": "length magnitude",
            "distance": "distance_to",
            "normalize": "normalize normalize_ip",
            "rotate": "rotate rotate_ip rotate_rad rotate_rad_ip rotate_ip_rad",
            "angle_to": "angle_to",
            "lerp": "lerp",
            "move_towards": "move_towards move_towards_ip",
            "scale_to_length": "scale_to_length",
            "clamp_magnitude": "clamp_magnitude clamp_magnitude_ip",
            "reflect": "reflect reflect_ip",
            "dot": "dot",
            "as_polar": "as_polar",
            "from_polar": "from_polar",
        }.items()
    ),
]

REASONS = {f"{owner}.{name}": why for why, owner, names in _TABLE for name in names.split()}
"""By a function's full name, the end of a sentence: "the step calls it, which ..."."""
