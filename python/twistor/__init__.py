"""Twistor, a SIMD array processor for computer vision: its programs, and kernels of your own.

Every call takes `engine`: "iss" (the instruction-set model, and the default), "rtl", "golden" or "board" with its
`port`; or a `Session`, which keeps one of those. All give the same results.
"""

from ._call import Engine, Session, Stats
from ._native import AssemblyError, KernelError
from .assembly import Run, run
from .expression import Expr, Sum, lookup, maximum, minimum, sum, total, where
from .features import Features, Matches, match, sift
from .finding import Sighting, find, find_all
from .images import LevelsWarning, imread, imwrite
from .kernels import Kernel, kernel
from .measurement import Field, Phase, dic, phase
from .pipelines import Pipeline, pipeline
from .resizing import crop_resize
from .video import LossWarning, Video, mpeg2

__all__ = [
    "AssemblyError",
    "Engine",
    "Expr",
    "Features",
    "Field",
    "Kernel",
    "KernelError",
    "LevelsWarning",
    "LossWarning",
    "Matches",
    "Phase",
    "Pipeline",
    "Run",
    "Session",
    "Sighting",
    "Stats",
    "Sum",
    "Video",
    "crop_resize",
    "dic",
    "find",
    "find_all",
    "imread",
    "imwrite",
    "kernel",
    "lookup",
    "match",
    "maximum",
    "minimum",
    "mpeg2",
    "phase",
    "pipeline",
    "run",
    "sift",
    "sum",
    "total",
    "where",
]
