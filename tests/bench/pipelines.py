#!/usr/bin/env python3
"""Times the elements in whole pipelines, from outside, through gst-launch-1.0.

    GST_PLUGIN_PATH=build/gst tests/bench/pipelines.py [--core FILE] [--effort N] [--only JOB] [TABLE...]

One NV12 frame of noise is repeated, so that the source costs next to nothing. The time is gst-launch's own, from
PLAYING to the end of the stream: it leaves out starting CUDA and planning, and takes in all queued GPU work.
Given the saved output of `bench` on the same card, rows show the core's time too, and whether the target is met.
"""

import argparse
import os
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

CUDA = "video/x-raw(memory:CUDAMemory)"
SYSTEM = "video/x-raw"
SINK = "fakesink enable-last-sample=false"
FULL_HD = (1920, 1080)
EIGHT_K = (7680, 4320)
STREAMS = 32


@dataclass(frozen=True)
class Job:
    name: str
    element: str
    scale: float = 1
    bench_row: str = ""
    core: float | None = None

    def chain(self, memory: str, size: tuple[int, int] = FULL_HD, properties: str = "") -> str:
        width, height = size
        element = self.element.format(focal=width * 0.55, x=width / 2, y=height / 2)
        return (
            f"{element} {properties} ! {memory},width={round(width * self.scale)},height={round(height * self.scale)}"
        )


JOBS = [
    Job("rotate 10 degrees", "cudafftrotate degrees=10", bench_row="rotate 10, NV12"),
    Job("scale by 2", "cudafftscale", 2, bench_row="scale to 3840x2160, NV12"),
    Job("denoise, Gaussian", "cudafftdenoise method=gaussian radius=1.5", bench_row="Gaussian of radius 1.5, NV12"),
    Job("denoise, the defaults", "cudafftdenoise", bench_row="denoise, defaults, NV12"),
    Job(
        "undistort, cubic",
        "cudaundistort camera-matrix=<{focal},{focal},{x},{y}> coefficients=<-0.28,0.07,0,0,0>",
        bench_row="undistort cubic NV12",
    ),
    Job("match 64x64", "cudatemplatematch template-region=<100,100,64,64>", bench_row="match, 64x64, NV12"),
]

# The microseconds that a pipeline may add to the core's time, with a 1080p frame at both ends.
ALLOWANCES = {"CUDA": 15, "pinned": 160, "pageable": 450}
LEAST_SHARE = 0.8  # of the core's throughput, for many streams together

# How the frame gets to where it is repeated from. An idle cudafftrotate offers its pool upstream, and uploads
# where the caps ask it to.
FEEDS = {
    "CUDA": (f"cudafftrotate ! {CUDA}", CUDA),
    "pinned": (f"cudafftrotate ! {SYSTEM}", SYSTEM),
    "pageable": ("identity drop-allocation=true", SYSTEM),
}


def source(feed: str, frames: int, size: tuple[int, int] = FULL_HD) -> str:
    caps = f"{SYSTEM},format=NV12,width={size[0]},height={size[1]},framerate=25/1"
    return f"videotestsrc num-buffers=1 pattern=snow ! {caps} ! {FEEDS[feed][0]} ! imagefreeze num-buffers={frames}"


def launch(description: str, debug: str = "") -> str:
    result = subprocess.run(
        ["gst-launch-1.0", "--no-position", *description.split()],
        env={**os.environ, "GST_DEBUG": debug, "GST_DEBUG_NO_COLOR": "1", "LC_ALL": "C"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if result.returncode != 0 or "running on the CPU" in result.stdout:
        sys.exit(f"{description}\n{result.stdout}")
    return result.stdout


def microseconds(feed: str, middle: str, effort: float, size: tuple[int, int] = FULL_HD, streams: int = 1) -> float:
    """The time for each frame, over all streams. The first of each stream passes before the clock starts."""
    frames = max(1, round(effort * (4000 if feed == "CUDA" else 600) / streams))
    output = launch(" ".join([f"{source(feed, frames + 1, size)} ! {middle} ! {SINK}"] * streams))
    hours, minutes, seconds = re.findall(r"Execution ended after (\d+):(\d+):([\d.]+)", output)[0]
    return (int(hours) * 3600 + int(minutes) * 60 + float(seconds)) * 1e6 / (frames * streams)


def print_row(name: str, cells: list) -> None:
    print(f"{name:38}" + "".join(f"{cell:>16}" if isinstance(cell, str) else f"{cell:16.1f}" for cell in cells))
    sys.stdout.flush()


def judged(time: float, most: float | None) -> str:
    return f"{time:.1f}" + ("" if most is None else " met" if time <= most else " MISSED")


def memory_table(jobs: list[Job], effort: float) -> None:
    print_row("microseconds a frame, NV12 1080p", ["core", *FEEDS])
    for job in jobs:
        cells = [job.core or ""]
        for feed, (_, memory) in FEEDS.items():
            most = job.core + ALLOWANCES[feed] if job.core and (memory == CUDA or job.scale == 1) else None
            cells.append(judged(microseconds(feed, job.chain(memory), effort), most))
        print_row(job.name, cells)


def peers_table(_jobs: list[Job], effort: float) -> None:
    print_row("microseconds a frame, NV12 1080p", ["time", "input"])
    for name, feed, middle in [
        ("cudascale (bilinear) by 2", "CUDA", Job("", "cudascale", 2).chain(CUDA)),
        ("cudaupload ! cudadownload", "pageable", f"cudaupload ! {CUDA} ! cudadownload ! {SYSTEM}"),
        ("our upload and download alone", "pinned", f"cudafftrotate ! {CUDA} ! cudafftrotate ! {SYSTEM}"),
        ("the source and sink alone", "CUDA", "identity"),
    ]:
        print_row(name, [microseconds(feed, middle, effort), feed])


def streams_table(jobs: list[Job], effort: float) -> None:
    print_row("microseconds a frame, in one process", ["core", f"{STREAMS} pipelines"])
    for job in jobs:
        time = microseconds("CUDA", job.chain(CUDA), 2 * effort, streams=STREAMS)
        print_row(job.name, [job.core or "", judged(time, job.core and job.core / LEAST_SHARE)])


def growth_table(jobs: list[Job], effort: float) -> None:
    print_row("microseconds a frame, NV12 8K", ["CUDA", "for each 1080p"])
    for job in jobs:
        time = microseconds("CUDA", job.chain(CUDA, EIGHT_K), effort / 16, EIGHT_K)
        print_row(job.name, [time, time / 16])


def plan_costs(jobs: list[Job], size: tuple[int, int]) -> list[list[float]]:
    """For each job: the milliseconds to plan and to queue the first frame, and the float32 copies of its larger
    frame that it holds. A tee with no queues runs them one after another, and the plugin's debug log tells."""
    branches = [f"t. ! {job.chain(CUDA, size, f'name=job{i}')} ! {SINK} async=false" for i, job in enumerate(jobs)]
    log = launch(f"{source('CUDA', 4, size)} ! tee name=t {' '.join(branches)}", "cudafft:4")
    costs = []
    for i, job in enumerate(jobs):
        plan, first, held = (
            [float(number) for number in re.findall(rf"<job{i}> {words} ([\d.]+)", log)]
            for words in ("planned for the GPU in", "the first frame took", "the plan held")
        )
        costs.append([sum(plan), sum(first), max(held) / (4 * 1.5 * size[0] * size[1] * max(job.scale, 1) ** 2)])
    return costs


def plans_table(jobs: list[Job], _effort: float) -> None:
    print_row("plans", [f"{size} {what}" for size in ("1080p", "8K") for what in ("plan ms", "frame ms", "copies")])
    for job, small, large in zip(jobs, plan_costs(jobs, FULL_HD), plan_costs(jobs, EIGHT_K), strict=True):
        print_row(job.name, small + large)


def with_core_time(job: Job, bench_output: str) -> Job:
    row = re.search(rf"^{re.escape(job.bench_row)} +1920x1080 +([\d.]+)", bench_output, re.MULTILINE)
    return replace(job, core=float(row[1])) if row else job


def main() -> None:
    tables = {
        "memory": memory_table,
        "peers": peers_table,
        "streams": streams_table,
        "growth": growth_table,
        "plans": plans_table,
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--core", type=Path, metavar="FILE", help="what bench printed")
    parser.add_argument("--effort", type=float, default=1, help="multiplies the number of frames")
    parser.add_argument("--only", default="", metavar="JOB", help="the jobs whose names match this regular expression")
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of: {', '.join(tables)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.tables) - set(tables):
        parser.error(f"there is no table '{unknown.pop()}'")
    bench_output = arguments.core.read_text() if arguments.core else ""
    jobs = [with_core_time(job, bench_output) for job in JOBS if re.search(arguments.only, job.name)]
    for name in arguments.tables or tables:
        tables[name](jobs, arguments.effort)
        print()


if __name__ == "__main__":
    main()
