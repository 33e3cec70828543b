"""Grades a student's repository for Classroom 50.

Save it as CLASSROOM/autograders/ASSIGNMENT/autograder.py in your classroom50
repository. The runner needs Go 1.21 or later, which fetches the release named below.
Students can read this file, and whatever it downloads.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

RUBRIC = @RUBRIC_LITERAL@
INSTALL = @INSTALL_LITERAL@

with tempfile.TemporaryDirectory() as scratch:
    # A seed holds for one Go release, so this is the one that made the bundle.
    env = dict(os.environ, GOTOOLCHAIN="@GO@", RUNNER_TEMP=scratch)
    subprocess.run(["bash", "-euo", "pipefail", "-c", INSTALL], cwd=Path(__file__).resolve().parent, env=env, check=True)
    if b@SOURCE_MARK@ in Path(scratch, "raftlab").read_bytes():
        sys.exit("This is the wrong build of raftlab. The course staff must replace it with one from `make dist`.")
    Path(scratch, "rubric.toml").write_text(RUBRIC, encoding="utf-8")
    # What the student's repository has under this name must not pass for a result.
    Path("result.json").unlink(missing_ok=True)
    status = subprocess.run(
        [Path(scratch, "raftlab"), "grade", ".", "--as", "submission", "--seed", "@SEED@", "--deadline", "@DEADLINE@",
         "--rubric", Path(scratch, "rubric.toml"), "--format", "classroom50", "--output", "result.json"],
        env=env,
    ).returncode

# Anything else is a fault of the machine, and no grade.
sys.exit(0 if status in (0, 1, 3) else 1)
