package belfry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"belfry/internal/link"
)

// A Client triggers jobs and reads their runs, through the REST API. The zero value is ready for use,
// and goroutines may share one. A trigger with no key is never sent twice.
type Client struct {
	// Servers are URLs of nodes. Default: as for an [Executor].
	Servers []string
	// Token is an API token, not an app's. Default: $BELFRY_TOKEN, or the content of the file
	// $BELFRY_TOKEN_FILE.
	Token string
	// HTTPClient makes the calls. Default: one that gives each try 30 s.
	HTTPClient *http.Client
	// RepeatFor is how long, from its first failure, a call with a key is tried again. Default: 15 s.
	// If it is negative, each node is tried once.
	RepeatFor time.Duration

	current atomic.Int64 // A node is kept until it fails.
}

// TriggerOptions are what a trigger may change. A zero value changes nothing.
type TriggerOptions struct {
	Params string            // in place of the job's
	Inputs map[string]string // values for the inputs that the job declares

	// The firing waits until At, or for Delay by the node's clock.
	At    time.Time
	Delay time.Duration

	// A trigger with the same Key gets the same firing, so the call is tried again after a failure.
	// [Client.Cancel] takes it too.
	Key string

	Due      time.Time // what the run takes for its due instant; it starts at once all the same
	Executor string    // the name of the one to run on
}

// Triggered is the reply to a trigger.
type Triggered struct {
	Firing   int64     `json:"firing"`
	Existing bool      `json:"existing"` // An earlier trigger with this key made it, or an earlier try of this.
	Due      time.Time `json:"due"`      // zero unless the trigger had a time or a key
}

// A RunRecord is what the node has stored of a run.
type RunRecord struct {
	ID         int64     `json:"id"`
	Firing     int64     `json:"firing"`
	Job        string    `json:"job"`
	Cause      string    `json:"cause"`
	Due        time.Time `json:"due"`
	Params     string    `json:"params"`
	Attempt    int       `json:"attempt"`
	Shard      int       `json:"shard"`
	ShardCount int       `json:"shard_count"`
	State      State     `json:"state"`
	Reason     string    `json:"reason"` // why, where the node decided the state
	Executor   string    `json:"executor"`
	Message    string    `json:"message"`
	Started    time.Time `json:"started"` // zero if it has not
	Ended      time.Time `json:"ended"`

	Outputs map[string]string `json:"outputs"`
}

// A Firing is one occasion of a job, with every shard and attempt.
type Firing struct {
	ID    int64       `json:"id"`
	Job   string      `json:"job"`
	Due   time.Time   `json:"due"`
	State State       `json:"state"`
	Runs  []RunRecord `json:"runs"`
}

// Trigger starts the job APP/NAME. options may be nil.
func (c *Client) Trigger(ctx context.Context, job string, options *TriggerOptions) (Triggered, error) {
	options = cmp.Or(options, &TriggerOptions{})
	path, err := pathOf(job, options.Key)
	if err != nil {
		return Triggered{}, err
	}
	if options.Delay != 0 && !options.At.IsZero() {
		return Triggered{}, errors.New("belfry: give a trigger At or Delay, not both")
	}
	request, how := map[string]any{}, write
	setUnlessZero(request, "params", options.Params)
	setUnlessZero(request, "executor", options.Executor)
	setUnlessZero(request, "due", timeText(options.Due))
	setUnlessZero(request, "at", timeText(options.At))
	if options.Delay != 0 {
		request["at"] = fmt.Sprintf("+%dms", max(options.Delay.Milliseconds(), 0))
	}
	if len(options.Inputs) > 0 {
		request["inputs"] = options.Inputs
	}
	if options.Key != "" {
		request["key"], how = options.Key, keyed
	}
	var reply Triggered
	err = c.call(ctx, how, path+"/trigger", request, &reply)
	return reply, err
}

// Cancel ends the firing that has that key, and frees the key. An [*APIError] has the status 409 if
// the firing has started, and 404 if there is none.
func (c *Client) Cancel(ctx context.Context, job, key string) error {
	path, err := pathOf(job, key)
	if err != nil {
		return err
	}
	err = c.call(ctx, keyed, path+"/cancel", map[string]any{"key": key}, &struct{}{})
	if statusOf(err) == http.StatusNotFound && errors.Is(err, ErrInDoubt) {
		return nil // An earlier try has done it.
	}
	return err
}

// pathOf also checks the key, since JSON would make the same text of different broken ones.
func pathOf(job, key string) (string, error) {
	app, name, ok := strings.Cut(job, "/")
	if !ok || app == "" || name == "" {
		return "", fmt.Errorf("belfry: the job '%s' is not named as APP/NAME", job)
	}
	if link.Repair(key) != key {
		return "", errors.New("belfry: a key must be UTF-8 text")
	}
	return "/apps/" + url.PathEscape(app) + "/jobs/" + url.PathEscape(name), nil
}

func timeText(instant time.Time) string {
	if instant.IsZero() {
		return ""
	}
	return instant.UTC().Format("2006-01-02T15:04:05.000Z")
}

// Firing reads a firing as it is now.
func (c *Client) Firing(ctx context.Context, id int64) (Firing, error) {
	var firing Firing
	err := c.call(ctx, read, fmt.Sprintf("/firings/%d", id), nil, &firing)
	return firing, err
}

// Wait returns the firing once it has ended, retries included. A firing that failed is no error.
func (c *Client) Wait(ctx context.Context, id int64) (Firing, error) {
	for pause := 20 * time.Millisecond; ; pause = min(2*pause, time.Second) {
		firing, err := c.Firing(ctx, id)
		if err != nil || firing.State.Ended() {
			return firing, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return firing, ctx.Err()
		}
	}
}

// Runs returns up to limit of the job's runs, newest first. With states, it returns only such runs.
func (c *Client) Runs(ctx context.Context, job string, limit int, states ...State) ([]RunRecord, error) {
	query := url.Values{"job": {job}}
	for _, state := range states {
		query.Set("state", strings.TrimPrefix(query.Get("state")+","+string(state), ","))
	}
	var runs []RunRecord
	for len(runs) < limit {
		var page struct {
			Items []RunRecord
			Next  string
		}
		query.Set("limit", strconv.Itoa(min(limit-len(runs), 1000)))
		if err := c.call(ctx, read, "/runs?"+query.Encode(), nil, &page); err != nil {
			return nil, err
		}
		if runs = append(runs, page.Items...); page.Next == "" {
			break
		}
		query.Set("cursor", page.Next)
	}
	return runs, nil
}

// Log returns a run's output so far.
func (c *Client) Log(ctx context.Context, run int64) (string, error) {
	var text strings.Builder
	for from := int64(0); ; {
		var page struct {
			Text, Notice      string
			Next              int64
			More, Unavailable bool
		}
		if err := c.call(ctx, read, fmt.Sprintf("/runs/%d/log?from=%d", run, from), nil, &page); err != nil {
			return "", err
		}
		if page.Unavailable {
			return "", fmt.Errorf("belfry: the log of run %d is unavailable: %s", run, page.Notice)
		}
		if text.WriteString(page.Text); !page.More {
			return text.String(), nil
		}
		from = page.Next
	}
}

// Kill tells a run to stop.
func (c *Client) Kill(ctx context.Context, run int64) error {
	return c.call(ctx, write, fmt.Sprintf("/runs/%d/kill", run), map[string]any{}, &struct{}{})
}
