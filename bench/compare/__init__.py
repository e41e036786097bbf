"""jitform beside its peers, as ratios taken in one run. docs/performance.md has the method."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = Path(os.environ.get("JITFORM_BUILD_DIR", ROOT / "build")) / "bench"
