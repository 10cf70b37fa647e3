#!/usr/bin/env python3
"""Prints the PSNR of cudafftscale and cudafftrotate beside their peers', on six photos.

It needs NumPy, SciPy, OpenCV, scikit-image, ffmpeg, and a gst-launch-1.0 that finds the plugin.
"""

import cv2
import numpy as np
from quality import OTHERS, SIX, Frames, ffmpeg, heading, photos, psnr, raw_input, row, through_gstreamer
from scipy import fft, ndimage

SIDE = 288
MIDDLE = (SIDE - 1) / 2
FINENESS = 4  # of the grid on which ideal interpolation is worked out
DISC = np.hypot(*(np.indices((SIDE, SIDE)) - MIDDLE)) < 0.45 * SIDE


def through(frames: Frames, chain: list[str]) -> Frames:
    return through_gstreamer(frames, " ! ".join(chain).split())[0]


def scaled(frames: Frames, element: str, side: int) -> Frames:
    return through(frames, [f"{element} ! video/x-raw,width={size},height={size}" for size in (side, SIDE)])


def scaled_by_ffmpeg(frames: Frames, side: int) -> Frames:
    graph = ",".join(f"scale={size}:{size}:flags=lanczos+accurate_rnd" for size in (side, SIDE))
    data = ffmpeg([*raw_input(frames, "gray"), "-vf", graph, "-f", "rawvideo", "-"], frames.tobytes())
    return np.frombuffer(data, np.uint8).reshape(frames.shape)


def turned(frames: Frames, angles: list[float], properties: str = "") -> Frames:
    return through(frames, [f"cudafftrotate degrees={degrees} {properties}" for degrees in angles])


def turned_by_opencv(frames: Frames, angles: list[float]) -> Frames:
    for degrees in angles:
        matrix = cv2.getRotationMatrix2D((MIDDLE, MIDDLE), degrees, 1)
        frames = np.stack([cv2.warpAffine(frame, matrix, (SIDE, SIDE), flags=cv2.INTER_LANCZOS4) for frame in frames])
    return frames


def band_limited(frames: Frames) -> Frames:
    """Spline coefficients of the mirrored frames' sinc interpolation, on the fine grid."""
    bins = fft.dctn(frames.astype(float), axes=(1, 2))
    fine = fft.idctn(bins, s=(FINENESS * SIDE,) * 2, axes=(1, 2)) * FINENESS**2
    return np.stack([ndimage.spline_filter(frame, 5) for frame in fine])


def turned_ideally(fine: Frames, degrees: float) -> Frames:
    """The disc alone."""
    y, x = np.array(np.nonzero(DISC)) - MIDDLE
    source = (x + 1j * y) * np.exp(1j * np.radians(degrees)) + MIDDLE * (1 + 1j)
    places = (np.array([source.imag, source.real]) + 0.5) * FINENESS - 0.5
    return np.clip([ndimage.map_coordinates(frame, places, order=5, prefilter=False) for frame in fine], 0, 255)


def scale_table(frames: Frames) -> None:
    sides = (SIDE // 2, SIDE * 2 // 3)
    heading("dB, down and up again", ["by 2", "by 1.5"])
    for element in ("cudafftscale", "cudafftscale rolloff=0", "videoscale method=lanczos"):
        row(element, [psnr(scaled(frames, element, side), frames) for side in sides])
    row("ffmpeg's Lanczos", [psnr(scaled_by_ffmpeg(frames, side), frames) for side in sides])


def one_turn_table(frames: Frames) -> None:
    angles = (0.1, 1, 5, 10, 12, 13, 20, 30, 40, 45)
    fine = band_limited(frames)
    ideals = [turned_ideally(fine, degrees) for degrees in angles]
    heading("dB against ideal interpolation, by degrees", [str(degrees) for degrees in angles])
    for properties in ("", "oversample=1", "oversample=1.25", "oversample=1.5"):
        results = (turned(frames, [degrees], properties)[:, DISC] for degrees in angles)
        row(properties or "cudafftrotate", list(map(psnr, results, ideals)))
    row("OpenCV's Lanczos4", list(map(psnr, (turned_by_opencv(frames, [a])[:, DISC] for a in angles), ideals)))


def round_trip_table(frames: Frames) -> None:
    trips: list[list[float]] = [[30, -30], [10] * 36]
    heading("dB, back at the start", ["30 degrees and back", "36 turns of 10"])
    for properties in ("", "oversample=1"):
        row(
            properties or "cudafftrotate",
            [psnr(turned(frames, t, properties)[:, DISC], frames[:, DISC]) for t in trips],
        )
    row("OpenCV's Lanczos4", [psnr(turned_by_opencv(frames, trip)[:, DISC], frames[:, DISC]) for trip in trips])

    wide = stepped = frames.astype("<u2") * 257
    for _ in range(10):
        stepped = turned(stepped, [0.01] * 100)
    agreement = psnr(stepped[:, DISC] / 257, turned(wide, [10])[:, DISC] / 257)
    print(f"\nGRAY16, 1000 steps of 0.01 degrees against one of 10: {agreement:.2f} dB")


def main() -> None:
    for title, names in (("The six photos", SIX), ("Six others", OTHERS)):
        print(f"\n{title}")
        for table in (scale_table, one_turn_table, round_trip_table):
            table(photos(names, side=SIDE))


if __name__ == "__main__":
    main()
