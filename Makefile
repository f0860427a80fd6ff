.PHONY: build test lint generate pictures bench dist test-slurm clean

# Tools that the targets install stay in the checkout.
CACHE := $(CURDIR)/.cache
LINTER_VERSION := v2.15.0
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/golangci-lint
PEERS ?= $(CACHE)/peers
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

# The kernels' assembly, and the pictures in samples/.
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
	bin/orientpipe spikes samples/trace.csv -o $(CACHE)/pictures/trace --force --template learn
	cp $(CACHE)/pictures/trace/trace.csv.fit.png docs/images/trace.png

# Needs micromamba, to install the peers.
bench: build $(PEERS)/bin/python
	go build -o bin/ ./bench/inmemory
	$(PEERS)/bin/python bench/run.py bin $(CACHE)/bench

$(PEERS)/bin/python:
	micromamba create -q -y -p $(PEERS) -c conda-forge python=3.12 numpy scipy py-opencv=4.13 scikit-image numba cvxpy clarabel ecos

dist:
	scripts/dist.sh

# Needs root and Debian's Slurm packages; see the script.
test-slurm: build
	scripts/test-slurm.sh bin/orientpipe

clean:
	rm -rf bin dist .cache
