package link

import (
	"context"
	"net/http"
	"slices"
	"time"
)

const (
	awayAfter     = 3 * time.Second
	leastLimit    = 2 << 10
	leastGuess    = 16 << 10 // when nothing has said that size is the cause
	limitLasts    = time.Minute
	warnOfLossGap = time.Minute
)

// deliver sends a report, in parts if it must. It returns the results that were refused even when
// bare, and false if ctx ended first.
func (r *reporter) deliver(ctx context.Context, whole report) (stubborn []Result, ok bool) {
	for parts := []report{whole}; len(parts) > 0; {
		part := parts[0]
		body := encode(part)
		first, second, canHalve := part.halves()
		if canHalve && len(body) > r.sizeLimit && time.Now().Before(r.limitUntil) {
			parts = slices.Replace(parts, 0, 1, first, second)
			continue
		}
		verdict := r.send(ctx, body)
		switch {
		case verdict == taken:
			r.ledger.settle(part.Results)
			parts = parts[1:]
		case ctx.Err() != nil:
			return nil, false
		case verdict == tryLater:
			r.setStalled(true)
			Pause(ctx, Backoff(r.failures))
			r.failures++
			continue
		case canHalve:
			parts = slices.Replace(parts, 0, 1, first, second)
		case len(part.Results) == 0:
			r.warnOfLoss()
			parts = parts[1:]
		case !part.Results[0].isBare():
			r.warnOfLoss()
			parts[0].Results = []Result{part.Results[0].shortened()}
		default:
			stubborn, parts = append(stubborn, part.Results[0]), parts[1:]
		}
		r.failures = 0
		r.setStalled(false)
	}
	return stubborn, true
}

type verdict int

const (
	taken    verdict = iota
	tryLater         // The node, its store or the way there is at fault.
	refused          // for its size, or for something in it
)

// mayBlameText includes 403, which comes from a firewall that dislikes some output.
func mayBlameText(status int) bool {
	return status == http.StatusBadRequest || status == http.StatusForbidden ||
		status == http.StatusNotAcceptable || status == http.StatusUnprocessableEntity
}

func (r *reporter) post(ctx context.Context, body []byte) *failure {
	stalled := make(chan struct{})
	timer := time.AfterFunc(awayAfter, func() {
		r.setStalled(true)
		close(stalled)
	})
	_, failed := r.nodes.post(ctx, "report", body, callTimeout, &struct{}{})
	if !timer.Stop() {
		<-stalled // so that it cannot undo what the caller makes of the reply
	}
	return failed
}

func (r *reporter) send(ctx context.Context, body []byte) verdict {
	failed := r.post(ctx, body)
	if failed != nil && mayBlameText(failed.status) && r.nodes.inTouch.Load() {
		// A proxy may have begun to refuse everything, which a parked poll does not show.
		if failed = r.post(ctx, encode(report{Sender: r.sender})); failed != nil {
			return r.putOff(ctx, failed)
		}
		failed = r.post(ctx, body)
	}
	if failed == nil {
		return taken
	}
	inTouch := r.nodes.inTouch.Load()
	switch failed.status {
	case http.StatusRequestEntityTooLarge:
		r.limitSize(max(len(body)/2, leastLimit))
	case http.StatusUnauthorized, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		return r.putOff(ctx, failed)
	default:
		if inTouch && mayBlameText(failed.status) {
			break
		}
		// A first break may be no more than a connection that had gone stale.
		if inTouch && !failed.unsent && r.failures > 0 {
			r.limitSize(max(len(body)/2, leastGuess))
		}
		return r.putOff(ctx, failed)
	}
	r.nodes.warnOnce(failed.trouble, "a report was refused: "+failed.cause)
	return refused
}

func (r *reporter) putOff(ctx context.Context, failed *failure) verdict {
	if ctx.Err() == nil {
		r.nodes.turnFrom(failed)
	}
	return tryLater
}

func (r *reporter) limitSize(size int) {
	r.sizeLimit, r.limitUntil = size, time.Now().Add(limitLasts)
}

func (r *reporter) warnOfLoss() {
	if now := time.Now(); now.After(r.silentUntil) {
		r.silentUntil = now.Add(warnOfLossGap)
		r.nodes.log.Warn("belfry: some output, or part of a result, is left out, " +
			"since it is refused even by itself")
	}
}
