package link

import (
	"container/list"
	"sync"
)

// A weight is about the bytes that something takes, in memory or as JSON.
const (
	itemWeight    = 200
	batchWeight   = 512 << 10 // below the 1 MB that proxies take by default
	chunkWeight   = 64 << 10
	outputLimit   = 32 << 20 // past which output waits, or is dropped
	littleWeight  = 128 << 10
	littleReserve = 8 << 20 // more, for runs that hold little
	noteReserve   = 1 << 20 // more, for saying that output was dropped
	totalLimit    = 48 << 20
)

// Outbox holds output, progress and results until a node has acknowledged them, in bounded memory.
// Each run's stay in order, runs take turns, and those that have ended go first.
type Outbox struct {
	filled chan struct{} // signalled when there is more to send

	mu           sync.Mutex
	room         sync.Cond
	lanes        map[int64]*lane
	ended, going list.List // of *lane
	weight       int       // of the lanes, and of the batches that are not released
	away         bool
}

// lane is what one run has yet to send.
type lane struct {
	id       int64
	output   []piece
	progress *progress
	result   *Result
	weight   int
	turn     *list.Element
	copy     *savedCopy
}

type piece struct {
	offset int64
	text   []byte
}

// batch is one report, and what must be let go once it is acknowledged.
type batch struct {
	report
	weight int
	copies []*savedCopy
}

func newOutbox() *Outbox {
	o := &Outbox{filled: make(chan struct{}, 1), lanes: map[int64]*lane{}}
	o.room.L = &o.mu
	return o
}

func (o *Outbox) signal() {
	select {
	case o.filled <- struct{}{}:
	default:
	}
}

func (o *Outbox) laneLocked(id int64) *lane {
	l := o.lanes[id]
	if l == nil {
		l = &lane{id: id}
		l.turn = o.going.PushBack(l)
		o.lanes[id] = l
		o.signal()
	}
	return l
}

func (o *Outbox) addWeightLocked(l *lane, weight int) {
	l.weight += weight
	o.weight += weight
}

func (o *Outbox) hasRoomLocked(id int64) bool {
	if l := o.lanes[id]; l != nil && l.weight >= littleWeight {
		return o.weight < outputLimit
	}
	return o.weight < outputLimit+littleReserve
}

// AddOutput waits for room, unless the node is away. It returns false if there was none.
func (o *Outbox) AddOutput(id, offset int64, text string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	for !o.hasRoomLocked(id) && !o.away {
		o.room.Wait()
	}
	return o.hasRoomLocked(id) && o.appendLocked(id, offset, text)
}

// AddNote is AddOutput for a few words about output that is missing. They have room of their own.
func (o *Outbox) AddNote(id, offset int64, text string) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.weight < outputLimit+littleReserve+noteReserve && o.appendLocked(id, offset, text)
}

func (o *Outbox) appendLocked(id, offset int64, text string) bool {
	l := o.laneLocked(id)
	if len(l.output) == 0 || len(l.output[len(l.output)-1].text)+len(text) > chunkWeight {
		l.output = append(l.output, piece{offset: offset})
		o.addWeightLocked(l, itemWeight)
		o.signal()
	}
	last := &l.output[len(l.output)-1]
	last.text = append(last.text, text...)
	o.addWeightLocked(l, len(text))
	return true
}

// HasRoom tells whether even a run that holds much may add output.
func (o *Outbox) HasRoom() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.weight < outputLimit
}

// SetProgress replaces the run's earlier progress, if that is still here.
func (o *Outbox) SetProgress(id int64, percent int, message string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if l := o.lanes[id]; l != nil && l.progress != nil {
		o.addWeightLocked(l, len(message)-len(l.progress.Message))
		*l.progress = progress{id, percent, message}
	} else if o.hasRoomLocked(id) {
		l = o.laneLocked(id)
		l.progress = &progress{id, percent, message}
		o.addWeightLocked(l, itemWeight+len(message))
	}
}

func (r *Result) weight() int {
	weight := itemWeight + len(r.Message)
	for name, value := range r.Outputs {
		weight += len(name) + len(value)
	}
	return weight
}

// AddResult always has room. It is the last thing to be added for its run.
func (o *Outbox) AddResult(result Result) {
	o.mu.Lock()
	defer o.mu.Unlock()
	l := o.laneLocked(result.ID)
	l.result = &result
	o.addWeightLocked(l, result.weight())
	o.going.Remove(l.turn)
	l.turn = o.ended.PushBack(l)
	o.signal()
}

func (o *Outbox) setAway(away bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.away = away
	o.room.Broadcast()
}

func (o *Outbox) isFull() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.weight >= totalLimit
}

// state tells whether there is anything to take, and whether it should go without delay.
func (o *Outbox) state() (waiting, urgent bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.lanes) > 0, len(o.lanes) > 0 && (o.ended.Len() > 0 || o.weight >= batchWeight)
}

// take fills a batch. Its weight counts against the limits until it is released.
func (o *Outbox) take(sender Sender) *batch {
	o.mu.Lock()
	defer o.mu.Unlock()
	b := &batch{report: report{Sender: sender}}
	for b.weight < batchWeight && len(o.lanes) > 0 {
		turns := &o.ended
		if turns.Len() == 0 {
			turns = &o.going
		}
		l := turns.Front().Value.(*lane)
		if b.takeTurn(l); l.weight > 0 {
			turns.MoveToBack(l.turn)
			continue
		}
		turns.Remove(l.turn)
		delete(o.lanes, l.id)
		if l.copy != nil {
			b.copies = append(b.copies, l.copy)
		}
	}
	return b
}

// takeTurn moves one piece of output out of the lane, and with the last piece everything else.
func (b *batch) takeTurn(l *lane) {
	taken := 0
	if len(l.output) > 0 {
		first := l.output[0]
		l.output[0], l.output = piece{}, l.output[1:]
		b.Output = append(b.Output, chunk{l.id, first.offset, string(first.text)})
		taken += itemWeight + len(first.text)
	}
	if l.progress != nil {
		b.Progress = append(b.Progress, *l.progress)
		taken += itemWeight + len(l.progress.Message)
		l.progress = nil
	}
	if l.result != nil && len(l.output) == 0 {
		b.Results = append(b.Results, *l.result)
		taken += l.result.weight()
	}
	l.weight -= taken
	b.weight += taken
}

func (o *Outbox) release(weight int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.weight -= weight
	o.room.Broadcast()
}

// unsaved returns the ended runs that have no copy on disk. Only take changes such lanes.
func (o *Outbox) unsaved() []*lane {
	o.mu.Lock()
	defer o.mu.Unlock()
	var lanes []*lane
	for turn := o.ended.Front(); turn != nil; turn = turn.Next() {
		if l := turn.Value.(*lane); l.copy == nil {
			lanes = append(lanes, l)
		}
	}
	return lanes
}

// reportsOf gives what the lanes hold as reports of the usual size, and leaves the lanes as they are.
func reportsOf(sender Sender, lanes []*lane) []report {
	var reports []report
	b := batch{report: report{Sender: sender}}
	for _, l := range lanes {
		rest := *l
		rest.output = append([]piece(nil), l.output...)
		for rest.weight > 0 {
			if b.weight >= batchWeight {
				reports, b = append(reports, b.report), batch{report: report{Sender: sender}}
			}
			b.takeTurn(&rest)
		}
	}
	return append(reports, b.report)
}
