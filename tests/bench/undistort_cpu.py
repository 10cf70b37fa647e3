#!/usr/bin/env python3
"""Times cudaundistort's CPU back end beside cameraundistort, on the same cores and the same 1080p NV12 frames.

It needs a gst-launch-1.0 that finds the plugin and GStreamer's OpenCV elements.
"""

import resource
import subprocess
import time

FRAMES = 100
SOURCE = "videotestsrc num-buffers=1 pattern=snow ! video/x-raw,format=NV12,width=1920,height=1080 ! imagefreeze"


def matrix(name, rows, values):
    shape = f"<rows>{rows}</rows><cols>{len(values.split()) // rows}</cols>"
    return f"<{name} type_id='opencv-matrix'>{shape}<dt>d</dt><data>{values}</data></{name}>"


SETTINGS = (
    "settings=<?xml version='1.0'?><opencv_storage>"
    + matrix("cameraMatrix", 3, "1056 0 960 0 1056 540 0 0 1")
    + matrix("distCoeffs", 5, "-0.28 0.07 0 0 0")
    + "</opencv_storage>"
)


def seconds(elements, frames):
    """On the clock, and of all threads together."""

    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    command = f"gst-launch-1.0 -q {SOURCE} num-buffers={frames} ! {elements} ! video/x-raw,format=NV12 ! fakesink"
    before = now()
    subprocess.run([SETTINGS if word == "LENS" else word for word in command.split()], check=True)
    return [end - start for start, end in zip(before, now(), strict=True)]


def milliseconds_a_frame(elements):
    """The best of three, less the cost of starting and of two frames."""
    short, long = (map(min, *(seconds(elements, frames) for _ in range(3))) for frames in (2, FRAMES + 2))
    return [1000 * (b - a) / FRAMES for a, b in zip(short, long, strict=True)]


def main():
    print("milliseconds a frame on the clock (and of CPU time)")
    peer = milliseconds_a_frame("videoconvert ! cameraundistort LENS ! videoconvert")
    print(f"videoconvert ! cameraundistort ! videoconvert {peer[0]:7.1f} ({peer[1]:5.1f})")
    for interpolation in ("linear", "cubic"):
        ours = milliseconds_a_frame(f"cudaundistort backend=cpu alpha=0 interpolation={interpolation} LENS")
        ratios = f"{peer[0] / ours[0]:.1f}x ({peer[1] / ours[1]:.1f}x)"
        print(f"cudaundistort, {interpolation:31}{ours[0]:7.1f} ({ours[1]:5.1f})  {ratios}")


if __name__ == "__main__":
    main()
