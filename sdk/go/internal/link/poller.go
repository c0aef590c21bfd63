package link

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	longestWait   = 5 * time.Second
	shortWait     = 150 * time.Millisecond
	noNewsPause   = 25 * time.Millisecond // keeps a node that repeats itself from spinning us
	turnsAwayFrom = 4 * time.Second       // A node that is cut off for longer refuses every other poll.
	maxContinuing = 1024
)

// Cancel is why a run is to stop, and the state that it then ends in.
type Cancel struct {
	State string
	Cause string
}

func cancelFor(why string) Cancel {
	switch why {
	case "timed-out":
		return Cancel{"timed-out", "timed out"}
	case "replaced":
		return Cancel{"killed", "replaced by a later firing"}
	case "lost":
		return Cancel{"lost", "the node gave the run up"}
	}
	return Cancel{"killed", "killed"}
}

// Runner performs runs. For each that it starts, it frees the place and then adds one result to
// the outbox. None of its methods may block.
type Runner interface {
	// Start returns false if there is no room for the run.
	Start(offer *Offer) bool
	Cancel(id int64, why Cancel)
	// CutOff cancels the runs that have the tether, and returns how many were not cancelled already.
	CutOff(tether Tether, why Cancel) int
	Reshard(id int64)
	// Continuing lists the untethered runs that are not cancelled.
	Continuing() []int64
}

type phase int

const (
	working phase = iota
	draining
	leaving
)

// poller keeps a poll open, hands its news to the runner, and keeps the lease.
type poller struct {
	nodes    *Nodes
	profile  Profile
	runner   Runner
	reporter *reporter
	ledger   *ledger

	mu                sync.Mutex
	phase             phase
	lease             lease
	leaseTimer        *time.Timer
	sequence          int64
	failures          int    // in a row
	predecessor       string // until the node has heard that it is dead
	askedAt           time.Time
	quiet             bool  // The node knows of the stop, and has no offer left that leaving would lose.
	accepted, refused []ack // that no answered poll has carried
	cancelled         []int64
	ackLimit          int // of each of those, in one poll
}

// call is one poll.
type call struct {
	poll
	phase   phase
	sent    time.Time
	timeout time.Duration
	asking  bool // about the untethered runs
	saysAll bool
}

// run polls until the executor has left. If it began before the stop, it ends with the stop.
func (p *poller) run(ctx context.Context, isStopping bool) {
	for ctx.Err() == nil {
		c := p.prepare(isStopping)
		if c == nil {
			return
		}
		var reply news
		node, failed := p.nodes.post(ctx, "poll", encode(c.poll), c.timeout, &reply)
		if failed == nil && reply.LeaseMS <= 0 && !c.Leaving {
			failed = &failure{trouble: trouble{node, http.StatusOK}, cause: "the reply is not a node's"}
		}
		if ctx.Err() != nil {
			return
		}
		rest, goesOn := p.conclude(c, node, &reply, failed)
		if !goesOn {
			return
		}
		Pause(ctx, rest)
	}
}

func front[T any](items []T, limit int) []T {
	return slices.Clone(items[:min(len(items), limit)])
}

func (p *poller) prepare(isStopping bool) *call {
	p.mu.Lock()
	defer p.mu.Unlock()
	if isStopping != (p.phase != working) {
		return nil
	}
	p.sequence++
	c := &call{phase: p.phase, sent: time.Now(), timeout: callTimeout, poll: poll{
		Profile:     p.profile,
		Sequence:    p.sequence,
		HeedsCutOff: true,
		Abilities:   abilities,
		Draining:    p.isDraining(),
		Leaving:     p.phase == leaving && p.quiet && len(p.refused) == 0,
		Accepted:    front(p.accepted, p.ackLimit),
		Refused:     front(p.refused, p.ackLimit),
		Cancelled:   front(p.cancelled, p.ackLimit),
	}}
	c.saysAll = max(len(p.accepted), len(p.refused), len(p.cancelled)) <= p.ackLimit
	c.Leaving = c.Leaving && c.saysAll
	if p.reporter.inherited.Load() == 0 {
		c.Replaces = p.predecessor
	}
	if c.asking = c.sent.Sub(p.askedAt) >= p.lease.length/2; c.asking {
		c.Continuing = front(p.runner.Continuing(), min(p.ackLimit, maxContinuing))
	}
	if p.lease.length > 0 {
		wait := p.chooseWait(c)
		c.WaitMS, c.timeout = wait.Milliseconds(), wait+min(p.lease.length/4, callTimeout/2)
	}
	return c
}

func (p *poller) isDraining() bool {
	return p.phase != working || p.reporter.outbox.isFull()
}

func (p *poller) chooseWait(c *call) time.Duration {
	// After a failure the lease is running out, so the answer is wanted at once.
	if p.failures > 0 || c.Leaving || !c.saysAll {
		return 0
	}
	storeLeft := p.lease.storeUntil.Sub(c.sent)
	if p.phase != working || p.reporter.inherited.Load() > 0 || 0 < storeLeft && storeLeft < p.lease.length/3 {
		return min(p.lease.length/10, shortWait)
	}
	return min(p.lease.length/10, longestWait)
}

// conclude returns the pause before the next poll, and whether there is to be one.
func (p *poller) conclude(c *call, node int, reply *news, failed *failure) (time.Duration, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case c.phase == working && p.phase != working:
		// The stop overtook this poll. Its offers must still be refused.
		if failed == nil {
			p.takeNews(reply)
		}
		return 0, false
	case failed != nil && failed.status == http.StatusRequestEntityTooLarge && p.sayLess(c):
		return 0, true
	case c.Leaving || failed != nil && p.phase == leaving:
		return 0, false
	case failed != nil:
		p.nodes.inTouch.Store(false)
		p.nodes.turnFrom(failed)
		rest := Backoff(p.failures)
		if p.failures++; p.lease.length > 0 {
			rest = min(rest, p.lease.length/10)
		}
		return rest, true
	}
	if p.lease.length == 0 {
		p.nodes.log.Info(fmt.Sprintf("belfry: linked to %s as '%s' of app '%s'",
			p.nodes.urls[node], p.profile.Executor, p.profile.App))
	}
	p.nodes.inTouch.Store(true)
	if !p.reporter.stalled.Load() && millis(reply.UnsharedMS) < turnsAwayFrom {
		p.nodes.noteRecovery(node)
	}
	if started := p.takeReply(c, reply); started || !c.saysAll {
		return 0, true
	}
	return noNewsPause - time.Since(c.sent), true
}

// sayLess follows a poll that was too large. It returns false if that cannot help.
func (p *poller) sayLess(c *call) bool {
	longest := max(len(c.Accepted), len(c.Refused), len(c.Cancelled), len(c.Continuing))
	if longest >= 2 {
		p.ackLimit = longest / 2
	}
	return longest >= 2
}

func (p *poller) takeReply(c *call, reply *news) (started bool) {
	p.failures = 0
	p.accepted = slices.Delete(p.accepted, 0, len(c.Accepted))
	p.refused = slices.Delete(p.refused, 0, len(c.Refused))
	p.cancelled = slices.Delete(p.cancelled, 0, len(c.Cancelled))
	for _, refusal := range c.Refused {
		p.ledger.refuse(refusal) // It is remembered from now, when the node has heard it.
	}
	if c.Replaces != "" {
		p.predecessor = ""
	}
	if c.asking {
		p.askedAt = c.sent
	}
	p.enforceLease() // A renewal that comes after a lapse must not save the runs.
	p.lease.renew(c.sent, reply)
	p.enforceLease()

	started = p.takeNews(reply)
	p.quiet = c.phase != working && len(p.refused) == 0
	if c.saysAll {
		p.ledger.age(time.Now())
	}
	return started
}

func (p *poller) takeNews(reply *news) (started bool) {
	for _, cancel := range reply.Cancels {
		p.takeCancel(cancel.ID, cancelFor(cancel.Why))
	}
	willing := !p.isDraining()
	for i := range reply.Runs {
		started = p.takeOffer(&reply.Runs[i], willing) || started
	}
	for _, id := range reply.Reshards {
		p.runner.Reshard(id)
	}
	return started
}

func (p *poller) takeCancel(id int64, why Cancel) {
	p.cancelled = append(p.cancelled, id)
	if p.ledger.hasTaken(id) {
		p.runner.Cancel(id, why)
		return
	}
	p.ledger.take(id)
	p.reporter.outbox.AddResult(Result{ID: id, State: why.State, Message: why.Cause, EndedMS: time.Now().UnixMilli()})
}

func (p *poller) takeOffer(offer *Offer, willing bool) (started bool) {
	answer := ack{offer.ID, offer.Offer}
	if p.ledger.hasTaken(offer.ID) {
		p.accepted = append(p.accepted, answer)
		return false
	}
	if willing && p.lease.admits(offer.Tether(), time.Now()) && !p.ledger.hasRefused(answer) {
		p.ledger.take(offer.ID) // first, since the run may end and be settled at once
		if p.runner.Start(offer) {
			p.accepted = append(p.accepted, answer)
			return true
		}
		p.ledger.release(offer.ID)
	}
	p.ledger.refuse(answer)
	p.refused = append(p.refused, answer)
	return false
}

// enforceLease cancels the runs whose time is up, and sets the timer for the others.
func (p *poller) enforceLease() {
	const fromNode = "the executor was cut off from the node"
	now := time.Now()
	if now.Before(p.lease.storeUntil) {
		p.leaseTimer.Reset(p.lease.storeUntil.Sub(now))
		return
	}
	if p.lease.isNodeCutOff {
		p.cutOff(ToStore, "the executor's node was cut off from the store")
	} else {
		p.cutOff(ToStore, fromNode)
	}
	if now.Before(p.lease.until) {
		p.leaseTimer.Reset(p.lease.until.Sub(now))
		return
	}
	p.cutOff(ToAnyNode, fromNode)
}

func (p *poller) cutOff(tether Tether, cause string) {
	if count := p.runner.CutOff(tether, Cancel{"lost", cause}); count > 0 {
		p.nodes.log.Warn(fmt.Sprintf("belfry: %s for too long; runs to cancel: %d", cause, count))
	}
}

func (p *poller) onLeaseTimer() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.enforceLease()
}

func (p *poller) enter(next phase) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.phase = next
}
