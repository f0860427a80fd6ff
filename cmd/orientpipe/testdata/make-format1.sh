#!/usr/bin/env bash
# Writes format1.zip: output folders of each command as release 0c294cf left them, with their inputs.
# COMMAND holds two shards that are not yet merged, and COMMAND-merged the same folder after that release's merge.
#
#   make-format1.sh PATH/TO/THAT/orientpipe EMPTY-FOLDER
set -euo pipefail
orientpipe=$(realpath "$1")
here=$(cd "$(dirname "$0")" && pwd)
cd "$2"
mkdir in
cp "$here"/../../../{samples/grating.png,imageio/testdata/u8_strips.tif} in/
echo "not an image" >in/bad.png
sharded() {
	for shard in 1/2 2/2; do "$orientpipe" "$@" in -o "$1" --shard $shard || true; done
	cp -r "$1" "$1-merged"
	"$orientpipe" merge "$1-merged" || true
}
sharded map --save hue,vectors
sharded bias --noise 0.1 --rotations 5 --decoders ml,vector --no-report
sharded spikes --scan 2,10,18,10 --no-report
"$orientpipe" figures cbp-4 -o figures
rm -f "$here/format1.zip"
zip -q -r -9 -X "$here/format1.zip" .
