package link

import (
	"sync"
	"time"
)

// memory is how long an entry outlasts the node's hearing of it: longer than a node keeps an offer.
const memory = 15 * time.Second

// ledger holds the runs that must not start, because they were taken already or were refused.
// It reads no clock. The zero value is empty.
type ledger struct {
	mu         sync.Mutex
	open       map[int64]struct{} // taken, and the node has not acknowledged a result
	young, old generation
	ageAt      time.Time
}

type generation struct {
	settled map[int64]struct{}
	refused map[int64]int64 // the highest offer, plus 1
}

func put[V any](into *map[int64]V, id int64, value V) {
	if *into == nil {
		*into = map[int64]V{}
	}
	(*into)[id] = value
}

func (l *ledger) take(id int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	put(&l.open, id, struct{}{})
}

func (l *ledger) release(id int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, id)
}

// settle notes that the node has acknowledged these results.
func (l *ledger) settle(results []Result) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, result := range results {
		delete(l.open, result.ID)
		put(&l.young.settled, result.ID, struct{}{})
	}
}

func (l *ledger) hasTaken(id int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, open := l.open[id]
	_, young := l.young.settled[id]
	_, old := l.old.settled[id]
	return open || young || old
}

func (l *ledger) refuse(offer ack) {
	l.mu.Lock()
	defer l.mu.Unlock()
	put(&l.young.refused, offer.ID, max(offer.Offer+1, l.young.refused[offer.ID], l.old.refused[offer.ID]))
}

// hasRefused is also true if a later offer of the run was refused.
func (l *ledger) hasRefused(offer ack) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return offer.Offer < max(l.young.refused[offer.ID], l.old.refused[offer.ID])
}

// age forgets some of what was settled or refused over 15 s ago.
func (l *ledger) age(now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !now.Before(l.ageAt) {
		l.young, l.old, l.ageAt = generation{}, l.young, now.Add(memory)
	}
}
