#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail
autograder=${AUTOGRADER:-/autograder}
export PATH=$autograder/go/bin:$autograder/source:$PATH HOME=$autograder/home
mkdir -p "$HOME"
chmod +x "$autograder/source/raftlab"

# The race detector needs a C compiler.
apt-get update
apt-get install -y --no-install-recommends ca-certificates curl gcc libc6-dev

# A seed holds for one Go release, so this is the one that made the bundle.
curl -fsSL https://go.dev/dl/@GO@.linux-amd64.tar.gz | tar -xz -C "$autograder"

# An empty starter fails this test, and leaves the lab compiled in the image,
# with the race detector and without. So are the packages that students like.
starter=$(mktemp -d)
raftlab new "$starter" > /dev/null
echo 'package raft; import (_ "crypto/rand"; _ "log"; _ "math/big"; _ "math/rand")' > "$starter/raft/usual.go"
raftlab replay "$starter" --test elections/first-leader --race --quiet > "$starter/replay.txt" || [ $? -eq 1 ]
grep -q '^FAIL' "$starter/replay.txt" || { cat "$starter/replay.txt"; exit 1; }
rm -r "$starter"
