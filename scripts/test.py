"""Build and install the package in .venv, then run the Rust and Python tests.

Needs only Python and Rust. Arguments are passed on to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


if __name__ == "__main__":
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run(PYTHON, "-m", "pip", "install", "--quiet", ".[test,web,plot,dask]")
    run("cargo", "test", "--locked", "--quiet", "--lib")
    run(PYTHON, "-m", "pytest", *sys.argv[1:])
