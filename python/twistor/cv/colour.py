"""Conversions among grey, colour and what cameras deliver."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import twistor as tw

from . import constants as c
from ._function import Function, check, check_image, grey, joined, planes, rounded, saturated


def _colours(src: tw.Expr) -> list[tw.Expr]:
    check_image("src", src, [3, 4])
    return planes(src)[:3]


def _luma(blue: tw.Expr, green: tw.Expr, red: tw.Expr) -> list[tw.Expr]:
    return [rounded(3735 * blue + 19235 * green + 9798 * red, 15)]


def _demosaiced(src: tw.Expr, red_y: int, red_x: int) -> list[tw.Expr]:
    """Blue, green and red by bilinear interpolation, of a mosaic whose first red pixel is at that place."""
    p = grey("src", src)
    height, width = p.shape
    if min(height, width) < 3:
        raise ValueError(f"a Bayer mosaic must be at least 3x3, not {width}x{height}")
    y, x = tw.indices(p.shape)
    in_red_row, in_red_column = (y & 1) == red_y, (x & 1) == red_x
    is_green = in_red_row ^ in_red_column
    down, across = p[-1, 0] + p[1, 0], p[0, -1] + p[0, 1]
    green = tw.where(is_green, p, rounded(down + across, 2))
    of_this_row = tw.where(is_green, rounded(across, 1), p)
    of_next_row = tw.where(is_green, rounded(down, 1), rounded(down[0, -1] + down[0, 1], 2))

    def framed(e: tw.Expr) -> tw.Expr:
        """The outermost pixels repeat their inner neighbours, as OpenCV's do."""
        e = tw.where(x == 0, e[0, 1], tw.where(x == width - 1, e[0, -1], e))
        return tw.where(y == 0, e[1, 0], tw.where(y == height - 1, e[-1, 0], e))

    blue, red = tw.where(in_red_row, of_next_row, of_this_row), tw.where(in_red_row, of_this_row, of_next_row)
    return [framed(blue), framed(green), framed(red)]


def _nv12(src: tw.Expr) -> list[tw.Expr]:
    """Y, U and V. Below the rows of Y are half as many in which U and V take turns."""
    p = grey("src", src)
    if p.shape[0] % 3 or p.shape[1] % 2:
        raise ValueError(f"NV12 has an even width and 3 rows for every 2 of the picture, not the shape {p.shape}")
    height = p.shape[0] * 2 // 3
    y, x = tw.indices((height, p.shape[1]))
    return [p[:height, :], *(p[height + (y >> 1), (x >> 1 << 1) + n] for n in (0, 1))]


def _yuyv(src: tw.Expr) -> list[tw.Expr]:
    """Y, U and V. In the second channel, U and V take turns."""
    check_image("src", src, [2])
    if src.shape[1] % 2:
        raise ValueError(f"YUYV has an even width, not {src.shape[1]}")
    luma, chroma = planes(src)
    is_odd = tw.indices(luma.shape)[1] & 1
    return [luma, tw.where(is_odd, chroma[0, -1], chroma), tw.where(is_odd, chroma, chroma[0, 1])]


def _bgr(y: tw.Expr, u: tw.Expr, v: tw.Expr) -> list[tw.Expr]:
    """From BT.601's limited range, with factors in 8192ths."""
    y, u, v = 9535 * tw.maximum(y - 16, 0), u - 128, v - 128
    return [rounded(y + each, 13) for each in (16531 * u, -3203 * u - 6660 * v, 13074 * v)]


# A mosaic to RGB has the number of the opposite mosaic to BGR.
_CONVERSIONS: dict[int, Callable[[tw.Expr], list[tw.Expr]]] = {
    c.COLOR_BGR2RGB: lambda src: _colours(src)[::-1],
    c.COLOR_BGR2GRAY: lambda src: _luma(*_colours(src)),
    c.COLOR_RGB2GRAY: lambda src: _luma(*_colours(src)[::-1]),
    c.COLOR_GRAY2BGR: lambda src: [grey("src", src)] * 3,
    c.COLOR_BGRA2GRAY: lambda src: _luma(*_colours(src)),
    c.COLOR_RGBA2GRAY: lambda src: _luma(*_colours(src)[::-1]),
    c.COLOR_BayerBG2BGR: partial(_demosaiced, red_y=0, red_x=0),
    c.COLOR_BayerGB2BGR: partial(_demosaiced, red_y=0, red_x=1),
    c.COLOR_BayerRG2BGR: partial(_demosaiced, red_y=1, red_x=1),
    c.COLOR_BayerGR2BGR: partial(_demosaiced, red_y=1, red_x=0),
    c.COLOR_YUV2RGB_NV12: lambda src: _bgr(*_nv12(src))[::-1],
    c.COLOR_YUV2BGR_NV12: lambda src: _bgr(*_nv12(src)),
    c.COLOR_YUV2GRAY_NV12: lambda src: _nv12(src)[:1],
    c.COLOR_YUV2RGB_YUYV: lambda src: _bgr(*_yuyv(src))[::-1],
    c.COLOR_YUV2BGR_YUYV: lambda src: _bgr(*_yuyv(src)),
    c.COLOR_YUV2GRAY_YUYV: lambda src: _yuyv(src)[:1],
}


@Function
def cvtColor(src: tw.Expr, code: int, dst: None = None, dstCn: int = 0) -> tw.Expr:
    """`code` is one of the COLOR_ constants."""
    check("code", code, _CONVERSIONS)
    channels = _CONVERSIONS[code](src)
    check("dstCn", dstCn, [0, len(channels)])
    return joined([saturated(each) for each in channels])
