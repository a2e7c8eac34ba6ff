"""Install the package in a clean environment outside the checkout, and see that it works.

python scripts/check_install.py WHEEL | SOURCE.tar.gz | git+file://...
"""

import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

TEXTS = {"en": "the cup is on the table", "fr": "la tasse est sur la table", "test": "the table"}
# Each command, and how its output begins. Training twice replaces a file.
CHECKS = [
    (["guess", "en", "fr", "test"], "Guess LANGUAGE1"),
    (["detect", "--text", "Où est la gare ?"], "fr\t"),
    (["predict", "thank you very"], "much\t"),
    (["train", "en", "-o", "model"], ""),
    (["train", "fr", "--prune", "0", "-o", "model"], ""),
    (["predict", "-m", "model", "sur la"], "table\t"),
]


def main(package: str) -> None:
    package = str(Path(package).resolve()) if Path(package).exists() else package
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        venv.create(folder / "venv", with_pip=True, symlinks=os.name != "nt")
        programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        subprocess.run([programs / "pip", "install", "--quiet", package], check=True, env=clean)
        for name, text in TEXTS.items():
            (folder / name).write_text(text)
        for arguments, expected in CHECKS:
            command = [str(programs / "ngramfast"), *arguments]
            printed = subprocess.check_output(command, cwd=folder, env=clean, encoding="utf-8")
            if not printed.startswith(expected):
                sys.exit(f"`ngramfast {arguments[0]}` printed {printed!r}, not {expected!r}")
    print(f"{package} works on Python {sys.version.split()[0]}")


if __name__ == "__main__":
    main(sys.argv[1])
