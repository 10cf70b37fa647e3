#!/usr/bin/env python3
"""Times cudafftdenoise's CPU back end beside ffmpeg's denoisers, on the same cores and the same 1080p frames.

It needs NumPy, ffmpeg, and a gst-launch-1.0 that finds the plugin.
"""

import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from denoise_runners import with_noise

WIDTH, HEIGHT = 1920, 1080
FRAME_BYTES = WIDTH * HEIGHT * 3 // 2
# Ours, the peer with its default sizes, and frames to time.
RACES = (
    ("preset=fast temporal=false", "fftdnoiz=sigma=25", 40),
    ("preset=balanced temporal=false", "nlmeans=s=7", 6),
    ("preset=balanced temporal=true", "fftdnoiz=sigma=25:prev=1:next=1", 20),
)


def seconds(command: str, folder: str) -> tuple[float, float]:
    """On the clock, and of all threads together."""

    def now() -> tuple[float, float]:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = now()
    subprocess.run(command.split(), cwd=folder, check=True, stdin=subprocess.DEVNULL)
    after = now()
    return after[0] - before[0], after[1] - before[1]


def milliseconds_a_frame(command: Callable[[str], str], frames: int, folder: str) -> tuple[float, float]:
    """The best of three, less the cost of starting and of two frames."""
    short, long = (np.min([seconds(command(name), folder) for _ in range(3)], axis=0) for name in ("2", str(frames + 2)))
    wall, cpu = 1000 * (long - short) / frames
    return wall, cpu


def race(properties: str, peer: str, frames: int, folder: str) -> None:
    def ours(name: str) -> str:
        source = f"filesrc location={name} blocksize={FRAME_BYTES} ! rawvideoparse format=i420 width={WIDTH} height={HEIGHT}"
        return f"gst-launch-1.0 -q {source} ! cudafftdenoise backend=cpu {properties} ! fakesink"

    def theirs(name: str) -> str:
        return f"ffmpeg -v error -f rawvideo -pix_fmt yuv420p -s {WIDTH}x{HEIGHT} -i {name} -vf {peer} -f null -"

    pair = with_noise(np.full((2, FRAME_BYTES), 128, np.float32), 10).tobytes()
    for count in (2, frames + 2):
        (Path(folder) / str(count)).write_bytes(pair * (count // 2))
    a, b = (milliseconds_a_frame(command, frames, folder) for command in (ours, theirs))
    print(f"{properties:31}{a[0]:7.1f} ({a[1]:6.1f})  {peer:32}{b[0]:7.1f} ({b[1]:6.1f}) {b[0] / a[0]:6.1f}x ({b[1] / a[1]:.1f}x)")


def main() -> None:
    print("milliseconds for a frame of I420 on the clock (and of CPU time)")
    with tempfile.TemporaryDirectory() as folder:
        for properties, peer, frames in RACES:
            race(properties, peer, frames, folder)


if __name__ == "__main__":
    main()
