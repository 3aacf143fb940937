package segment

import "runtime"

// loadingCores is how many loads may compute at once. One core stays free, since a message passes through many goroutines,
// and on a busy core each of them would wait for a load's time slice to end.
var loadingCores = make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1))

// core is one load's turn at them.
type core struct{ held bool }

// takeTurn goes to the back of the line.
func (c *core) takeTurn() {
	c.leave()
	loadingCores <- struct{}{}
	c.held = true
}

func (c *core) leave() {
	if c.held {
		<-loadingCores
		c.held = false
	}
}
