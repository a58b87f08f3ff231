"""The installed extension in Blender's real window, with a real mouse and keyboard."""

import json
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

TOO_MANY_FRAMES = 100_000  # Only Esc can end this bake.


def test_bake_plays_frames_as_they_arrive_and_stops_on_escape(blender, save_drape):
    shot = save_drape(last_frame=TOO_MANY_FRAMES)
    script = Path(__file__).with_name("press_bake.py")

    output = blender("--xvfb", "--window-geometry", "0", "0", "1280", "800", shot, "--python", script)

    assert "Traceback" not in output
    (seen,) = (json.loads(line) for line in output.splitlines() if line.startswith("{"))
    assert seen["running"] == ["SUPPLE_OT_bake"]
    assert seen["workers"] == 1
    assert 0 < seen["frames_kept"] < TOO_MANY_FRAMES
    assert seen["fall"] > 0.1
