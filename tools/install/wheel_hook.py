"""Builds the shared library and any CUDA module, and puts them in the wheel."""

import os
import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "build/lib/libhearken.so.1"
# make builds the first where it finds nvcc.
GPU_FILES = ["build/lib/libhearken-cuda.so", "build/bin/gpu-self-check"]


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("an editable install would lack the library; leave out -e")
        subprocess.run(["tools/dependencies.sh", "build"], cwd=self.root, check=True)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        goals = [LIBRARY, "cuda-module", GPU_FILES[1]]
        subprocess.run(["make", jobs, "VARIANT=release", *goals], cwd=self.root, check=True)
        has_cuda = Path(self.root, GPU_FILES[0]).exists()
        for path in [LIBRARY, *GPU_FILES] if has_cuda else [LIBRARY]:
            build_data["force_include"][path] = f"hearken/{Path(path).name}"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
