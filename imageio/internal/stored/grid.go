package stored

import (
	"cmp"
	"slices"
)

// Product multiplies sizes, which count as 0 if they are negative. It stays at 2^60 rather than overflow.
func Product[T int | int64](sizes ...T) int64 {
	const most = 1 << 60
	product := int64(1)
	for _, size := range sizes {
		if size > 0 && product > most/int64(size) {
			product = most
		} else {
			product *= int64(max(0, size))
		}
	}
	return product
}

// AppendGrid appends a series' pictures in ImageJ's order, with the channel fastest and time slowest. at counts from 0.
func AppendGrid(pictures []Picture, series *Series, sizes Position, picture func(at Position) Picture) ([]Picture, error) {
	count := Product(sizes.Channel, sizes.Slice, sizes.Time)
	if count > int64(MaxPages-len(pictures)) {
		return nil, ErrTooManyPages
	}
	for i := range int(count) {
		at := Position{i % sizes.Channel, i / sizes.Channel % sizes.Slice, i / sizes.Channel / sizes.Slice}
		p := picture(at)
		p.Series, p.Position = series, Position{at.Channel + 1, at.Slice + 1, at.Time + 1}
		pictures = append(pictures, p)
	}
	return pictures, nil
}

// Sort puts pictures in ImageJ's order within each series, and the series in the order in which they first appear.
func Sort(pictures []Picture) {
	rank := map[*Series]int{}
	for _, p := range pictures {
		rank[p.Series] = cmp.Or(rank[p.Series], len(rank)+1)
	}
	slices.SortStableFunc(pictures, func(a, b Picture) int {
		return cmp.Or(rank[a.Series]-rank[b.Series], a.Time-b.Time, a.Slice-b.Slice, a.Channel-b.Channel)
	})
}
