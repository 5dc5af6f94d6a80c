"""The build backend: maturin's, with the `worlds` executable added to the wheel.

maturin packs an extension or an executable, but not both. It does pack the scripts in the module's
data folder, so the executable is built first and put there. The two builds share all their crates.
"""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import maturin

build_sdist = maturin.build_sdist

DATA = Path("random_worlds._native.data")


@contextlib.contextmanager
def command_in_place(settings: Mapping[str, Any] | None) -> Iterator[None]:
    arguments = maturin.get_maturin_pep517_args(settings)
    has_profile = "--profile" in arguments
    profile = arguments[arguments.index("--profile") + 1] if has_profile else "release"
    # With both packages selected, every crate gets the features that maturin will ask for.
    build = "cargo build --locked -p random-worlds -p worlds-python --bin worlds"
    options = ["--profile", profile, "--message-format", "json-render-diagnostics"]
    messages = subprocess.check_output([*build.split(), *options]).splitlines()
    (executable,) = filter(None, (json.loads(it).get("executable") for it in messages))
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        shutil.copy(executable, DATA / "scripts")
        yield
    finally:
        shutil.rmtree(DATA)


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_wheel(wheel_directory, config_settings))


def build_editable(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with command_in_place(config_settings):
        return str(maturin.build_editable(wheel_directory, config_settings))
