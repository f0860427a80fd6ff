package batch

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestSplitIsABalancedPartition(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var inputs []entry
		var largest int64
		for range 1 + random.IntN(60) {
			size := random.Int64N(1 << random.IntN(33))
			inputs = append(inputs, entry{Size: size})
			largest = max(largest, entry{Size: size}.weight())
		}
		shares := split(inputs, 1+random.IntN(12))
		totals := make([]int64, len(shares))
		for s, share := range shares {
			for _, i := range share {
				totals[s] += inputs[i].weight()
			}
		}
		all := slices.Sorted(slices.Values(slices.Concat(shares...)))
		if len(all) != len(inputs) || len(slices.Compact(all)) != len(inputs) {
			t.Fatalf("%v is not a partition", shares)
		}
		if slices.Max(totals)-slices.Min(totals) > largest {
			t.Fatalf("the shards weigh %v", totals)
		}
	}
}

// Shards on different machines and releases must agree, so the rule itself is pinned.
func TestSplitRule(t *testing.T) {
	got := split([]entry{{Size: 1e6}, {Size: 9e6}, {Size: 4e6}, {Size: 4e6}, {Size: 1e6}}, 2)
	if fmt.Sprint(got) != "[[1 4] [0 2 3]]" {
		t.Error(got)
	}
}

func TestShardFlag(t *testing.T) {
	var s Shard
	if err := s.Set("2/3"); err != nil || s != (Shard{2, 3}) {
		t.Error(s, err)
	}
	for _, text := range []string{"", "2", "0/3", "4/3", "1/0", "-1/2", "1/2/3", "a/b", "1/9999999"} {
		if s.Set(text) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func shardBench(t *testing.T) *bench {
	b := newBench(t)
	for i := range 7 {
		b.write(fmt.Sprintf("in/%d/%d.txt", i%2, i), strings.Repeat("ab", i*i*500))
	}
	return b
}

func (b *bench) shard(index, count int) error {
	opts := into("out", "in")
	opts.Shard = Shard{index, count}
	return b.try(b.Context(), opts)
}

func (b *bench) merge() error {
	return Merge(b.Context(), []Command{shout}, "out", false, false, &b.log)
}

func TestMergeEqualsSingleRun(t *testing.T) {
	for _, shards := range []int{1, 3, 10} {
		t.Run(fmt.Sprint(shards), func(t *testing.T) {
			b := shardBench(t)
			b.write("in/bad.txt", "bad")
			b.fails(into("single", "in"), "1 of 8")
			failed, processed := 0, 0
			for i := shards; i > 0; i-- {
				if b.shard(i, shards) != nil {
					failed++
				}
				processed += len(b.did)
			}
			if failed != 1 || processed != 8 {
				t.Errorf("%d shards failed, and %d inputs were processed", failed, processed)
			}
			b.must(os.RemoveAll("in"))
			b.wantError(b.merge(), "1 of 8 inputs failed")
			b.same("out", "single")
		})
	}
}

func TestMergeRefuses(t *testing.T) {
	for want, between := range map[string]func(*bench){
		"shard 1/3, 2/3: missing": func(b *bench) { b.must(os.RemoveAll("out")) },
		`shard 1/3, 2/3: its settings differ from those in run.json (suffix is ".loud.txt", not ".x")`: func(b *bench) {
			b.job.Settings = map[string]any{"suffix": ".x"}
		},
		"shard 1/3, 2/3: its list of inputs differs": func(b *bench) { b.write("in/late.txt", "") },
		"shard 1/3, 2/3: its inputs are other files": func(b *bench) { b.write("in/0/0.txt", strings.Repeat("a", 1e6)) },
		"is from another run": func(b *bench) {
			kept := b.job.Settings
			b.job.Settings = map[string]any{"suffix": ".x"}
			b.must(b.shard(1, 1))
			b.job.Settings = kept
		},
	} {
		t.Run("", func(t *testing.T) {
			b := shardBench(t)
			b.must(b.shard(1, 3))
			b.must(b.shard(2, 3))
			between(b)
			b.must(b.shard(3, 3))
			b.wantError(b.merge(), want)
			b.lacks("out/summary.csv")
		})
	}
	b := newBench(t, "out/run.json")
	b.wantError(b.merge(), "not an output folder")
}

func TestFrozenListAndUnfinishedShards(t *testing.T) {
	b := shardBench(t)
	b.must(b.try(t.Context(), into("single", "in")))
	submit := func(want ...int) *Plan {
		t.Helper()
		p, err := b.plan(t.Context(), Options{Out: "out", Args: []string{"in"}, Shard: Shard{1, 3}})
		b.must(err)
		todo, err := p.Unfinished(t.Context())
		if err != nil || !slices.Equal(todo, want) {
			t.Fatalf("unfinished: %v, %v; want %v", todo, err, want)
		}
		b.must(p.Freeze(todo))
		return p
	}
	task := func(p *Plan, i int) {
		b.must(b.try(t.Context(), Options{Out: "out", Frozen: p.FrozenPath(), Shard: Shard{i, 3}}))
	}
	p := submit(1, 2, 3)
	b.write("in/late.txt", "not in the list")
	task(p, 1)
	task(p, 3)
	b.must(os.Remove("in/late.txt"))
	task(submit(2), 2)
	submit()
	b.must(b.merge())
	b.same("out", "single")

	b.must(os.Remove("out/0/6.txt.loud.txt")) // the largest input, so in the first shard
	submit(1)
	b.wantError(b.merge(), "shard 1/3: missing")
}
