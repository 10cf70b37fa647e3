#!/usr/bin/env python3
"""Measures cudatemplatematch's sub-pixel error on photos, beside a parabola through OpenCV's scores.

Each photo is moved by known fractions of a pixel, through its spectrum in float64, and rounded to 8 bits. It needs
SciPy, OpenCV, scikit-image's photos, and a gst-launch-1.0 that finds the plugin.
"""

import re
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from scipy import fft, ndimage
from skimage import data

SIDE = 256
PHOTOS = ("camera", "astronaut", "coffee", "chelsea", "brick")
CORNERS = [(x, y) for x in (32, 96, 160) for y in (32, 96, 160)]
SHIFTS = 8
random = np.random.default_rng(1)


def centre(name):
    photo = getattr(data, name)()
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) if photo.ndim == 3 else photo
    top, left = ((size - SIDE) // 2 for size in grey.shape)
    return grey[top : top + SIDE, left : left + SIDE]


def moved(photo, shift, noise):
    spectrum = fft.fft2(np.pad(photo.astype(float), (0, SIDE), "symmetric"))
    exact = fft.ifft2(ndimage.fourier_shift(spectrum, shift[::-1])).real[:SIDE, :SIDE]
    return np.clip(np.rint(exact + random.normal(0, noise, exact.shape)), 0, 255).astype(np.uint8)


def ours(frames, templates, folder):
    """Positions by frame and template."""
    names = [f"{index}.png" for index in range(len(templates))]
    for name, template in zip(names, templates, strict=True):
        cv2.imwrite(str(folder / name), template)
    np.array(frames).tofile(folder / "frames")
    pipeline = (
        f"filesrc location=frames ! rawvideoparse format=gray8 width={SIDE} height={SIDE}"
        f" ! cudatemplatematch threshold=0 templates=<{','.join(names)}> ! fakesink"
    )
    log = subprocess.check_output(["gst-launch-1.0", "-m", *pipeline.split()], cwd=folder, text=True)
    match = r"match, x=\(double\)([^,]+), y=\(double\)([^,]+),.*?template=\(uint\)(\d+)"
    lines = [line for line in log.replace("\\", "").splitlines() if "template_match," in line]
    found = np.array([sorted(re.findall(match, line), key=lambda one: int(one[2])) for line in lines], float)
    return found[..., :2]


def parabola(frame, template):
    scores = np.pad(cv2.matchTemplate(frame, template, cv2.TM_CCOEFF_NORMED), 1, constant_values=-1)
    x, y = cv2.minMaxLoc(scores)[3]
    lines = (scores[y, x - 1 : x + 2], scores[y - 1 : y + 2, x])
    return np.array([x - 1, y - 1]) + [(a - c) / (2 * (a - 2 * b + c)) for a, b, c in lines]


def errors(side, noise, folder):
    for photo in map(centre, PHOTOS):
        # A template needs something to hold on to: of nine, the five with the most contrast.
        corners = sorted(CORNERS, key=lambda at: -photo[at[1] : at[1] + side, at[0] : at[0] + side].std())[:5]
        templates = [photo[y : y + side, x : x + side] for x, y in corners]
        shifts = random.uniform(-0.5, 0.5, (SHIFTS, 2))
        frames = [moved(photo, shift, noise) for shift in shifts]
        peer = [[parabola(frame, template) for template in templates] for frame in frames]
        yield np.array([ours(frames, templates, folder), peer]) - (shifts[:, None] + corners)


def main():
    print("| template | noise | cases | `cudatemplatematch` | its worst | OpenCV and a parabola |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for side, noise in ((64, 0), (64, 5), (32, 0), (32, 5), (16, 0)):
            distances = np.linalg.norm(np.concatenate(list(errors(side, noise, Path(folder))), axis=1), axis=-1)
            # Where OpenCV lands elsewhere, the template is ambiguous: that is no matter of refinement.
            own, peer = distances[:, distances[1] < 1.5]
            rms = [np.sqrt(np.mean(values**2)) for values in (own, peer)]
            print(f"| {side}x{side} | {noise} | {own.size} | {rms[0]:.3f} | {own.max():.3f} | {rms[1]:.3f} |")


if __name__ == "__main__":
    main()
