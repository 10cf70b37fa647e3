#!/usr/bin/env python3
"""Measures cudaundistort's geometry: source positions against OpenCV's, and the flatness of chessboards.

It needs NumPy, scikit-image, OpenCV with its contrib modules, a gst-launch-1.0 that finds the plugin, and real
calibrations and photographs in the folder that CUDAFFT_TEST_DATA names.
"""

import csv
import os
import re
from pathlib import Path

import cv2
import numpy as np
from quality import through_gstreamer

DATA = Path(os.environ["CUDAFFT_TEST_DATA"])
PERIOD = 256  # of the ramps, in pixels


def undistort(frames, properties):
    """Returns the grey frames undistorted, and the camera matrix and rectification that were announced."""
    output, log = through_gstreamer(frames, ["cudaundistort", *properties])
    matrices = (re.search(name + r"=\(double\)<([^>]*)>", log)[1] for name in ("camera-matrix", "rectification"))
    return output, *(np.array(text.split(","), float).reshape(3, 3) for text in matrices)


def expected_positions(model, camera, k, rectification, projection, size):
    if re.search("fisheye|equi|kb4|Kannala", model):
        return cv2.fisheye.initUndistortRectifyMap(camera, k[:4], rectification, projection, size, cv2.CV_32FC1)
    if not re.search("omni|MEI|ds|eucm", model):
        return cv2.initUndistortRectifyMap(camera, k, rectification, projection, size, cv2.CV_32FC1)
    pixels = np.stack([*np.meshgrid(*map(np.arange, size)), np.ones(size[::-1])], -1)
    rays = pixels @ np.linalg.inv(projection @ rectification).T
    x, y, z = np.moveaxis(rays / np.linalg.norm(rays, axis=-1, keepdims=True), -1, 0)
    if "eucm" in model:
        depth = k[0] * np.sqrt(k[1] * (x * x + y * y) + z * z) + (1 - k[0]) * z
    elif "ds" in model:
        depth = k[1] * np.sqrt(x * x + y * y + (z + k[0]) ** 2) + (1 - k[1]) * (z + k[0])
    else:
        # The unified model is Brown's, seen from xi behind the sphere's centre.
        points = np.stack([x, y, z + k[0]], -1).reshape(-1, 1, 3)
        chunks = (
            cv2.projectPoints(part, np.zeros(3), np.zeros(3), camera, k[1:])[0] for part in np.array_split(points, 16)
        )
        return np.concatenate(list(chunks)).reshape(*x.shape, 2).transpose(2, 0, 1)
    return camera[0, 0] * x / depth + camera[0, 2], camera[1, 1] * y / depth + camera[1, 2]


def position_error(row, alpha):
    """The worst, in pixels, as sawtooth ramps show it; and the share of the frame that was compared."""
    name, selector, model, width, height, fx, fy, cx, cy, coefficients = row[:1] + row[5:14]
    size = (int(width or round(float(cx) / 2) * 4), int(height or round(float(cy) / 2) * 4))
    camera = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]], float)
    ramps = (np.stack(np.meshgrid(*map(np.arange, size))) % PERIOD * (65536 // PERIOD)).astype(np.uint16)
    properties = [f"calibration={DATA / 'calibrations' / name}", f"alpha={alpha}", "interpolation=linear"]
    properties += [f"camera={selector}"] * bool(selector) + ["model=fisheye"] * ("noflag" in name)
    output, projection, rectification = undistort(ramps, [*properties, "background=0xffffffff"])
    expected = np.array(
        expected_positions(model, camera, np.array(coefficients.split(), float), rectification, projection, size)
    )
    usable = (expected > 0) & (expected < np.reshape(size, (2, 1, 1)) - 1) & (abs(expected % PERIOD - 127.5) < 127.4)
    # White is beyond a fold, where OpenCV draws a second picture.
    usable = usable.all(0) & (output[0] < 65535)
    return np.hypot(*(output / (65536 / PERIOD) - expected % PERIOD))[usable].max(), usable.mean()


def distance_from_flat(picture):
    """The RMS distance of a 9x6 board's corners from the best homography of a grid."""
    found, corners = cv2.findChessboardCorners(picture, (9, 6))
    assert found
    corners = cv2.cornerSubPix(picture, corners, (5, 5), (-1, -1), (cv2.TERM_CRITERIA_COUNT, 50, 0)).reshape(-1, 1, 2)
    grid = np.mgrid[:9, :6].T.reshape(-1, 1, 2).astype(np.float32)
    fitted = cv2.perspectiveTransform(grid, cv2.findHomography(grid, corners)[0])
    return np.sqrt(np.mean(np.sum((fitted - corners) ** 2, -1)))


def main():
    for name in ("opencv_left03.jpg", "opencv_left12.jpg"):
        picture = cv2.imread(str(DATA / "pictures" / name), cv2.IMREAD_GRAYSCALE)
        flat = undistort(picture[None], [f"calibration={DATA}/calibrations/opencv_left_intrinsics.yml"])[0][0]
        print(f"{name}: {distance_from_flat(picture):.2f} px from flat before, {distance_from_flat(flat):.2f} after")
    with (DATA / "calibrations/INDEX.tsv").open() as index:
        for row in list(csv.reader(index, delimiter="\t"))[1:]:
            results = ((alpha, *position_error(row, alpha)) for alpha in (-1, 1))
            print(
                f"{row[0]:42}{row[5]:8}",
                *(f"alpha {a}: {error:.4f} px over {share:4.0%}" for a, error, share in results),
            )


if __name__ == "__main__":
    main()
