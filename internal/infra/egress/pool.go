package egress

import (
	"slices"
	"sync"
	"time"
)

// A call written just as the server drops an idle connection ends as unknown. Common servers wait 5 s or more.
const idleTimeout = 4 * time.Second

// pool holds idle connections.
type pool struct {
	mutex sync.Mutex
	conns map[origin][]*conn
}

func (p *pool) put(to origin, idle *conn) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.conns == nil {
		p.conns = map[origin][]*conn{}
	}
	p.conns[to] = append(p.conns[to], idle)
	if idle.expiry == nil {
		idle.expiry = time.AfterFunc(idleTimeout, func() { p.expire(to, idle) })
	} else {
		idle.expiry.Reset(idleTimeout)
	}
}

// expire leaves alone a connection that is in use.
func (p *pool) expire(to origin, idle *conn) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if i := slices.Index(p.conns[to], idle); i >= 0 {
		p.conns[to] = slices.Delete(p.conns[to], i, i+1)
		idle.close()
	}
}

// take returns the most recently used connection that the server has not closed, or nil.
func (p *pool) take(to origin) *conn {
	for {
		idle := p.pop(to)
		if idle == nil || isQuiet(idle.socket) {
			return idle
		}
		idle.close()
	}
}

func (p *pool) pop(to origin) *conn {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	conns := p.conns[to]
	if len(conns) == 0 {
		return nil
	}
	p.conns[to] = conns[:len(conns)-1]
	return conns[len(conns)-1]
}

func (p *pool) closeAll() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, conns := range p.conns {
		for _, idle := range conns {
			idle.close()
		}
	}
	clear(p.conns)
}
