"""Draws a screen with Pillow's built-in font, so that no system's fonts or theme change how hard it is to read."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from workprint.assist.screens import BUTTONS, Screen

WIDTH, HEIGHT = 640, 400
BUTTON_BOXES = {label: (24 + 152 * n, 336, 160 + 152 * n, 380) for n, label in enumerate(BUTTONS)}
_COLUMNS = (24, 220, 440)
_INK, _SOFT_INK, _BAND, _PAPER = 0, 70, 228, 255

_font = cache(ImageFont.load_default)


def draw(screen: Screen) -> Image.Image:
    picture = Image.new("L", (WIDTH, HEIGHT), _PAPER)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((0, 0, WIDTH, 44), _BAND)
    pen.text((24, 22), screen.title, _INK, _font(22), "lm")
    pen.text((24, 70), screen.instruction, _INK, _font(21), "lm")
    for line, row in enumerate((screen.headings, *screen.rows)):
        for left, cell in zip(_COLUMNS, row, strict=True):
            pen.text((left, 112 + 37 * line), cell, _INK if line else _SOFT_INK, _font(24 if line else 18), "lm")
    pen.rectangle((24, 290, WIDTH - 24, 322), outline=_BAND, width=2)
    pen.text((34, 306), "Text field", _SOFT_INK, _font(16), "lm")
    for label, (left, top, right, bottom) in BUTTON_BOXES.items():
        pen.rounded_rectangle((left, top, right, bottom), 6, _BAND)
        pen.text(((left + right) // 2, (top + bottom) // 2), label, _INK, _font(20), "mm")
    return picture
