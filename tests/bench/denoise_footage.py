"""Tables of cudafftdenoise's defaults on footage that misleads a noise estimate."""

import argparse

import cv2
import numpy as np
from denoise_runners import ours, with_noise
from quality import OTHERS, SIX, Frames, heading, photos, psnr, row
from scipy import ndimage

CLEAN = "astronaut.png coffee.png chelsea.png motorcycle_left.png rocket.jpg retina.jpg".split()


def each_psnr(result: Frames, clean: Frames) -> Frames:
    return np.array([psnr(result[[i]], clean[[i]]) for i in range(len(clean))])


def gains(noisy: Frames, clean: Frames) -> Frames:
    return each_psnr(ours(noisy)[0], clean) - each_psnr(noisy, clean)


def page_of_text(height: int, line_type: int) -> Frames:
    page = np.full((height, 384), 235, np.uint8)
    random = np.random.default_rng(1)
    for y in range(8, height, 9):
        line = "".join(random.choice(list("abcdefghijklmnopqrstuvwxyzABCDEFG0123456789    "), 110))
        cv2.putText(page, line, (0, y), cv2.FONT_HERSHEY_SIMPLEX, 0.3, (20,), 1, line_type)
    return page


def in_the_wind(picture: Frames) -> Frames:
    """Five frames, in which each part of the picture moves its own way by about 0.4 pixels."""
    random = np.random.default_rng(1)
    frames = []
    for _ in range(5):
        gusts = ndimage.gaussian_filter(random.standard_normal((2, *picture.shape)), 3, axes=(1, 2))
        places = np.indices(picture.shape) + 0.4 * gusts / gusts.std()
        frames.append(ndimage.map_coordinates(picture.astype(float), places, order=5, mode="mirror"))
    return np.clip(np.round(np.stack(frames)), 0, 255)


def clean_table(_: argparse.Namespace) -> None:
    heading("dB that a clean picture keeps", ["first frame", "second frame"])
    pictures = {name: photos([name]) for name in [*SIX, *OTHERS, "gravel.png", "grass.png"]}
    pictures |= {f"{name}, RGB": photos([name], in_colour=True) for name in [*CLEAN, "ihc.png"]}
    for name, picture in pictures.items():
        clean = np.repeat(picture, 2, axis=0)
        row(name, list(each_psnr(ours(clean)[0], clean)))
    for speed in (0, 1):
        page = page_of_text(300, cv2.LINE_AA)
        clean = np.stack([page[speed * i :][:288] for i in range(4)])
        kept = each_psnr(ours(clean)[0], clean)
        row(f"small text, scrolling by {speed}", [kept[0], kept[1:].min()])
    small = cv2.resize(page_of_text(384, cv2.LINE_AA), (256, 256), interpolation=cv2.INTER_AREA)
    others = {
        "letters 3 pixels wide, in colour": np.round(small[..., None] * [0.9, 0.8, 0.4] + [20, 30, 110]),
        "the lawn in `camera`": photos(["camera.png"], side=512)[0, -200:, -200:],
    }
    for name, picture in others.items():
        clean = np.stack([picture] * 2)
        row(name, list(each_psnr(ours(clean)[0], clean)))
    clean = in_the_wind(photos(["grass.png"])[0])
    kept = each_psnr(ours(clean)[0], clean)
    row("grass.png in the wind", [kept[0], kept[1:].min()])
    for name in ("gravel.png", "grass.png", "ihc.png"):
        whole = photos([name], side=512)[0]
        for speed in (50, 75):
            clean = np.stack([whole[:288, speed * i :][:, :288] for i in range(3)])
            kept = each_psnr(ours(clean)[0], clean)
            row(f"{name}, moving by {speed}", [kept[0], kept[1:].min()])


def light_table(_: argparse.Namespace) -> None:
    lights = {
        "steady": [1.0] * 10,
        "one frame 1.3 times as bright": [1.3 if i == 5 else 1 for i in range(10)],
        "an exposure step of 0.8": [0.8 if i >= 5 else 1 for i in range(10)],
        "8% flicker": [1 + 0.08 * (-1) ** i for i in range(10)],
    }
    names = ["astronaut.png", "camera.png", "coffee.png", "brick.png"]
    heading("dB gained at sigma 3, by the worst frame", names)
    for name, light in lights.items():
        cleans = [np.minimum(photo * np.array(light)[:, None, None], 255) for photo in photos(names)]
        row(name, [gains(with_noise(clean, 3), clean).min() for clean in cleans])


def oddity_table(_: argparse.Namespace) -> None:
    heading("", ["measured"])
    clean = np.repeat(photos(["astronaut.png"]), 60, axis=0)
    noisy = with_noise(clean, 10)
    result = ours(noisy[[*range(8), *[7] * 40]])[0]
    row("a freeze of 40 frames: most levels changed", [np.abs(result[8:].astype(int) - result[7]).max()])
    mean = noisy.mean(axis=0, keepdims=True)
    row("60 still frames: dB over their mean", [psnr(ours(noisy)[0][-1:], clean[:1]) - psnr(mean, clean[:1])])

    inset = (slice(None), slice(100, 236), slice(300, 436))
    truth = clean[:3, 60:196, 60:196]
    y, x = np.indices((480, 640))
    for name, backdrop in {"flat graphics": 30 + x // 80 * 25, "a gradient": 30 + np.hypot(x, y) / 4}.items():
        graphics = np.round(np.stack([backdrop] * 3))
        graphics[inset] = with_noise(truth, 10)
        gained = each_psnr(ours(graphics)[0][inset], truth) - each_psnr(graphics[inset], truth)
        row(f"a noisy inset, 6% of {name}: dB gained", [gained.min()])

    clean = photos(["rocket.jpg"])
    noisy = with_noise(clean, 8)
    for scale in (4, 257):
        result = ours(noisy, scale=scale)[0]
        row(f"GRAY16, levels times {scale}: dB gained", [psnr(result, clean) - psnr(noisy, clean)])

    clean = np.full((24, 128, 256), 100.0)
    for i, frame in enumerate(clean):
        frame[40 + i :][:2, 20 + 7 * i :][:, :2] += 30
    result = ours(with_noise(clean, 5))[0]
    row("a moving 2x2 dot of 6 sigma: % left", [100 * (result[4:][clean[4:] > 100].mean() - 100) / 30])
