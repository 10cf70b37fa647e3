"""Lays pictures out, with captions."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

CELL_WIDTH = 640
CAPTION_HEIGHT = 32
GAP = 6


def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans-Bold.ttf", size)


def with_detail(picture: Image.Image) -> Image.Image:
    """The picture at a cell's width, above its middle magnified with the pixels left square."""
    whole = ImageOps.contain(picture, (CELL_WIDTH, CELL_WIDTH), Image.Resampling.LANCZOS)
    width, height = picture.width / 4, picture.width / 4 * whole.height / 2 / whole.width
    left, top = (picture.width - width) / 2, (picture.height - height) / 2
    size = whole.width, max(whole.height // 2, 1)
    detail = picture.resize(size, Image.Resampling.NEAREST, (left, top, left + width, top + height))
    cell = Image.new("RGB", (whole.width, whole.height + GAP + detail.height), "white")
    cell.paste(whole)
    cell.paste(detail, (0, whole.height + GAP))
    return cell


def sheet(pictures: Sequence[tuple[str, Image.Image]], columns: int) -> Image.Image:
    cells = [with_detail(picture) for _, picture in pictures]
    across = max(cell.width for cell in cells) + GAP
    down = max(cell.height for cell in cells) + CAPTION_HEIGHT
    page = Image.new("RGB", (columns * across - GAP, -(-len(cells) // columns) * down), "white")
    draw = ImageDraw.Draw(page)
    for i, ((caption, _), cell) in enumerate(zip(pictures, cells, strict=True)):
        x, y = i % columns * across, i // columns * down
        draw.text((x + GAP, y + CAPTION_HEIGHT / 2), caption, "black", font(17), "lm")
        page.paste(cell, (x, y + CAPTION_HEIGHT))
    return page
