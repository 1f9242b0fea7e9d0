"""MPEG-2 and MPEG-1 video. docs/use/mpeg2.md says what is decoded, and how."""

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from fractions import Fraction
from typing import Any, Literal, TypeVar, cast, overload

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._call import Engine, Session, Stats, call, session_of, whole

Source = str | os.PathLike[str] | bytes | bytearray | memoryview
Pixels = NDArray[np.uint8]
Frame = TypeVar("Frame")

_INTERLACINGS = {"p": "progressive", "t": "top first", "b": "bottom first"}


class LossWarning(UserWarning):
    """Pictures of a video were skipped, concealed or cut short."""


class Video(Iterator[Frame], AbstractContextManager["Video[Frame]"]):
    """An iterator that decodes each frame when it is asked for.

    A stream may change its format, so the attributes describe the frame that came last, or at the start the first.
    """

    width: int
    height: int
    frame_rate: Fraction  # a second
    pixel_aspect: Fraction | None  # width over height, if the stream says
    interlacing: str  # "progressive", "top first" or "bottom first"
    time: Fraction  # in seconds after the first frame
    losses: list[str]  # so far: a line for each kind
    videos: int  # how many have begun in the container
    stats: Stats  # so far

    def __init__(
        self, source: Source, planes: bool, repeats: bool, video: int, engine: Engine, port: str | None
    ) -> None:
        if isinstance(source, bytes | bytearray | memoryview):
            self._name, opened = "the bytes", (bytes(source), False)
        else:
            self._name, opened = os.fsdecode(source), (os.fsencode(source), True)
        self._planes, self._repeats, self._session = planes, repeats, session_of(engine, port)
        self._lock = threading.Lock()
        self._counts = {"frames": 0, "repeated_frames": 0}
        self._end = Fraction(0)  # of the frames so far
        self._fields = 0  # for which the present frame is still to be given
        self.losses = []
        with self._closing_on_error():
            self._reader, _ = call(
                _native.open_video, self._session, None, *opened, whole("video", video, 1), not planes
            )
            self._decode()

    def __next__(self) -> Frame:
        with self._lock, self._closing_on_error():
            if self._frame is not None and self._fields <= 0:
                self._decode()
            if self._frame is None:
                raise StopIteration
            if self._is_given:
                self._counts["repeated_frames"] += 1
                self.stats |= self._counts
            if self._repeats:
                self.time = self._end - self._fields / (2 * self.frame_rate)
            self._fields = self._fields - 2 if self._repeats else 0
            self._is_given: bool = True
            frame = self._frame
            return cast(Frame, tuple(frame.plane(n).array() for n in range(3)) if self._planes else frame.rgb())

    def close(self) -> None:
        """Frees the file and the device. So does the video's end, or its deletion."""
        self._reader = None
        self._session = Session("golden")
        self._frame: Any = None

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()
            if type(error) is RuntimeError:
                raise RuntimeError(f"{self._name}: {error}") from None
            raise

    def _decode(self) -> None:
        self._frame, stats = call(_native.next_frame, self._session, None, self._reader)
        self.videos = self._reader.videos()
        kinds, self.losses = len(self.losses), self._reader.losses()
        if len(self.losses) > kinds:
            warnings.warn(f"{self._name}, so far: {'; '.join(self.losses)}", LossWarning, stacklevel=3)
        if self._frame is not None:
            sequence = self._frame.sequence
            self.width, self.height = sequence.width, sequence.height
            self.frame_rate = Fraction(*sequence.frame_rate)
            self.pixel_aspect = Fraction(*sequence.pixel_aspect) if all(sequence.pixel_aspect) else None
            self.interlacing = _INTERLACINGS[self._frame.interlacing]
            self.time = self._end
            self._end += self._frame.shown_fields / (2 * self.frame_rate)
            self._fields += self._frame.shown_fields
            self._is_given = False
            self._counts["frames"] += 1
        self.stats = {
            "width": self.width,
            "height": self.height,
            **self._counts,
            **dict(self._reader.counts()),
            **stats,
        }


@overload
def mpeg2(
    source: Source,
    *,
    planes: Literal[False] = False,
    repeats: bool = True,
    video: int = 1,
    engine: Engine = "iss",
    port: str | None = None,
) -> Video[Pixels]: ...
@overload
def mpeg2(
    source: Source,
    *,
    planes: Literal[True],
    repeats: bool = True,
    video: int = 1,
    engine: Engine = "iss",
    port: str | None = None,
) -> Video[tuple[Pixels, Pixels, Pixels]]: ...
def mpeg2(
    source: Source,
    *,
    planes: bool = False,
    repeats: bool = True,
    video: int = 1,
    engine: Engine = "iss",
    port: str | None = None,
) -> Video[Any]:
    """Opens a file, or its bytes, bare or in a container. `video` counts the container's videos from 1.

    A frame is RGB of shape (height, width, 3), or with `planes` the coded Y, Cb and Cr. Film that the stream shows for
    longer, as in 3:2 pull-down, is repeated so that it plays at `frame_rate`; `repeats=False` gives each frame once.
    """
    return Video(source, planes, repeats, video, engine, port)
