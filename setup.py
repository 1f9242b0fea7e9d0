"""Has Make build the package's compiled parts. pyproject.toml describes the rest."""

import os
import re
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext


class BuildWithMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        module = Path(self.get_ext_fullpath(extension.name)).resolve()
        # A user's compiler may warn about other things than ours.
        environment = {"WERROR": "", **os.environ, "PYTHON": sys.executable, "PYTHON_MODULE": str(module)}
        subprocess.run(["make", "python-parts"], env=environment, check=True)


setup(
    version=re.findall(r"VERSION := (\S+)", Path("Makefile").read_text())[0],
    ext_modules=[Extension("twistor._native", [])],
    cmdclass={"build_ext": BuildWithMake},
    options={"build": {"build_base": "build/python/setuptools"}},
)
