#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -euo pipefail

# The race detector needs a C compiler.
apt-get update
apt-get install -y --no-install-recommends ca-certificates curl gcc libc6-dev

# A seed holds for one Go release, so this is the one that made the bundle.
curl -fsSL https://go.dev/dl/@GO@.linux-amd64.tar.gz | tar -xz -C /usr/local
export PATH=/usr/local/go/bin:$PATH HOME=/root
install -m 0755 /autograder/source/raftlab /usr/local/bin/raftlab

# Grading an empty starter fails, and leaves the lab compiled in the image.
starter=$(mktemp -d)
raftlab new "$starter"
raftlab grade "$starter" > /dev/null || [ $? -eq 1 ]
rm -r "$starter"
