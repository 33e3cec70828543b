#!/usr/bin/env bash
# Checks that what a release gave its users still works with this checkout.
# "make compat" runs it:  compat.sh RELEASED-COMMIT APIDIFF
set -euo pipefail
released=$1 apidiff=$2
module=$(go list -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "compat: $1" >&2
	exit 1
}

check_api() {
	(cd "$scratch/released" && "$apidiff" -m -w ../api "$module")
	# apidiff exits with 0 whatever it finds. A format's version may rise, and
	# the runner is exported only so that the grader and a starter can share it.
	"$apidiff" -m -incompatible "$scratch/api" "$module" 2>"$scratch/notes" | sed '/\/lab\/runner\./d' |
		awk '!(/Version: value changed from [0-9]+ to [0-9]+$/ && $NF > $(NF-2)) { print; found = 1 } END { exit found }' ||
		fail "the exported API is not compatible with the release$(grep -v '^Ignoring internal' "$scratch/notes" | sed 's/^/\n/')"
}

# Tests open these. A sample that was edited to suit new code would prove nothing.
check_samples() {
	local tracked blob name
	tracked=$(git ls-files -- '*/testdata/*' | git hash-object --stdin-paths)
	git ls-tree -r "$released" | grep -E '/testdata/.*(v[0-9]+|version-[0-9]+|lost-write)\.[a-z]+$' |
		while read -r _ _ blob name; do
			grep -q "$blob" <<<"$tracked" || fail "the released sample $name has been changed or deleted"
		done
}

# The solution is the release's own reference, which should pass every test.
check_starter() {
	(cd "$scratch/released" && go run ./cmd/raftlab new ../starter >/dev/null && cp -R raft kvraft ../starter)
	go run ./cmd/raftlab grade "$scratch/starter" >"$scratch/grade" 2>&1 ||
		fail "a solved starter of the release does not pass: $(cat "$scratch/grade")"
	go run ./cmd/raftlab new --update "$scratch/starter" >/dev/null
	(cd "$scratch/starter" && go test -trimpath ./kvsrv ./shardkv && go vet -trimpath -tags=kvsrv,shards ./lab/adapter) >"$scratch/test" 2>&1 ||
		fail "a starter of the release does not work after an update: $(cat "$scratch/test")"
}

git cat-file -e "$released" || fail "this clone lacks the released commit $released; try git fetch --unshallow"
mkdir "$scratch/released"
git archive "$released" | tar -x -C "$scratch/released"
check_api
check_samples
check_starter
echo "compat: the API, the samples and the starter of ${released:0:7} are kept"
