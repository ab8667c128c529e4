"""Builds the Cython extensions; everything else is in pyproject.toml."""

import os
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup

ENGINE = Path("sklearn_ftm/_engine")
CHECKED = bool(os.environ.get("SKLEARN_FTM_CHECKED"))

PORTABLE: dict[str, list[str]] = {"_scalar": [], "_metrics": []}
# _scalar.instruction_sets tests for every feature named here.
AVX2 = ["-mavx2", "-mfma", "-mpopcnt"]
VARIANTS = {
    "_baseline": [],
    "_avx2": AVX2,
    "_avx512": [*AVX2, "-mavx512f", "-mavx512dq", "-mavx512vl"],
}
if not os.environ.get("ARCHFLAGS", sysconfig.get_platform()).endswith("x86_64"):
    VARIANTS = {"_baseline": []}


def extension(name: str, flags: list[str]) -> Extension:
    return Extension(
        f"sklearn_ftm._engine.{name}",
        [str(ENGINE / f"{name}.pyx")],
        depends=[str(ENGINE / "simd.h")],
        include_dirs=[str(ENGINE), np.get_include()],
        library_dirs=[str(Path(np.__file__).parent / "random" / "lib")],
        libraries=["npyrandom", "m"],
        define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
        extra_compile_args=[
            "-fno-strict-aliasing",
            *(["-O1"] if CHECKED else ["-O3", "-g0"]),
            *flags,
        ],
    )


setup(
    ext_modules=cythonize(
        [extension(name, flags) for name, flags in {**PORTABLE, **VARIANTS}.items()],
        build_dir="build/checked" if CHECKED else "build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            "cpow": True,
            "auto_pickle": False,
        },
    ),
    options={"build_ext": {"parallel": True}},
)
