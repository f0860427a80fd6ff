.PHONY: build test lint lint-scripts viewer-library generate pictures bench dist test-slurm clean

# Tools that the targets install stay in the checkout.
CACHE := $(CURDIR)/.cache
LINTER_VERSION := v2.16.0
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/golangci-lint
PEERS ?= $(CACHE)/peers
# The 3-D peer is not part of this repository. Without it, the benchmark times volumes alone.
export VOLUME_PEER ?= ../shared/bench/volume_peer.py
# The HEIC and AVIF decoders would otherwise link to the system's libraries.
export GOFLAGS += -tags=nodynamic

build:
	go build -o bin/ ./cmd/orientpipe

test:
	go test ./...

lint: $(LINTER)
	go vet ./...
	$(LINTER) run

$(LINTER):
	GOBIN=$(dir $@) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINTER_VERSION)

# The pages' scripts, whose types are in their comments. Needs Node.js 26.
SCRIPTS := $(wildcard cmd/orientpipe/internal/*/assets/*.js)
NPM := $(CACHE)/node_modules
lint-scripts: $(NPM)/ol
	$(NPM)/.bin/oxlint --deny-warnings $(SCRIPTS)
	$(NPM)/.bin/tsc --project scripts/tsconfig.json

$(NPM)/ol: scripts/package.json
	mkdir -p $(CACHE) && cp $< $(CACHE)/
	npm install --ignore-scripts --engine-strict --no-package-lock --no-audit --no-fund --prefix $(CACHE)
	touch $@

# The viewer's map library is committed, so that building needs no Node.
OPENLAYERS := cmd/orientpipe/internal/view/assets/openlayers
viewer-library: $(NPM)/ol
	NODE_PATH=$(NPM) $(NPM)/.bin/esbuild --bundle --minify --format=esm --legal-comments=none --log-level=warning <$(OPENLAYERS)/ol.d.ts >$(OPENLAYERS)/ol.js
	cd $(NPM) && tail -n +1 ol/LICENSE.md rbush/LICENSE quickselect/LICENSE >$(CURDIR)/$(OPENLAYERS)/LICENSES.txt

# The kernels' assembly, and the pictures in samples/, docs/study/ and docs/examples/.
generate:
	go generate ./internal/kernel
	go generate ./samples

# $(call picture,NAME,SAMPLE,OUTPUT,FLAGS) draws docs/images/NAME.png.
picture = bin/orientpipe map samples/$2.png -o $(CACHE)/pictures/$1 --no-report --force --save $3 $4 && \
	cp $(CACHE)/pictures/$1/$2.png.$3.png docs/images/$1.png

pictures: build
	$(call picture,fibres,fibres,overlay)
	$(call picture,crossing,mesh,vectors,--preset crossings --cell 40)
	$(call picture,crossing-tensor,mesh,vectors,--preset tensor --sigma 8 --cell 40)
	$(call picture,rings,rings,hue)
	$(call picture,rings-deneve,rings,hue,--decoder deneve:100)
	cp $(CACHE)/pictures/fibres/legend.png docs/images/
	bin/orientpipe map docs/study -o $(CACHE)/pictures/study --force --save overlay
	cp $(CACHE)/pictures/study/order-by-image.svg $(CACHE)/pictures/study/aligned-roses.svg docs/images/
	cp $(CACHE)/pictures/study/control/mouse4/view1.png.overlay.png docs/images/control.png
	cp $(CACHE)/pictures/study/treated/mouse6/view1.png.overlay.png docs/images/treated.png
	bin/orientpipe map docs/examples/cells.png -o $(CACHE)/pictures/cells --force --mask docs/examples/cells.geojson --save regions
	bin/orientpipe map docs/examples/collagen.png -o $(CACHE)/pictures/collagen --force --relative-to docs/examples/tumour.geojson --save relative
	bin/orientpipe map docs/examples/layer.png -o $(CACHE)/pictures/layer --force --save defects,correlation
	cd $(CACHE)/pictures && cp cells/*.regions.png collagen/*.relative.png collagen/relative-angles.svg layer/*.defects.png layer/correlation-by-distance.svg $(CURDIR)/docs/images/
	bin/orientpipe volume docs/examples/laminate -o $(CACHE)/pictures/laminate --force --voxel-size 2um
	for name in xy.png xz.png poles.svg profile.svg; do cp $(CACHE)/pictures/laminate/report-files/*.$$name docs/images/laminate-$$name; done
	bin/orientpipe spikes samples/trace.csv -o $(CACHE)/pictures/trace --force --template learn
	cp $(CACHE)/pictures/trace/trace.csv.fit.png docs/images/trace.png

# Needs micromamba, to install the peers.
bench: build $(PEERS)/bin/python
	go build -o bin/ ./bench/inmemory
	$(PEERS)/bin/python bench/run.py bin $(CACHE)/bench

$(PEERS)/bin/python:
	micromamba create -q -y -p $(PEERS) -c conda-forge numpy scipy py-opencv=5.0 scikit-image numba tifffile cvxpy clarabel ecos

dist:
	scripts/dist.sh

# Needs root and Debian's Slurm packages; see the script.
test-slurm: build
	scripts/test-slurm.sh bin/orientpipe

clean:
	rm -rf bin dist .cache
