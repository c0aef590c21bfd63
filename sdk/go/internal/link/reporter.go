package link

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	gatherTime = 100 * time.Millisecond // Output waits so long for company. A result does not wait.
	saveAfter  = 250 * time.Millisecond
	retryAside = time.Second
)

// reporter sends what the outbox holds, one report at a time, and saves what has to wait.
type reporter struct {
	nodes  *Nodes
	sender Sender
	outbox *Outbox
	ledger *ledger
	folder *Folder // or nil

	inherited atomic.Int64 // batches of earlier processes that are not acknowledged
	stalled   atomic.Bool

	// Only the goroutine of run uses these.
	failures    int // in a row
	sizeLimit   int // of a report, as refusals have shown it
	limitUntil  time.Time
	silentUntil time.Time
	asideAt     time.Time // when the next batch from aside may go
	isAsideTurn bool

	mu         sync.Mutex // held while batches are made, saved or released
	current    *batch
	isSaved    bool     // the current batch
	aside      []*batch // inherited, or with results that were refused even by themselves
	cannotSave bool
}

func newReporter(nodes *Nodes, sender Sender, ledger *ledger, folder *Folder) *reporter {
	r := &reporter{nodes: nodes, sender: sender, outbox: newOutbox(), ledger: ledger, folder: folder}
	if folder != nil {
		r.aside = folder.inherit(sender.App, nodes.log)
		r.inherited.Store(int64(len(r.aside)))
	}
	return r
}

// run returns when ctx ends, or once finish is closed and everything is acknowledged.
func (r *reporter) run(ctx context.Context, finish <-chan struct{}) {
	for r.awaitBatch(ctx, finish) {
		stopWatching := r.watch()
		stubborn, ok := r.deliver(ctx, r.current.report)
		stopWatching()
		if !ok {
			break
		}
		r.endBatch(stubborn)
	}
	r.outbox.setAway(true)
	if waiting, _ := r.outbox.state(); !waiting && r.current == nil && len(r.aside) == 0 {
		return
	}
	if r.save() {
		r.nodes.log.Warn("belfry: some results were not delivered; the next start will send them")
	} else {
		r.nodes.log.Warn("belfry: some results were not delivered; their runs will be lost")
	}
}

// awaitBatch makes a batch current, or returns false if there will be none.
func (r *reporter) awaitBatch(ctx context.Context, finish <-chan struct{}) bool {
	var gathered, asideDue <-chan time.Time
	for isGathered, isFinishing := false, false; ctx.Err() == nil; {
		waiting, urgent := r.outbox.state()
		isAsideDue := len(r.aside) > 0 && !time.Now().Before(r.asideAt)
		if urgent = urgent || waiting && isGathered; urgent || isAsideDue {
			r.beginBatch(isAsideDue && (r.isAsideTurn || !urgent))
			return true
		}
		if isFinishing && !waiting && len(r.aside) == 0 {
			break
		}
		if waiting && gathered == nil {
			gathered = time.After(gatherTime)
		}
		if len(r.aside) > 0 && asideDue == nil {
			asideDue = time.After(time.Until(r.asideAt))
		}
		select {
		case <-gathered:
			isGathered = true
		case <-finish:
			isFinishing, finish = true, nil
		case <-asideDue:
		case <-r.outbox.filled:
		case <-ctx.Done():
		}
	}
	return false
}

func (r *reporter) beginBatch(fromAside bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isAsideTurn = !fromAside
	if fromAside {
		r.current = r.aside[0]
		r.aside = slices.Delete(r.aside, 0, 1)
	} else {
		r.current = r.outbox.take(r.sender)
	}
	r.isSaved = fromAside && len(r.current.copies) > 0
}

// endBatch puts a batch with stubborn results aside, so that it holds up no other.
func (r *reporter) endBatch(stubborn []Result) {
	if len(stubborn) > 0 {
		r.save()
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	b := r.current
	r.current = nil
	if len(stubborn) > 0 {
		b.report = report{Sender: b.Sender, Results: stubborn}
		kept := min(b.weight, len(stubborn)*itemWeight)
		r.outbox.release(b.weight - kept)
		b.weight = kept
		r.aside, r.asideAt = append(r.aside, b), time.Now().Add(retryAside)
		return
	}
	for _, saved := range b.copies {
		saved.release()
	}
	if b.Sender != r.sender {
		r.inherited.Add(-1)
	}
	r.outbox.release(b.weight)
}

// watch saves results for as long as the current batch takes, if that is long.
func (r *reporter) watch() (stop func()) {
	done, ended := make(chan struct{}), make(chan struct{})
	timer := time.AfterFunc(saveAfter, func() {
		defer close(ended)
		ticker := time.NewTicker(saveAfter)
		defer ticker.Stop()
		for {
			r.save()
			select {
			case <-done:
				return
			case <-ticker.C:
			}
		}
	})
	return func() {
		if !timer.Stop() {
			close(done)
			<-ended
		}
	}
}

func (r *reporter) setStalled(stalled bool) {
	if r.stalled.Swap(stalled) != stalled {
		r.outbox.setAway(stalled)
	}
}

// save gives the current batch and every ended run a copy on disk, and tells whether they have one.
func (r *reporter) save() bool {
	if r.folder == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	err := r.saveLocked()
	if err != nil && !r.cannotSave {
		r.nodes.log.Warn("belfry: results are held only in memory: " + err.Error())
	}
	r.cannotSave = err != nil
	return err == nil
}

func (r *reporter) saveLocked() error {
	if r.current != nil && !r.isSaved {
		saved, err := r.folder.save(1, r.current.report)
		if err != nil {
			return err
		}
		r.current.copies, r.isSaved = append(r.current.copies, saved), true
	}
	lanes := r.outbox.unsaved()
	if len(lanes) == 0 {
		return nil
	}
	saved, err := r.folder.save(len(lanes), reportsOf(r.sender, lanes)...)
	for _, l := range lanes {
		l.copy = saved
	}
	return err
}
