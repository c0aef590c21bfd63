package belfry

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"belfry/internal/link"
)

// A CancelError is the [context.Cause] of a run's context that has ended.
type CancelError struct {
	State  State // Killed, TimedOut or Lost
	Reason string
}

func (e *CancelError) Error() string {
	return e.Reason
}

var errTimedOut = &CancelError{TimedOut, "timed out"}

// runContext is a handler's context. It notes whether the handler can know of a cancel: one that
// knows may return nil with its work half done, while one that never asked has done all of it.
type runContext struct {
	context.Context
	cancel  context.CancelCauseFunc
	release context.CancelFunc
	run     *Run
	told    atomic.Bool
}

type runKey struct{}

// RunFromContext returns the run whose handler was given ctx or an ancestor of it, or else nil.
func RunFromContext(ctx context.Context) *Run {
	run, _ := ctx.Value(runKey{}).(*Run)
	return run
}

func newRunContext(parent context.Context, run *Run, timeout time.Duration) *runContext {
	c := &runContext{run: run, release: func() {}}
	if timeout > 0 {
		parent, c.release = context.WithTimeoutCause(parent, timeout, errTimedOut)
	}
	c.Context, c.cancel = context.WithCancelCause(parent)
	return c
}

func (c *runContext) Done() <-chan struct{} {
	c.told.Store(true)
	return c.Context.Done()
}

func (c *runContext) Err() error {
	err := c.Context.Err()
	if err != nil {
		c.told.Store(true)
	}
	return err
}

func (c *runContext) Value(key any) any {
	if key == (runKey{}) {
		return c.run
	}
	value := c.Context.Value(key)
	if value == any(c.Context) { // This is how context.Cause asks.
		_ = c.Err()
	}
	return value
}

func (c *runContext) isCancelled() bool {
	return c.Context.Err() != nil
}

func (c *runContext) close() {
	c.cancel(nil)
	c.release()
}

// why is the cause of the cancel, or nil.
func (c *runContext) why() *CancelError {
	cause := context.Cause(c.Context)
	var why *CancelError
	switch deadline, hasDeadline := c.Deadline(); {
	case errors.As(cause, &why):
		return why
	case errors.Is(cause, context.Canceled): // under Call
		return &CancelError{Killed, "killed"}
	case hasDeadline && !time.Now().Before(deadline): // A socket may notice before the timer does.
		return errTimedOut
	case cause != nil:
		return &CancelError{Killed, cause.Error()}
	}
	return nil
}

// conclude decides how the run ended, given what its handler returned.
func (c *runContext) conclude(started time.Time, err error) link.Result {
	state, message := Succeeded, c.run.Message()
	outputs, refusal := c.run.outputs.close()
	why := c.why()
	isEcho := why != nil && (err == c.Context.Err() || err == error(why)) // It adds nothing to the reason.
	if err != nil && !isEcho {
		state, message = Failed, describe(err)
	}
	if why != nil && (c.told.Load() || err != nil || why.State == TimedOut) {
		if state = why.State; message == "" {
			message = why.Reason
		} else {
			message = why.Reason + ": " + message
		}
	}
	if state == Succeeded && refusal != nil {
		state, message = Failed, refusal.Error()
	}
	result := link.Result{State: string(state), Message: fitMessage(message), Outputs: outputs, EndedMS: time.Now().UnixMilli()}
	if !started.IsZero() {
		result.StartedMS = started.UnixMilli()
		result.EndedMS = max(result.EndedMS, result.StartedMS)
	}
	return result
}

func fitMessage(text string) string {
	return link.Cut(link.Repair(link.Cut(text, link.MaxMessage)), link.MaxMessage)
}
