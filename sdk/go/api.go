package belfry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"belfry/internal/link"
)

// ErrInDoubt is wrapped in the error of a [Client]'s call that may have taken effect all the same.
var ErrInDoubt = errors.New("the call may have taken effect")

// An APIError is a node's refusal.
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

// statusOf is 0 unless the error is a refusal.
func statusOf(err error) int {
	var refusal *APIError
	if errors.As(err, &refusal) {
		return refusal.Status
	}
	return 0
}

// callKind says when a call is sent again: "Triggering jobs" in docs/sdk.md.
type callKind int

const (
	read  callKind = iota // Each node is tried once.
	write                 // It goes on to the next node only if it provably never left.
	keyed                 // The nodes are tried in turn, for a while.
)

var defaultHTTPClient = &http.Client{Timeout: 30 * time.Second, CheckRedirect: link.KeepRedirect}

// call is a GET if it is a read, and otherwise a POST of the fields.
func (c *Client) call(ctx context.Context, kind callKind, path string, fields map[string]any, reply any) error {
	servers, badServers := serversOf(c.Servers)
	token, badToken := tokenOf(c.Token, "BELFRY_TOKEN")
	body, badFields := json.Marshal(fields)
	err := cmp.Or(badServers, badToken, badFields, ctx.Err())
	if err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	if kind == read {
		body = nil
	}
	var deadline time.Time
	inDoubt, first, count := false, int(c.current.Load()), len(servers)
	for turn := 0; turn < count || time.Now().Before(deadline); turn++ {
		if turn > 0 && turn%count == 0 {
			link.Pause(ctx, min(link.Backoff(turn/count-1), time.Until(deadline)))
		}
		if ctx.Err() != nil {
			err = errors.Join(err, ctx.Err())
			break
		}
		if err = c.try(ctx, servers[(first+turn)%count]+"/api/v1"+path, token, body, reply); err == nil {
			return nil
		}
		if status := statusOf(err); status > 0 && status < http.StatusInternalServerError {
			break
		}
		c.current.Store(int64((first + turn + 1) % count))
		if inDoubt = inDoubt || kind != read && !link.IsUnsent(err); inDoubt && kind == write {
			break
		}
		if turn == 0 && kind == keyed {
			deadline = time.Now().Add(cmp.Or(c.RepeatFor, 15*time.Second))
		}
	}
	if inDoubt {
		return fmt.Errorf("%w; %w", err, ErrInDoubt)
	}
	return err
}

func (c *Client) try(ctx context.Context, url, token string, body []byte, reply any) error {
	method := http.MethodPost
	if body == nil {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	response, err := cmp.Or(c.HTTPClient, defaultHTTPClient).Do(request)
	if err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		text, _ := io.ReadAll(io.LimitReader(response.Body, link.MaxBody)) // The status says enough.
		return &APIError{response.StatusCode, cmp.Or(link.Detail(text), http.StatusText(response.StatusCode))}
	}
	if err := json.NewDecoder(response.Body).Decode(reply); err != nil {
		return fmt.Errorf("belfry: the reply of %s is not a node's: %w", request.URL.Host, err)
	}
	return nil
}
