"""Make an extension zip for each platform from the self-contained wheels in a folder, and put it beside them."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WHEELS = {  # By Blender's name for the platform
    "linux-x64": "*linux*_x86_64.whl",
    "windows-x64": "*win_amd64.whl",
    "macos-arm64": "*macosx_*_arm64.whl",
    "macos-x64": "*macosx_*_x86_64.whl",
}


def extension_command(*arguments: str | Path) -> None:
    """Run the program behind `blender --command extension`, which the bpy wheel has too."""
    bpy = importlib.util.find_spec("bpy")
    assert bpy
    assert bpy.origin
    (program,) = Path(bpy.origin).parent.glob("*/scripts/addons_core/bl_pkg/cli/blender_ext.py")
    subprocess.run([sys.executable, program, *arguments], check=True)


def make_zip(platform: str, wheels: list[Path], work: Path) -> Path:
    for wheel in wheels:  # They differ only in their modules, whose names hold the version of Python.
        with zipfile.ZipFile(wheel) as archive:
            archive.extractall(work)
    for name in ("blender_manifest.toml", "LICENSE"):
        shutil.copy(ROOT / name, work / "supple")
    # This writes the same files once for each platform in the manifest.
    extension_command("build", "--source-dir", work / "supple", "--output-dir", work, "--split-platforms")
    (made,) = work.glob(f"*-{platform.replace('-', '_')}.zip")
    extension_command("validate", made)
    return made


def main(folder: Path) -> None:
    found = {platform: wheels for platform, pattern in WHEELS.items() if (wheels := sorted(folder.glob(pattern)))}
    if not found:
        sys.exit(f'"{folder}" has no wheel for any of {", ".join(WHEELS)}.')
    for platform, wheels in found.items():
        with tempfile.TemporaryDirectory() as work:
            shutil.copy(make_zip(platform, wheels, Path(work)), folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
