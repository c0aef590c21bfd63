package belfry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"belfry/internal/link"
)

// A Client triggers jobs and reads their runs, through the REST API. The zero value is ready for use.
type Client struct {
	// Servers are URLs of nodes. A call goes to the next only if it could not connect, so that a
	// trigger is never sent twice. Default: as for an [Executor].
	Servers []string
	// Token is an API token, not an app's. Default: $BELFRY_TOKEN, or the content of the file
	// $BELFRY_TOKEN_FILE.
	Token string
	// HTTPClient makes the calls. Default: one that gives each 30 s.
	HTTPClient *http.Client
}

var defaultHTTPClient = &http.Client{Timeout: 30 * time.Second, CheckRedirect: link.KeepRedirect}

// An APIError is a node's refusal. After status 503, as after no reply, a trigger may have been stored.
type APIError struct {
	Status int
	Detail string
}

func (e *APIError) Error() string {
	text := fmt.Sprintf("belfry: status %d: %s", e.Status, e.Detail)
	if e.Status == http.StatusUnauthorized {
		text += " (check BELFRY_TOKEN)"
	}
	return text
}

// TriggerOptions are what a trigger may change. A zero value changes nothing.
type TriggerOptions struct {
	Params   string    // in place of the job's
	Due      time.Time // what the run takes for its due instant; it starts at once all the same
	Executor string    // the name of the one to run on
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
}

// A Firing is one occasion of a job, with every shard and attempt.
type Firing struct {
	ID    int64       `json:"id"`
	Job   string      `json:"job"`
	Due   time.Time   `json:"due"`
	State State       `json:"state"`
	Runs  []RunRecord `json:"runs"`
}

// Trigger starts the job APP/NAME, and returns the id of the firing. options may be nil.
func (c *Client) Trigger(ctx context.Context, job string, options *TriggerOptions) (int64, error) {
	app, name, ok := strings.Cut(job, "/")
	if !ok || app == "" || name == "" {
		return 0, fmt.Errorf("belfry: the job '%s' is not named as APP/NAME", job)
	}
	options = cmp.Or(options, &TriggerOptions{})
	request := map[string]any{}
	setUnlessZero(request, "params", options.Params)
	setUnlessZero(request, "executor", options.Executor)
	if !options.Due.IsZero() {
		request["due"] = options.Due.UTC().Format("2006-01-02T15:04:05.000Z")
	}
	var reply struct{ Firing int64 }
	path := "/apps/" + url.PathEscape(app) + "/jobs/" + url.PathEscape(name) + "/trigger"
	err := c.call(ctx, path, request, &reply)
	return reply.Firing, err
}

// Firing reads a firing as it is now.
func (c *Client) Firing(ctx context.Context, id int64) (Firing, error) {
	var firing Firing
	err := c.call(ctx, fmt.Sprintf("/firings/%d", id), nil, &firing)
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
		if err := c.call(ctx, "/runs?"+query.Encode(), nil, &page); err != nil {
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
		if err := c.call(ctx, fmt.Sprintf("/runs/%d/log?from=%d", run, from), nil, &page); err != nil {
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
	return c.call(ctx, fmt.Sprintf("/runs/%d/kill", run), map[string]any{}, &struct{}{})
}

// call is a GET if request is nil, and otherwise a POST.
func (c *Client) call(ctx context.Context, path string, request map[string]any, reply any) error {
	response, err := c.send(ctx, path, request)
	if err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(io.LimitReader(response.Body, link.MaxBody)) // The status says enough.
		return &APIError{response.StatusCode, cmp.Or(link.Detail(text), http.StatusText(response.StatusCode))}
	}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return fmt.Errorf("belfry: the reply of %s is not a node's: %w", response.Request.URL.Host, err)
	}
	return nil
}

func (c *Client) send(ctx context.Context, path string, fields map[string]any) (response *http.Response, err error) {
	servers, err := serversOf(c.Servers)
	if err != nil {
		return nil, err
	}
	token, err := tokenOf(c.Token, "BELFRY_TOKEN")
	if err != nil {
		return nil, err
	}
	method, body := http.MethodGet, []byte(nil)
	if fields != nil {
		method = http.MethodPost
		if body, err = json.Marshal(fields); err != nil {
			return nil, err
		}
	}
	for _, server := range servers {
		var request *http.Request
		if request, err = http.NewRequestWithContext(ctx, method, server+"/api/v1"+path, bytes.NewReader(body)); err != nil {
			break
		}
		request.Header.Set("Authorization", "Bearer "+token)
		request.Header.Set("Content-Type", "application/json")
		if response, err = cmp.Or(c.HTTPClient, defaultHTTPClient).Do(request); !link.IsUnsent(err) {
			break
		}
	}
	return response, err
}
