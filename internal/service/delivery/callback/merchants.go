package callback

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"sync"
)

// forEachMerchant stores each merchant's share of a callback side by side, and returns the first error.
func forEachMerchant[T any](shares []T, save func(T) error) error {
	errs := make([]error, len(shares))
	guarded := func(i int) {
		defer func() { // No request's handler may be above this goroutine, so a panic would end the process.
			if cause := recover(); cause != nil {
				errs[i] = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		errs[i] = save(shares[i])
	}
	var others sync.WaitGroup
	for i := range shares {
		if i < len(shares)-1 {
			others.Go(func() { guarded(i) })
		} else { // Most callbacks are for one merchant, and need no goroutine.
			guarded(i)
		}
	}
	others.Wait()
	return cmp.Or(errs...)
}
