"""Fail if an install would need a compiler on a system for which numba and pyarrow have wheels."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

UV = Path(sys.executable).with_name("uv")
PYTHONS = [f"3.{minor}" for minor in range(11, sys.version_info.minor + 1)]
PROCESSORS = "x86_64", "aarch64"
SYSTEMS = "manylinux_2_28", "apple-darwin", "pc-windows-msvc"


def resolve(python: str, platform: str, *words: str) -> subprocess.CompletedProcess[str]:
    target = "--python-version", python, "--python-platform", platform, "--prerelease", "disallow"
    return subprocess.run(
        [UV, "pip", "compile", "-q", "--only-binary", ":all:", *target, *words],
        input="numba>=0.62\npyarrow",
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0"},
        capture_output=True,
        text=True,
    )


def verdict(python: str, platform: str) -> str:
    ours = resolve(python, platform, "pyproject.toml", "--all-extras")
    if ours.returncode == 0:
        return "wheels"
    if "No solution found" in resolve(python, platform, "-").stderr:
        return "no wheel of numba or pyarrow"
    sys.exit(f"Python {python} on {platform}: {ours.stderr}")


for python, processor, system in itertools.product(PYTHONS, PROCESSORS, SYSTEMS):
    print(f"{python} {processor}-{system}: {verdict(python, f'{processor}-{system}')}")
