package meter_test

import (
	"errors"
	"testing"
	"testing/synctest"

	"github.com/graft-lang/graft-action/compiler/run/meter"
)

func TestACallWaitsForWhatRunningCallsHaveSetAside(t *testing.T) {
	for spent, fits := range map[int64]bool{300: true, 301: false} {
		synctest.Test(t, func(t *testing.T) {
			m := meter.New(1000, 100)
			first, _ := m.Reserve(t.Context(), 600)
			second := make(chan error, 1)
			go func() {
				_, err := m.Reserve(t.Context(), 600)
				second <- err
			}()
			if err := first.Spend(spent); err != nil {
				t.Fatal(err)
			}
			if synctest.Wait(); len(second) > 0 {
				t.Fatalf("it did not wait: %v", <-second)
			}
			first.Release()
			if err := <-second; (err == nil) != fits {
				t.Errorf("after %d tokens: %v", spent, err)
			}
			if _, err := m.Reserve(t.Context(), 0); (err == nil) != fits {
				t.Errorf("after %d tokens, a later call got %v", spent, err)
			}
		})
	}
}

func TestTheLimitIsOnTheTotalOfAllCalls(t *testing.T) {
	m := meter.New(1000, 0)
	a, _ := m.Reserve(t.Context(), 500)
	b, _ := m.Reserve(t.Context(), 500)
	if err := errors.Join(a.Spend(900), a.Spend(700), b.Spend(300)); err != nil {
		t.Fatal(err)
	}
	var over *meter.Error
	if err := b.Spend(301); !errors.As(err, &over) || over.Spent != 1001 {
		t.Errorf("got %v", err)
	}
}
