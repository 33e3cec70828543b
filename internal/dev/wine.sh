#!/usr/bin/env bash
# Uses raftlab as a student and a TA on Windows would, under Wine.
# "make wine" runs it:  wine.sh FOLDER, where FOLDER keeps the Windows machine.
set -euo pipefail
machine=$1 checkout=$PWD
export WINEPREFIX=$machine/prefix WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='

fail() {
	echo "wine: $1" >&2
	exit 1
}

on_windows() { echo "Z:${1//\//\\}"; }

install_windows() {
	wineboot --init >/dev/null 2>&1
	# Go's runtime needs ProcessPrng, which Wine has only from version 9 on.
	x86_64-w64-mingw32-gcc -shared -x c - -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" -ladvapi32 <<-'END'
		#include <windows.h>
		#include <ntsecapi.h>
		__declspec(dllexport) BOOL ProcessPrng(BYTE *data, SIZE_T size) { return RtlGenRandom(data, size); }
	END
}

# The Go for Windows is this machine's own release, compiled from its source.
install_go() {
	local host deleting=src/internal/syscall/windows/at_windows.go
	host=$(go env GOROOT)
	mkdir -p "$goroot/pkg"
	cp -RLu --no-preserve=mode "$host"/{VERSION,go.env,lib,src} "$goroot"
	cp -RLu --no-preserve=mode "$host/pkg/include" "$goroot/pkg"
	# Wine 8 cannot delete a file as Windows 10 does, so Go is told to use its older way.
	sed 's/^var TestDeleteatFallback bool/var TestDeleteatFallback = true/' "$host/$deleting" >"$goroot/$deleting"
	echo "{\"Replace\": {\"$host/$deleting\": \"$goroot/$deleting\"}}" >"$machine/overlay.json"
	for_windows build -o "$goroot/bin/" cmd/go
	GOOS=windows GOARCH=amd64 go build -o "$goroot/pkg/tool/windows_amd64/" cmd/{asm,compile,link,vet}
}

for_windows() { GOOS=windows GOARCH=amd64 go "$1" -overlay "$machine/overlay.json" "${@:2}"; }

# windows runs a program that sees none of this machine's settings for Go. Modules come from this machine's cache.
# With addresses drawn at random, Debian's Wine now and then cannot start a process.
windows() {
	env -i HOME="$HOME" PATH="$PATH" LANG=C.UTF-8 "WINEPREFIX=$WINEPREFIX" "WINEDEBUG=$WINEDEBUG" \
		WINEPATH="$(on_windows "$goroot/bin")" GOPROXY="file:///Z:$modules" GONOSUMDB='*' timeout 10m setarch -R wine "$@" </dev/null
}

# expect STATUS PATTERN PROGRAM ARGUMENTS...
expect() {
	local wanted=$1 pattern=$2 status=0
	shift 2
	echo "wine: $*"
	windows "$@" >"$scratch/output" 2>&1 || status=$?
	[ "$status" -eq "$wanted" ] && grep -Eq -- "$pattern" "$scratch/output" ||
		fail "wanted status $wanted and /$pattern/, and got status $status and:"$'\n'"$(cat "$scratch/output")"
}

hash wine x86_64-w64-mingw32-gcc || fail "install Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32"
goroot=$machine/$(go env GOVERSION) modules=$(go env GOMODCACHE)/cache/download scratch=$machine/scratch
rm -rf "$scratch" && mkdir -p "$scratch"
trap 'wineserver -k || true' EXIT
go mod download
install_windows
install_go
for_windows build -o "$scratch/" ./cmd/raftlab
for_windows test -c -o "$scratch/" ./internal/lab/suite

cd "$checkout/internal/lab/suite"
expect 0 '^PASS' "$scratch/runner.test.exe"

cd "$scratch"
expect 0 115 raftlab.exe trace run balance-110-115 --html lesson.html
expect 0 '' raftlab.exe new 'class\skeleton'
expect 0 '' raftlab.exe new 'class\solved one'
cp -R "$checkout"/{raft,kvraft} 'class/solved one'
expect 1 'solved one +pass' raftlab.exe grade class --html pages --records records --feedback feedback
expect 1 'FAIL elections/first-leader' raftlab.exe replay 'class\skeleton' --test elections/first-leader
if grep -rE '[CZ]:\\' feedback; then fail "the feedback holds a path of the machine"; fi

cd class/skeleton
expect 1 'FAIL.*first-leader' go test -vet=off ./raft -run elections/first-leader
cp -R "$checkout"/raft . && find raft -name '*_test.go' ! -name lab_test.go -delete
expect 0 '^ok' go test -vet=off ./raft
echo "wine: all passed"
