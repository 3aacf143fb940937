package segment

import "runtime"

// cpuSlots limits how many loads compute at once. It leaves one core free, because a message passes through many
// goroutines, and on a busy core each would wait for a load's time slice to end.
var cpuSlots = make(chan struct{}, max(runtime.GOMAXPROCS(0)-1, 1))

// cpuSlot is one load's hold on cpuSlots.
type cpuSlot struct{ held bool }

// reacquire releases the slot, if it is held, and waits for one behind the other loads.
func (c *cpuSlot) reacquire() {
	c.release()
	cpuSlots <- struct{}{}
	c.held = true
}

func (c *cpuSlot) release() {
	if c.held {
		<-cpuSlots
		c.held = false
	}
}
