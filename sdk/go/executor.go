package belfry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"belfry/internal/link"
)

// An Executor takes an app's runs from a node, and calls handlers for them.
//
// Set its fields, add handlers, and call [Executor.Run], which reports the first mistake among them.
// Nothing may be changed after that.
type Executor struct {
	// App is the app whose work it does. Default: $BELFRY_APP.
	App string
	// Servers are URLs of nodes. Default: $BELFRY_SERVER, with commas between
	// them, or http://127.0.0.1:8080.
	Servers []string
	// Token is the app's. Default: $BELFRY_APP_TOKEN, or the content of the file
	// $BELFRY_APP_TOKEN_FILE.
	Token string
	// Name is unique within the app, and stable across restarts. Default:
	// $BELFRY_NAME, or the host name.
	Name string
	// Labels are for a job's labels to match.
	Labels map[string]string
	// Capacity is how many runs it holds at a time. Default: 16.
	Capacity int
	// CPU and Memory are the cores and bytes that jobs with resources may
	// reserve. They are not enforced.
	CPU    float64
	Memory int64
	// Grace is how long a stop waits before it cancels runs. Default: 30 s.
	// If negative, it does not wait.
	Grace time.Duration
	// DataDir is a folder of its own, in which unreported results outlast the
	// process. Default: none.
	DataDir string
	// CAFile names PEM certificates to trust in place of the system's.
	CAFile string
	// TLSConfig is for what CAFile cannot say, such as a client certificate.
	TLSConfig *tls.Config
	// Logger takes the executor's own messages. Default: [slog.Default].
	Logger *slog.Logger

	handlers handlers
	jobs     []Job
	mistake  error

	mu      sync.Mutex
	started bool
	abort   context.CancelFunc
	aborted bool
}

func (e *Executor) refuse(format string, args ...any) {
	if e.mistake == nil {
		e.mistake = fmt.Errorf(format, args...)
	}
}

// Run works until ctx ends. It then takes no more runs, waits for the grace period, cancels the
// rest as [Lost], reports, and returns nil once every handler has returned. Handlers get the values
// of ctx, but not its end.
//
// It fails only if the set-up is wrong. Trouble with a node is logged, and the call is tried again.
func (e *Executor) Run(ctx context.Context) error {
	if err := e.run(ctx); err != nil {
		return fmt.Errorf("belfry: %w", err)
	}
	return nil
}

// Abort stops the executor with no grace period, or ends the one that has begun. It is safe in any
// goroutine, and does not wait.
func (e *Executor) Abort() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.aborted = true; e.abort != nil {
		e.abort()
	}
}

// begin returns a context that ends with Abort.
func (e *Executor) begin() (context.Context, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.started {
		return nil, errors.New("an executor runs only once")
	}
	aborted, abort := context.WithCancel(context.Background())
	if e.started, e.abort = true, abort; e.aborted {
		abort()
	}
	return aborted, nil
}

func (e *Executor) run(ctx context.Context) error {
	aborted, err := e.begin()
	if err != nil {
		return err
	}
	s, err := e.settings()
	if err != nil {
		return err
	}
	var folder *link.Folder
	// Results that cannot be left in a folder are worth a longer wait.
	patience := max(link.Farewell, s.grace)
	if e.DataDir != "" {
		if folder, err = link.OpenFolder(e.DataDir, s.profile.Sender); err != nil {
			return err
		}
		defer folder.Close()
		patience = link.Farewell
	}
	l := link.New(link.NewNodes(s.servers, s.token, s.tls, s.log), s.profile, folder)
	r := newRunner(context.WithoutCancel(ctx), s.profile, &e.handlers, l.Outbox())
	l.Start(r, s.declarations)

	select {
	case <-ctx.Done():
	case <-aborted.Done():
	}
	l.Drain()
	s.log.Info(fmt.Sprintf("belfry: stopping; runs to finish first: %d", r.count()))
	grace, endGrace := context.WithTimeout(aborted, s.grace)
	defer endGrace()
	context.AfterFunc(grace, r.cancelAll)
	r.active.Wait()
	l.Leave(patience)
	return nil
}
