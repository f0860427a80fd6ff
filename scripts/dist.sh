#!/usr/bin/env bash
# Builds the release archives, with shell completions and checksums.
#
#   scripts/dist.sh [OS/ARCH...]    default: Linux, macOS and Windows on amd64 and arm64
#
# VERSION names the release (default: git describe), and DIST the folder to fill (default: dist).
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo devel)}
targets=("$@")
[ $# -gt 0 ] || targets=({linux,darwin,windows}/{amd64,arm64})
mkdir -p "${DIST:=dist}"
dist=$(cd "$DIST" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() { # OS ARCH FOLDER
	CGO_ENABLED=0 GOOS=$1 GOARCH=$2 go build -tags nodynamic -trimpath -ldflags "-s -w -X main.release=$version" -o "$3/" ./cmd/orientpipe
}

# Those of the linked modules, and of the decoders that they embed.
licences() { # OS ARCH FOLDER
	GOOS=$1 GOARCH=$2 go list -tags nodynamic -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/orientpipe | sort -u |
		while read -r module dir; do
			mkdir -p "$3/licences/$module"
			find "$dir" -maxdepth 2 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cp -n {} "$3/licences/$module/" \;
		done
	cp "$(go env GOROOT)/LICENSE" "$3/licences/go"
	cp cmd/orientpipe/internal/view/assets/openlayers/LICENSES.txt "$3/licences/viewer"
}

build "$(go env GOHOSTOS)" "$(go env GOHOSTARCH)" "$work/host"
mkdir -p "$work/common/completions"
for pair in bash:orientpipe.bash zsh:_orientpipe fish:orientpipe.fish powershell:orientpipe.ps1; do
	"$work/host/orientpipe" completion "${pair%:*}" >"$work/common/completions/${pair#*:}"
done
cp -R LICENSE ./*.md docs "$work/common/"
# The README's first command maps these.
mkdir "$work/common/samples"
find samples -maxdepth 1 \( -name '*.png' -o -name '*.tif' -o -name '*.jpg' \) -exec cp {} "$work/common/samples/" \;

archives=()
for target in "${targets[@]}"; do
	os=${target%/*} arch=${target#*/}
	name=orientpipe-$version-$os-$arch
	cp -R "$work/common" "$work/$name"
	build "$os" "$arch" "$work/$name"
	licences "$os" "$arch" "$work/$name"
	if [ "$os" = windows ]; then
		archives+=("$name.zip")
		rm -f "$dist/$name.zip"
		(cd "$work" && zip -qr "$dist/$name.zip" "$name")
	else
		archives+=("$name.tar.gz")
		tar -C "$work" -czf "$dist/$name.tar.gz" "$name"
	fi
	echo "$DIST/${archives[${#archives[@]} - 1]}"
done

cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi >SHA256SUMS
