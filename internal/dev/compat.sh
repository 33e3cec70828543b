#!/usr/bin/env bash
# Checks that what a release gave its users still works with this checkout.
# "make compat" runs it:  compat.sh RELEASED-COMMIT...
set -euo pipefail
checkout=$PWD module=$(go list -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
raftlab=$scratch/raftlab

# The packages whose names the manual shows. Those of the lab are in a starter's own tests.
manual=(. labrpc raft raft/raftapi kvraft kvraft/kvapi kvraft/machine kvsrv shardkv shardkv/shardapi linearizability traces)

fail() {
	echo "compat: ${release:0:7}: $1" >&2
	exit 1
}

# must runs a command, and shows its output only if it fails.
must() {
	local complaint=$1
	shift
	"$@" >"$scratch/output" 2>&1 || fail "$complaint"$'\n'"$(cat "$scratch/output")"
}

# The release's examples are run in a module of their own, as a user's program is.
check_programs() {
	mkdir programs
	cp "$checkout"/go.{mod,sum} programs
	go -C programs mod edit -module programs -require "$module@v0.0.0" -replace "$module=$checkout"
	for package in "${manual[@]}"; do
		[ ! -f "source/$package/example_test.go" ] || install -D "source/$package/example_test.go" "programs/$package/example_test.go"
	done
	must "an example no longer works" go -C programs test -vet=off ./...
}

# make test opens these, which are of Raft's state, snapshots and the like. A sample that was edited to suit new code would prove nothing.
check_samples() {
	local tracked blob name
	tracked=$(cd "$checkout" && git ls-files -- '*/testdata/*' | git hash-object --stdin-paths)
	git -C "$checkout" ls-tree -r "$release" | grep -E '/testdata/.*(v[0-9]+|version-[0-9]+|lost-write)\.[a-z]+$' |
		while read -r _ _ blob name; do
			grep -q "$blob" <<<"$tracked" || fail "the sample $name has been changed or deleted"
		done
}

# The release writes a script, a record and a rubric, and this checkout opens them.
check_files() {
	./released trace show append-lost-response >lesson.trace
	./released trace run lesson.trace --record lesson.jsonl >/dev/null
	./released bundle rubric rubric.toml
	must "its script does not play" "$raftlab" trace run lesson.trace
	must "its record cannot be drawn" "$raftlab" trace run lesson.jsonl --html lesson.html
	must "its record cannot be judged" "$raftlab" check lesson.jsonl
}

# The solution is the release's own reference. It is graded by the release's rubric.
check_starter() {
	./released new starter >/dev/null
	for lab in raft kvraft kvsrv shardkv; do
		[ ! -d "starter/$lab" ] || tar -c -C source --exclude '*_test.go' "$lab" | tar -x -C starter
	done
	must "its solved starter does not pass" "$raftlab" grade starter --rubric rubric.toml ${COMPAT_TESTS:+--test "$COMPAT_TESTS"}
	must "its starter cannot be updated" "$raftlab" new --update starter
	[ ! -d source/internal/starter/files/mytests ] || cp source/internal/starter/files/mytests/scenario_test.go.txt starter/mytests/scenario_test.go
	must "its starter does not work after an update" go -C starter test -trimpath ./raft ./mytests -run 'TestElections|TestStrandedLeader'
	must "its starter's other labs do not build after an update" go -C starter vet -trimpath ./kvraft ./kvsrv ./shardkv
}

go build -o "$raftlab" ./cmd/raftlab
for release; do
	git -C "$checkout" cat-file -e "$release" || fail "this clone lacks the commit; try git fetch --unshallow"
	mkdir -p "$scratch/$release/source"
	cd "$scratch/$release"
	git -C "$checkout" archive "$release" | tar -x -C source
	go -C source build -o ../released ./cmd/raftlab
	check_programs
	check_samples
	check_files
	check_starter
	echo "compat: the programs, the files and the starter of ${release:0:7} still work"
done
