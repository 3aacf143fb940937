package segment

import (
	"slices"
	"sync"

	"github.com/hongyan-sms/hongyan/internal/infra/loop"
	"github.com/hongyan-sms/hongyan/internal/lib/ident"
)

// warmQueue holds the merchants whose tables are to be warmed, the most recently active first.
type warmQueue struct {
	wake loop.Signal
	// listed is set once the merchants that were active before the start have been added. Only the loop uses it.
	listed bool

	mutex     sync.Mutex
	merchants []ident.Merchant
}

func newWarmQueue() *warmQueue { return &warmQueue{wake: loop.NewSignal()} }

func (q *warmQueue) pushFront(merchant ident.Merchant) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	others := slices.DeleteFunc(q.merchants, func(other ident.Merchant) bool { return other == merchant })
	q.merchants = slices.Insert(others, 0, merchant)
	q.wake.Notify()
}

func (q *warmQueue) pushBack(merchants []ident.Merchant) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.merchants = append(q.merchants, merchants...)
}

func (q *warmQueue) pop() (merchant ident.Merchant, found bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if len(q.merchants) == 0 {
		return 0, false
	}
	merchant = q.merchants[0]
	q.merchants = q.merchants[1:]
	return merchant, true
}
