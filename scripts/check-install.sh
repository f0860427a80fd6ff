#!/usr/bin/env bash
# Checks the three ways to get orientpipe, from a fresh clone of the committed tree and outside it:
# go install, this machine's release archive, and the library in another module.
set -euo pipefail

repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git clone --quiet "$repo" "$work/clone"
cd "$work"

die() {
	echo "check-install: $*" >&2
	exit 1
}

# maps_samples runs a program in an empty folder, with an empty environment.
maps_samples() { # PROGRAM SAMPLES
	local dir
	dir=$(mktemp -d "$work/run.XXXXXX")
	(cd "$dir" && env -i "$1" map "$2" -o out)
	for file in rings.png.hue.png summary.csv histogram.csv legend.png report.html run.json; do
		[ -s "$dir/out/$file" ] || die "$1 wrote no $file"
	done
	env -i "$1" version | tee "$dir/version"
	grep -q '^instructions: ' "$dir/version" || die "$1 does not name its instructions"
	if grep -qsw -e avx2 -e asimd /proc/cpuinfo && grep -q portable "$dir/version"; then
		die "$1 is not on the fast path"
	fi
}

echo "== go install"
(cd clone && GOBIN=$work/bin go install -tags nodynamic ./cmd/orientpipe)

echo "== the archive"
DIST=$work/dist VERSION=v0.0.0-check clone/scripts/dist.sh "$(go env GOHOSTOS)/$(go env GOHOSTARCH)"
mkdir unpacked
tar -C unpacked --strip-components=1 -xzf dist/*.tar.gz
[ "$(unpacked/orientpipe --version)" = "orientpipe v0.0.0-check" ] || die "the archive has the wrong version"
for file in LICENSE README.md licences/github.com/gen2brain/{heic/LICENSE.{libheif,libde265},avif/LICENSE.libavif} completions/{orientpipe.bash,_orientpipe,orientpipe.fish,orientpipe.ps1}; do
	[ -s "unpacked/$file" ] || die "the archive lacks $file"
done
bash -n unpacked/completions/orientpipe.bash

echo "== the library"
module=$(cd clone && go list -m)
cp -r clone/scripts/outside .
cp clone/go.sum outside/
(
	cd outside
	go mod init example.com/outside 2>/dev/null
	go mod edit -require "$module@v0.0.0" -replace "$module=../clone"
	GOFLAGS=-mod=mod go test .
)

echo "== both programs, with the clone gone"
rm -rf clone
maps_samples "$work/bin/orientpipe" "$work/unpacked/samples"
maps_samples "$work/unpacked/orientpipe" "$work/unpacked/samples"
echo "check-install: ok"
