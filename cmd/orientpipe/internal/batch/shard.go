package batch

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// MaxShards is the largest number of shards.
const MaxShards = 100_000

// Shard is share Index of Count, counted from 1. It can be the value of a flag.
type Shard struct{ Index, Count int }

var whole = Shard{1, 1}

// String returns the shard as "2/3".
func (s Shard) String() string {
	if s == (Shard{}) {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Set reads a shard such as "2/3".
func (s *Shard) Set(text string) error {
	index, of, _ := strings.Cut(text, "/")
	i, errI := strconv.Atoi(index)
	n, errN := strconv.Atoi(of)
	if errI != nil || errN != nil || i < 1 || i > n {
		return errors.New("want I/N with I from 1 to N, such as 2/8")
	}
	if n > MaxShards {
		return fmt.Errorf("the limit is %d shards", MaxShards)
	}
	*s = Shard{i, n}
	return nil
}

// Type names the flag's value in help.
func (Shard) Type() string { return "I/N" }

// label is the shard as part of a file name.
func (s Shard) label() string { return fmt.Sprintf("%d-of-%d", s.Index, s.Count) }

// weight guesses an input's cost, in bytes. Even an empty file costs something.
func (e entry) weight() int64 { return e.Size + 4096 }

// split returns the places in the list of each shard's inputs, in order. It gives the largest
// remaining input to the lightest shard, so no two shards differ by more than one input's size.
func split(inputs []entry, shards int) [][]int {
	bySize := make([]int, len(inputs))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortFunc(bySize, func(a, b int) int { return cmp.Or(cmp.Compare(inputs[b].Size, inputs[a].Size), a-b) })
	lightest := make(loads, shards)
	for i := range lightest {
		lightest[i].shard = i
	}
	shares := make([][]int, shards)
	for _, i := range bySize {
		shares[lightest[0].shard] = append(shares[lightest[0].shard], i)
		lightest[0].bytes += inputs[i].weight()
		heap.Fix(lightest, 0)
	}
	for _, share := range shares {
		slices.Sort(share)
	}
	return shares
}

// loads is a heap of fixed size.
type loads []struct {
	bytes int64
	shard int
}

func (l loads) Len() int      { return len(l) }
func (l loads) Swap(i, j int) { l[i], l[j] = l[j], l[i] }
func (l loads) Push(any)      {}
func (l loads) Pop() any      { return nil }
func (l loads) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(l[i].bytes, l[j].bytes), l[i].shard-l[j].shard) < 0
}

// receipt is what a shard leaves when it has been through all its inputs.
type receipt struct {
	Format int `json:"format"`
	identity
	// Split is a digest of which shard has which input.
	Split    string `json:"split"`
	NoReport bool   `json:"no_report,omitempty"`
	Failed   int    `json:"failed"`
	// Inputs are the shard's names, and Places their places in the whole list.
	Inputs []rawName `json:"inputs"`
	Places []int     `json:"places"`
	// State is a digest of what those inputs were like, and Records one of what became of them.
	State   string `json:"state,omitempty"`
	Records string `json:"records,omitempty"`
	// Divided says that any shard may have written those records. Records is then a digest of their sources alone.
	Divided bool `json:"divided,omitempty"`
	// Earlier, from the first shard, are the inputs of earlier runs that stay in the tables.
	Earlier []rawName `json:"earlier,omitempty"`
}

func (f folder) receiptPath(s Shard) string { return f.state("shard-" + s.label() + ".json") }

// statesFile holds each shard's State as the latest to start saw it.
const statesFile = "states.json"
