package belfry

import (
	"context"
	"sync"
	"time"

	"belfry/internal/link"
)

const cpuRounding = 1e-6

// runner holds the runs that have a place, each in a goroutine. It is the link's Runner.
type runner struct {
	base     context.Context
	profile  link.Profile
	handlers *handlers
	outbox   *link.Outbox
	active   sync.WaitGroup // until each result is in the outbox

	mu     sync.Mutex
	places map[int64]place
	cpu    float64 // reserved by them
	memory int64
}

type place struct {
	ctx    *runContext
	tether link.Tether
}

func newRunner(base context.Context, profile link.Profile, h *handlers, outbox *link.Outbox) *runner {
	return &runner{base: base, profile: profile, handlers: h, outbox: outbox, places: map[int64]place{}}
}

func runOf(offer *link.Offer, to sink) *Run {
	run := &Run{
		ID:         offer.ID,
		Firing:     offer.Firing,
		Job:        offer.Job,
		Due:        time.UnixMilli(offer.DueMS),
		Params:     offer.Params,
		Attempt:    offer.Attempt,
		Shard:      offer.Shard,
		ShardCount: offer.ShardCount,
		ShardParam: offer.ShardParam,
		Inputs:     offer.Inputs,
		Body:       offer.Body,
		Properties: offer.Task.Properties,
		Needs:      offer.Needs,
		output:     output{sink: to, id: offer.ID, limit: defaultOutputLimit},
	}
	if offer.Task.OutputLimit != nil {
		run.output.limit = *offer.Task.OutputLimit
	}
	return run
}

func (r *runner) Start(offer *link.Offer) bool {
	id, handler, wanted := offer.ID, offer.Task.Handler, offer.Task.Resources
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.places) >= r.profile.Capacity ||
		r.profile.CPU > 0 && r.cpu+wanted.CPU > r.profile.CPU+cpuRounding ||
		r.profile.Memory > 0 && wanted.Memory > r.profile.Memory-r.memory {
		return false
	}
	ctx := newRunContext(r.base, runOf(offer, r.outbox), time.Duration(offer.TimeoutMS)*time.Millisecond)
	r.places[id] = place{ctx, offer.Tether()}
	r.cpu += wanted.CPU
	r.memory += wanted.Memory
	r.active.Add(1)
	go r.handlers.perform(ctx, r.profile.Executor, handler, func(result link.Result) {
		ctx.close()
		r.free(id, wanted.CPU, wanted.Memory) // first, since the node fills the place at once
		result.ID = id
		r.outbox.AddResult(result)
		r.active.Done()
	})
	return true
}

func (r *runner) free(id int64, cpu float64, memory int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.places, id)
	r.memory -= memory
	if r.cpu -= cpu; len(r.places) == 0 {
		r.cpu = 0 // Rounding errors do not add up.
	}
}

func (r *runner) Cancel(id int64, why link.Cancel) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p, ok := r.places[id]; ok {
		p.ctx.cancel(&CancelError{State(why.State), why.Cause})
	}
}

func (r *runner) CutOff(tether link.Tether, why link.Cancel) (count int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.places {
		if p.tether == tether && !p.ctx.isCancelled() {
			p.ctx.cancel(&CancelError{State(why.State), why.Cause})
			count++
		}
	}
	return count
}

func (r *runner) cancelAll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, p := range r.places {
		p.ctx.cancel(&CancelError{Lost, "the executor stopped before the run ended"})
	}
}

func (r *runner) Reshard(id int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if p, ok := r.places[id]; ok {
		p.ctx.run.reshardWanted.Store(true)
	}
}

func (r *runner) Continuing() (ids []int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, p := range r.places {
		if p.tether == link.Untethered && !p.ctx.isCancelled() {
			ids = append(ids, id)
		}
	}
	return ids
}

func (r *runner) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.places)
}
