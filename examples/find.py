#!/usr/bin/python3
"""Prints every match of a template in a video or picture.

usage: find.py TEMPLATE VIDEO
"""

import sys
import warnings

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst  # noqa: E402

# Without gst-python, GValueArray is the only way into an array.
warnings.filterwarnings("ignore", "GObject.ValueArray")


def print_matches(frame: Gst.Structure) -> None:
    time = frame.get_value("stream-time")
    seconds = 0 if time == Gst.CLOCK_TIME_NONE else time / Gst.SECOND
    _, matches = frame.get_array("matches")
    for index in range(matches.n_values):
        x, y, score = map(matches.get_nth(index).get_value, ("x", "y", "score"))
        print(f"time={seconds:.3f} x={x:.2f} y={y:.2f} score={score:.3f}")


def find(template: str, video: str) -> None:
    pipeline = Gst.parse_launch(
        "filesrc name=file ! decodebin ! videoconvert ! cudatemplatematch name=match max-matches=100 ! fakesink"
    )
    # As properties, file names need no quoting.
    pipeline.get_by_name("match").set_property("template", template)
    pipeline.get_by_name("file").set_property("location", video)
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while (message := pipeline.get_bus().timed_pop(Gst.CLOCK_TIME_NONE)).type != Gst.MessageType.EOS:
            if message.type == Gst.MessageType.ERROR:
                raise message.parse_error()[0]
            if message.has_name("template_match"):
                print_matches(message.get_structure())
    finally:
        pipeline.set_state(Gst.State.NULL)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Gst.init([])
    try:
        find(sys.argv[1], sys.argv[2])
    except GLib.Error as error:
        sys.exit(error.message)
