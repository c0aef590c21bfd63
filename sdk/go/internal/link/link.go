package link

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

// Farewell is how long a stop waits for a node to take its last poll.
const Farewell = 3 * time.Second

// crossing is how long a stop waits for the reply to the poll that it overtook, which may hold offers.
const crossing = time.Second

// Link is one incarnation's dealings with the nodes. Call Start, Drain and Leave, once each.
type Link struct {
	poller   *poller
	reporter *reporter

	ctx       context.Context
	cancel    context.CancelFunc
	tasks     sync.WaitGroup
	finish    chan struct{} // closed when no more will come into the outbox
	drainedAt time.Time

	// Each is closed when its task ends.
	worked, reported, left <-chan struct{}
}

// New takes a nil folder for none.
func New(nodes *Nodes, profile Profile, folder *Folder) *Link {
	runs := &ledger{}
	l := &Link{reporter: newReporter(nodes, profile.Sender, runs, folder), finish: make(chan struct{})}
	l.poller = &poller{nodes: nodes, profile: profile, reporter: l.reporter, ledger: runs, ackLimit: MaxList}
	if folder != nil {
		l.poller.predecessor = folder.predecessor
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// Outbox is where the runner puts what the node is to hear.
func (l *Link) Outbox() *Outbox {
	return l.reporter.outbox
}

// Declaration is jobs to create, each as in a job file.
type Declaration struct {
	App       string            `json:"app"`
	Overwrite bool              `json:"overwrite"`
	Jobs      []json.RawMessage `json:"jobs"`
}

// Start returns at once, and connects in the background.
func (l *Link) Start(runner Runner, declarations []Declaration) {
	l.poller.runner = runner
	l.poller.leaseTimer = time.AfterFunc(time.Hour, l.poller.onLeaseTimer)
	l.worked = l.spawn(func() { l.poller.run(l.ctx, false) })
	l.reported = l.spawn(func() { l.reporter.run(l.ctx, l.finish) })
	for _, declaration := range declarations {
		if len(declaration.Jobs) > 0 {
			l.spawn(func() { l.declare(declaration) })
		}
	}
}

func (l *Link) spawn(task func()) <-chan struct{} {
	done := make(chan struct{})
	l.tasks.Add(1)
	go func() {
		defer l.tasks.Done()
		defer close(done)
		task()
	}()
	return done
}

// declare halves a call that is refused, since the node stores all of its jobs or none.
func (l *Link) declare(all Declaration) {
	refusal := l.sendUntilDecided(encode(all))
	if refusal == nil {
		return
	}
	if middle := len(all.Jobs) / 2; middle > 0 {
		l.declare(Declaration{all.App, all.Overwrite, all.Jobs[:middle]})
		l.declare(Declaration{all.App, all.Overwrite, all.Jobs[middle:]})
		return
	}
	var job struct{ Name string }
	_ = json.Unmarshal(all.Jobs[0], &job)
	l.poller.nodes.log.Warn(fmt.Sprintf("belfry: the node refused the declared job '%s': %s", job.Name, refusal.cause))
}

// sendUntilDecided returns the node's refusal, or nil once the jobs are stored or the link has left.
func (l *Link) sendUntilDecided(body []byte) *failure {
	nodes := l.poller.nodes
	for failures := 0; ; failures++ {
		_, failed := nodes.post(l.ctx, "declare", body, callTimeout, &struct{}{})
		if failed == nil || l.ctx.Err() != nil {
			return nil
		}
		switch failed.status {
		case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
			return failed
		}
		nodes.turnFrom(failed)
		Pause(l.ctx, Backoff(failures))
	}
}

// Drain tells the node at once, with a poll that overtakes the parked one. No run starts after it.
func (l *Link) Drain() {
	l.poller.enter(draining)
	l.drainedAt = time.Now()
	l.left = l.spawn(func() { l.poller.run(l.ctx, true) })
}

// Leave follows the last result. It waits up to patience for the reports to be acknowledged, says
// goodbye if they were, and saves them if not.
func (l *Link) Leave(patience time.Duration) {
	close(l.finish)
	if isClosedWithin(l.reported, patience) {
		isClosedWithin(l.worked, crossing-time.Since(l.drainedAt))
		l.poller.enter(leaving)
		isClosedWithin(l.left, Farewell)
	}
	l.cancel()
	l.tasks.Wait()
	l.poller.leaseTimer.Stop()
	l.poller.nodes.client.CloseIdleConnections()
}

func isClosedWithin(done <-chan struct{}, patience time.Duration) bool {
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case <-done:
		return true
	case <-timer.C:
		return false
	}
}
