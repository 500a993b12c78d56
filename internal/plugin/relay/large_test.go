package relay

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// fakeHeap stands in for the runtime, whose settings the other tests share.
type fakeHeap struct {
	percent   int
	givenBack atomic.Int64
}

func (f *fakeHeap) trimmer() *heapTrimmer {
	return &heapTrimmer{
		setGCPercent: func(percent int) int {
			previous := f.percent
			f.percent = percent
			return previous
		},
		giveBack: func() { f.givenBack.Add(1) },
	}
}

func (f *fakeHeap) check(t *testing.T, percent int, givenBack int64) {
	t.Helper()
	if f.percent != percent || f.givenBack.Load() != givenBack {
		t.Errorf("at %d%%, given back %d times; want %d%% and %d", f.percent, f.givenBack.Load(), percent, givenBack)
	}
}

func TestUsersGCSettingReturnsAfterTheLastLargeCall(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		heap := &fakeHeap{percent: 400}
		trimmer := heap.trimmer()
		trimmer.begin()
		trimmer.begin()
		trimmer.end()
		time.Sleep(time.Minute)
		heap.check(t, tightGCPercent, 0)
		trimmer.end()
		time.Sleep(time.Minute)
		heap.check(t, 400, 1)
	})
}

func TestRowOfLargeCallsGivesMemoryBackOnce(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		heap := &fakeHeap{percent: 100}
		trimmer := heap.trimmer()
		for range 5 {
			trimmer.begin()
			trimmer.end()
			time.Sleep(quietTime / 2)
			heap.check(t, 100, 0)
		}
		time.Sleep(time.Minute)
		heap.check(t, 100, 1)
	})
}
