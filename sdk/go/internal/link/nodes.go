package link

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

const callTimeout = 15 * time.Second

// Nodes makes calls to one node until it fails, and then to the next. It warns once of each trouble.
type Nodes struct {
	urls    []string
	token   string
	client  *http.Client
	log     *slog.Logger
	inTouch atomic.Bool // the last poll was answered

	mu       sync.Mutex
	current  int
	troubles map[trouble]bool
	failing  bool
}

// trouble has no text in it, since that may hold a time or a port that differs with each try.
type trouble struct{ node, status int }

// failure is a call that got no good reply.
type failure struct {
	trouble // status is 0 if no reply came
	cause   string
	unsent  bool
}

// NewNodes takes a nil config for the system's trust.
func NewNodes(urls []string, token string, config *tls.Config, log *slog.Logger) *Nodes {
	// With its own dialer, a transport speaks HTTP/1.1, where a call that times out drops its
	// connection. HTTP/2 would keep sending into a dead one.
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: callTimeout}).DialContext,
		TLSClientConfig:     config,
		TLSHandshakeTimeout: callTimeout,
		MaxIdleConnsPerHost: 4,
		IdleConnTimeout:     90 * time.Second,
	}
	client := &http.Client{Transport: transport, CheckRedirect: KeepRedirect}
	return &Nodes{urls: urls, token: token, client: client, log: log, troubles: map[trouble]bool{}}
}

// KeepRedirect stops a client from following redirects, which would turn a POST into a GET.
func KeepRedirect(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}

// IsUnsent tells whether an HTTP client's error proves that its request never left.
func IsUnsent(err error) bool {
	var operation *net.OpError
	return errors.As(err, &operation) && operation.Op == "dial"
}

// Detail is what a node's refusal says, or empty if the body is not from a node.
func Detail(body []byte) string {
	var problem struct{ Detail string }
	_ = json.Unmarshal(body, &problem)
	return problem.Detail
}

// post decodes a good reply into the struct at reply, and returns which node was called.
func (n *Nodes) post(ctx context.Context, name string, body []byte, timeout time.Duration, reply any) (int, *failure) {
	n.mu.Lock()
	node := n.current
	n.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	status, text, err := n.exchange(ctx, n.urls[node]+"/link/v1/"+name, body)
	failed := &failure{trouble: trouble{node, status}}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		failed.cause = fmt.Sprintf("no reply within %v", timeout)
	case err != nil:
		var withURL *url.Error
		if errors.As(err, &withURL) {
			err = withURL.Err
		}
		failed.cause, failed.unsent = err.Error(), IsUnsent(err)
	case status != http.StatusOK:
		failed.cause = describeRefusal(status, text)
	default:
		if err = json.Unmarshal(text, reply); err == nil {
			return node, nil
		}
		failed.cause = "the reply is not a node's: " + err.Error()
	}
	return node, failed
}

func (n *Nodes) exchange(ctx context.Context, url string, body []byte) (status int, text []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // Not sent: lets net/http replace a stale connection.
	if n.token != "" {
		request.Header.Set("Authorization", "Bearer "+n.token)
	}
	response, err := n.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	if text, err = io.ReadAll(io.LimitReader(response.Body, MaxBody)); err != nil {
		return 0, nil, err
	}
	return response.StatusCode, text, nil
}

func describeRefusal(status int, body []byte) string {
	text := fmt.Sprintf("status %d", status)
	if detail := Detail(body); detail != "" {
		text += ": " + detail
	}
	if status == http.StatusUnauthorized {
		text += " (check BELFRY_APP_TOKEN)"
	}
	return text
}

func (n *Nodes) warnOnce(what trouble, cause string) {
	n.mu.Lock()
	known := n.troubles[what]
	n.troubles[what] = true
	n.mu.Unlock()
	if !known {
		n.log.Warn(fmt.Sprintf("belfry: %s: %s; trying again", n.urls[what.node], cause))
	}
}

// turnFrom warns of the failure, and sends later calls to the next node.
func (n *Nodes) turnFrom(failed *failure) {
	n.warnOnce(failed.trouble, failed.cause)
	n.mu.Lock()
	defer n.mu.Unlock()
	n.failing = true
	if failed.node == n.current {
		n.current = (n.current + 1) % len(n.urls)
	}
}

func (n *Nodes) noteRecovery(node int) {
	n.mu.Lock()
	wasFailing := n.failing
	if wasFailing {
		n.failing = false
		clear(n.troubles)
	}
	n.mu.Unlock()
	if wasFailing {
		n.log.Info(fmt.Sprintf("belfry: %s answers", n.urls[node]))
	}
}

// Backoff is the pause after so many earlier failures in a row.
func Backoff(failures int) time.Duration {
	limit := min(100*time.Millisecond<<min(failures, 8), 2*time.Second)
	return limit/2 + rand.N(limit/2)
}

// Pause sleeps for that long, or until ctx ends.
func Pause(ctx context.Context, length time.Duration) {
	if length <= 0 {
		return
	}
	timer := time.NewTimer(length)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
}
