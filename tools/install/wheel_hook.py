"""Builds the shared library, and puts it in the wheel."""

import os
import subprocess
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "build/lib/libhearken.so.1"


class LibraryHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("an editable install would lack the library; leave out -e")
        subprocess.run(["tools/dependencies.sh", "build"], cwd=self.root, check=True)
        jobs = f"-j{len(os.sched_getaffinity(0))}"
        subprocess.run(["make", jobs, "VARIANT=release", LIBRARY], cwd=self.root, check=True)
        build_data["force_include"][LIBRARY] = "hearken/libhearken.so.1"
        build_data["pure_python"] = False
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
