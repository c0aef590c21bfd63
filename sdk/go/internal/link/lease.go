package link

import "time"

// lease is how long runs may go on, by the replies so far. It reads no clock.
type lease struct {
	length       time.Duration // 0 until a node has answered
	until        time.Time     // for runs that are tethered ToAnyNode
	storeUntil   time.Time     // for runs that are tethered ToStore
	isNodeCutOff bool          // from the store, by its last reply
}

func millis(count int64) time.Duration {
	return time.Duration(count) * time.Millisecond
}

func (l *lease) renew(sent time.Time, reply *news) {
	unshared := millis(reply.UnsharedMS)
	l.length = millis(reply.LeaseMS)
	l.until = sent.Add(l.length * 2 / 3)
	l.isNodeCutOff = unshared > l.length/3
	// A node that knows of no later poll in the store does not undo what another has said.
	if shared := l.until.Add(-unshared); shared.After(l.storeUntil) {
		l.storeUntil = shared
	}
	if l.storeUntil.After(l.until) {
		l.storeUntil = l.until
	}
}

// admits tells whether a run may start now. Even an untethered one needs a lease for that.
func (l *lease) admits(tether Tether, now time.Time) bool {
	if tether == ToStore {
		return now.Before(l.storeUntil)
	}
	return now.Before(l.until)
}
