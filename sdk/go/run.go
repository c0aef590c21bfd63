package belfry

import (
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
)

// State is the state of a run or a firing.
type State string

// A handler's run ends in one of the first five. A [Client] sees the others too.
const (
	Succeeded State = "succeeded"
	Failed    State = "failed"
	TimedOut  State = "timed-out"
	Killed    State = "killed"
	Lost      State = "lost"
	Skipped   State = "skipped"
	Missed    State = "missed"
	Pending   State = "pending"
	Running   State = "running"
)

// Ended tells whether the state is neither Pending nor Running.
func (s State) Ended() bool {
	return s != Pending && s != Running
}

// A Run is one attempt at one shard of a firing. Its methods are safe in any goroutine, and do
// nothing once the run has ended.
type Run struct {
	ID      int64
	Firing  int64  // shared by its shards and retries
	Job     string // APP/NAME
	Due     time.Time
	Params  string
	Attempt int // from 1

	Shard      int // from 0
	ShardCount int
	ShardParam string // under for_each, its item

	// Inputs are the firing's values for the job's inputs.
	Inputs map[string]string
	// Body is what was posted to the job's hook.
	Body string
	// Properties are the job's settings for a job type.
	Properties map[string]string
	// Needs has, in a workflow, the result message of each step that this one needs.
	Needs map[string]string

	output        output
	outputs       outputs
	message       atomic.Pointer[string]
	reshardWanted atomic.Bool
}

// Write adds to the run's output, and never fails. It waits while the node is slower than the
// output. What is not UTF-8 becomes U+FFFD.
func (r *Run) Write(p []byte) (int, error) {
	r.output.write(string(p))
	return len(p), nil
}

// Logf adds a line to the run's output.
func (r *Run) Logf(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if !strings.HasSuffix(line, "\n") {
		line += "\n"
	}
	r.output.write(line)
}

// Logger returns a logger that writes to the run's output alone. See also [NewLogHandler].
func (r *Run) Logger() *slog.Logger {
	return slog.New(slog.NewTextHandler(r, nil))
}

// SetProgress shows how far the run is, from 0 to 100. The message may be empty.
func (r *Run) SetProgress(percent int, message string) {
	r.output.setProgress(min(max(percent, 0), 100), fitMessage(message))
}

// SetMessage sets the result message, of which 16 KiB are kept. A handler's error replaces it.
func (r *Run) SetMessage(message string) {
	r.message.Store(&message)
}

// Message returns what SetMessage was last given.
func (r *Run) Message() string {
	if message := r.message.Load(); message != nil {
		return *message
	}
	return ""
}

// ReshardWanted tells whether the job's shards are to be spread anew, which waits for this run to end.
func (r *Run) ReshardWanted() bool {
	return r.reshardWanted.Load()
}
