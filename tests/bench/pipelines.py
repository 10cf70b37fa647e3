#!/usr/bin/env python3
"""Times the elements in whole pipelines, from outside, through gst-launch-1.0.

    GST_PLUGIN_PATH=build/gst tests/bench/pipelines.py [--effort N] [TABLE...]

One NV12 frame of noise is repeated, so that the source costs next to nothing. The time is gst-launch's own, from
PLAYING to the end of the stream: it leaves out starting CUDA and planning, and takes in all queued GPU work.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass

CUDA = "video/x-raw(memory:CUDAMemory)"
SYSTEM = "video/x-raw"


@dataclass(frozen=True)
class Job:
    name: str
    element: str
    scale: float = 1

    def chain(self, memory: str, width: int, height: int) -> str:
        element = self.element.format(focal=width * 0.7, x=width / 2, y=height / 2)
        size = f"width={round(width * self.scale)},height={round(height * self.scale)}"
        return f"{element} ! {memory},{size}"


JOBS = [
    Job("rotate 10 degrees", "cudafftrotate degrees=10"),
    Job("scale by 2", "cudafftscale", 2),
    Job("scale by 2/3", "cudafftscale", 2 / 3),
    Job("denoise, Gaussian", "cudafftdenoise method=gaussian radius=2"),
    Job("denoise, the defaults", "cudafftdenoise"),
    Job("undistort, cubic", "cudaundistort camera-matrix=<{focal},{focal},{x},{y}> coefficients=<-0.25,0.08,0,0>"),
    Job("match 64x64", "cudatemplatematch template-region=<100,100,64,64>"),
]

# How the frame gets to where it is repeated from. An idle cudafftrotate offers its pool upstream, and uploads
# where the caps ask it to.
FEEDS = {
    "CUDA": (f"cudafftrotate ! {CUDA}", CUDA),
    "CUDA, no stream": (f"cudaupload ! {CUDA}", CUDA),
    "pinned": (f"cudafftrotate ! {SYSTEM}", SYSTEM),
    "pageable": ("identity drop-allocation=true", SYSTEM),
}


def branch(feed: str, middle: str, frames: int, width: int = 1920, height: int = 1080) -> str:
    return (
        f"videotestsrc num-buffers=1 pattern=snow ! {SYSTEM},format=NV12,width={width},height={height},framerate=25/1"
        f" ! {feed} ! imagefreeze num-buffers={frames} ! {middle} ! fakesink enable-last-sample=false"
    )


def launch(description: str, debug: str = "") -> str:
    result = subprocess.run(
        ["gst-launch-1.0", *description.split()],
        env={**os.environ, "GST_DEBUG": debug, "GST_DEBUG_NO_COLOR": "1", "LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0 or "running on the CPU" in result.stdout:
        sys.exit(f"{description}\n{result.stdout}")
    return result.stdout


def microseconds(feed: str, middle: str, frames: int, streams: int = 1) -> float:
    """The time for each frame, over all streams. The first of each stream passes before the clock starts."""
    output = launch(" ".join([branch(feed, middle, frames + 1)] * streams))
    hours, minutes, seconds = re.findall(r"Execution ended after (\d+):(\d+):([\d.]+)", output)[0]
    return (int(hours) * 3600 + int(minutes) * 60 + float(seconds)) * 1e6 / (frames * streams)


def frames_for(memory: str, effort: float) -> int:
    return round(effort * (4000 if memory == CUDA else 500))


def memory_table(effort: float) -> None:
    print(f"{'microseconds a frame, NV12 1080p':34}" + "".join(f"{name:>17}" for name in FEEDS))
    for job in JOBS:
        times = [
            microseconds(feed, job.chain(memory, 1920, 1080), frames_for(memory, effort))
            for feed, memory in FEEDS.values()
        ]
        print(f"{job.name:34}" + "".join(f"{time:17.1f}" for time in times), flush=True)


def peers_table(effort: float) -> None:
    for name, feed, middle in [
        ("cudascale (bilinear) by 2", "CUDA", Job("", "cudascale", 2).chain(CUDA, 1920, 1080)),
        ("cudaupload ! cudadownload", "pageable", f"cudaupload ! {CUDA} ! cudadownload ! {SYSTEM}"),
        ("our upload and download alone", "pinned", f"cudafftrotate ! {CUDA} ! cudafftrotate ! {SYSTEM}"),
        ("the source and sink alone", "CUDA", "identity"),
    ]:
        source, memory = FEEDS[feed]
        print(f"{name:34}{microseconds(source, middle, frames_for(memory, effort)):17.1f}  {feed}", flush=True)


def streams_table(effort: float) -> None:
    print(f"{'32 pipelines in one process':34}{'us a frame':>17}")
    for job in JOBS:
        time = microseconds(FEEDS["CUDA"][0], job.chain(CUDA, 1920, 1080), frames_for(CUDA, effort) // 16, 32)
        print(f"{job.name:34}{time:17.1f}", flush=True)


def plans_table(effort: float) -> None:
    """Read from the plugin's debug log. Memory counts in float32 copies of the element's larger frame."""
    del effort
    print(f"{'plans':34}" + "".join(f"{size + ' ' + what:>17}" for size in ("1080p", "8K") for what in ("ms", "copies")))
    for job in JOBS:
        print(f"{job.name:34}", end="")
        for width, height in ((1920, 1080), (7680, 4320)):
            named = Job("", job.element + " name=subject", job.scale)
            log = launch(branch(FEEDS["CUDA"][0], named.chain(CUDA, width, height), 4, width, height), "cudafft:4")
            time = max(float(ms) for ms in re.findall(r"<subject> planned for the GPU in ([\d.]+) ms", log))
            held = max(int(count) for count in re.findall(r"<subject> the plan held (\d+) bytes", log))
            print(f"{time:17.1f}{held / (4 * 1.5 * width * height * max(job.scale, 1) ** 2):17.2f}", end="")
        print(flush=True)


def main() -> None:
    tables = {"memory": memory_table, "peers": peers_table, "streams": streams_table, "plans": plans_table}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--effort", type=float, default=1, help="multiplies the number of frames")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of: {', '.join(tables)}")
    arguments = parser.parse_args()
    for name in arguments.tables or tables:
        if name not in tables:
            parser.error(f"there is no table '{name}'")
        tables[name](arguments.effort)
        print()


if __name__ == "__main__":
    main()
