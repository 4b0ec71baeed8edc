package arena

import (
	"slices"
	"testing"
)

func TestKeptItemsOutliveReset(t *testing.T) {
	var a Arena
	Make[int](&a, 100)
	a.Reset()
	kept := Copy(&a, 1, 2, 3)
	a.Keep()
	for range 3 {
		lent := Make[int](&a, 4)
		if !slices.Equal(lent, []int{0, 0, 0, 0}) {
			t.Fatalf("new items are %v", lent)
		}
		copy(lent, []int{7, 7, 7, 7})
		a.Reset()
	}
	if !slices.Equal(kept, []int{1, 2, 3}) {
		t.Errorf("kept items are %v", kept)
	}
}

func TestListsDoNotOverlap(t *testing.T) {
	for _, a := range []*Arena{nil, {}} {
		var lists [][]int
		for n := range 200 {
			lists = append(lists, Copy(a, slices.Repeat([]int{n}, n*30)...))
		}
		for _, list := range lists {
			_ = append(list, -1)
		}
		for n, list := range lists {
			if !slices.Equal(list, slices.Repeat([]int{n}, n*30)) {
				t.Fatalf("list %d holds %v", n, list)
			}
		}
	}
}

func TestWarmArenaAllocatesNothing(t *testing.T) {
	var a Arena
	work := func() {
		for range 50 {
			New(&a, "text")
			Make[int](&a, 3)
		}
		a.Reset()
	}
	work()
	work()
	if allocations := testing.AllocsPerRun(10, work); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestKeptMapOutlivesReset(t *testing.T) {
	var a Arena
	Map[int](&a, 1)["lent"] = 1
	a.Reset()
	kept := Map[int](&a, 1)
	kept["kept"] = 2
	a.Keep()
	a.Reset()
	if next := Map[int](&a, 1); len(next) > 0 || len(kept) != 1 || kept["kept"] != 2 {
		t.Errorf("the kept map is %v, and the next one %v", kept, next)
	}
}
