package belfry_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"belfry"
)

var background = context.Background()

func succeed(context.Context, *belfry.Run) error { return nil }

// opaque hides its cause from its text, against the convention.
type opaque struct{ cause error }

func (o opaque) Error() string { return "opaque" }
func (o opaque) Unwrap() error { return o.cause }

// circle is its own cause.
type circle struct{}

func (c circle) Error() string { return "circle" }
func (c circle) Unwrap() error { return c }

func TestAnErrorOrAPanicFailsTheRunWithItsRootCause(t *testing.T) {
	root := errors.New("the root")
	var typedNil *url.Error
	for _, c := range []struct {
		message  string
		call     func() error
		hasTrace bool
	}{
		{"closing: the root", func() error { return fmt.Errorf("closing: %w", root) }, false},
		{"opaque: the root", func() error { return opaque{root} }, false},
		{"panic: opaque: the root", func() error { panic(opaque{root}) }, true},
		{"the error is a nil *url.Error", func() error { return typedNil }, false},
		{"closing: <nil>: the error is a nil *url.Error", func() error { return fmt.Errorf("closing: %w", typedNil) }, false},
		{"panic: the error is a nil *url.Error", func() error { panic(typedNil) }, true},
		{"circle", func() error { return circle{} }, false},
		{"panic: 7", func() error { panic(7) }, true},
		{"a\uFFFDb\uFFFD", func() error { return errors.New("a\x00b\xff") }, false},
	} {
		got := belfry.Call(background, func(context.Context, *belfry.Run) error { return c.call() }, nil)
		if got.State != belfry.Failed || got.Message != c.message ||
			strings.Contains(got.Output, "handler_test.go") != c.hasTrace {
			t.Errorf("got %+v, want a failure with %q", got, c.message)
		}
	}
}

func TestACancelledRunSucceedsOnlyIfItsHandlerNeverAsked(t *testing.T) {
	for name, c := range map[string]struct {
		afterCancel func(context.Context) error
		state       belfry.State
		message     string
	}{
		"never asks":    {func(context.Context) error { return nil }, belfry.Succeeded, ""},
		"asks Err":      {func(ctx context.Context) error { _ = ctx.Err(); return nil }, belfry.Killed, "killed"},
		"asks Cause":    {func(ctx context.Context) error { _ = context.Cause(ctx); return nil }, belfry.Killed, "killed"},
		"waits on Done": {func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }, belfry.Killed, "killed"},
		"fails":         {func(context.Context) error { return errors.New("oops") }, belfry.Killed, "killed: oops"},
	} {
		ctx, cancel := context.WithCancel(background)
		got := belfry.Call(ctx, func(ctx context.Context, _ *belfry.Run) error {
			cancel()
			return c.afterCancel(ctx)
		}, nil)
		if got.State != c.state || got.Message != c.message {
			t.Errorf("%s: got %+v, want %s with %q", name, got, c.state, c.message)
		}
	}
}

func TestADeadlineTimesTheRunOut(t *testing.T) {
	ctx, cancel := context.WithTimeout(background, time.Millisecond)
	defer cancel()

	got := belfry.Call(ctx, func(ctx context.Context, _ *belfry.Run) error {
		<-ctx.Done()
		return nil
	}, nil)

	if got.State != belfry.TimedOut {
		t.Errorf("got %+v", got)
	}
}

func TestHooksNestAndAFailedBeforeSkipsTheRest(t *testing.T) {
	var calls []string
	var executor belfry.Executor
	executor.Handle("job", succeed)
	for _, name := range []string{"a", "b", "c"} {
		executor.AddHooks(belfry.Hooks{
			Before: func(ctx context.Context, run *belfry.Run) (context.Context, error) {
				if calls = append(calls, name); run.Params == name {
					return ctx, errors.New("vetoed")
				}
				return ctx, nil
			},
			After: func(_ context.Context, _ *belfry.Run, state belfry.State) {
				calls = append(calls, name+" "+string(state))
				panic("It changes nothing.")
			},
		})
	}
	for params, want := range map[string][]string{
		"":  {"a", "b", "c", "c succeeded", "b succeeded", "a succeeded"},
		"b": {"a", "b", "a failed"},
	} {
		calls = nil
		if executor.Call(background, "job", &belfry.Run{Params: params}); !slices.Equal(calls, want) {
			t.Errorf("got %q, want %q", calls, want)
		}
	}
}

func TestOutputIsRepairedAcrossWritesAndEndsWithTheRun(t *testing.T) {
	run := &belfry.Run{}
	got := belfry.Call(background, func(_ context.Context, run *belfry.Run) error {
		for _, b := range []byte("行\xff\x00 \xe8") {
			_, _ = run.Write([]byte{b})
		}
		run.SetProgress(140, "far")
		return nil
	}, run)
	run.Logf("too late")

	if got.Output != "行\uFFFD\uFFFD \uFFFD" || !slices.Equal(got.Progress, []belfry.Progress{{Percent: 100, Message: "far"}}) {
		t.Errorf("got %+v", got)
	}
}

func TestSlogReachesTheRunWithItsAttributesAndGoesOnToTheNextHandler(t *testing.T) {
	var next bytes.Buffer
	warnings := slog.NewTextHandler(&next, &slog.HandlerOptions{Level: slog.LevelWarn})
	logger := slog.New(belfry.NewLogHandler(warnings)).With("app", "billing").WithGroup("day")

	got := belfry.Call(background, func(ctx context.Context, _ *belfry.Run) error {
		logger.DebugContext(ctx, "hidden")
		logger.InfoContext(ctx, "closing", "n", 31)
		logger.Warn("elsewhere")
		return nil
	}, nil)

	if !strings.HasSuffix(got.Output, "msg=closing app=billing day.n=31\n") || strings.Count(got.Output, "\n") != 1 {
		t.Errorf("the run got %q", got.Output)
	}
	if !strings.Contains(next.String(), "elsewhere") || strings.Count(next.String(), "\n") != 1 {
		t.Errorf("the next handler got %q", next.String())
	}
}

func TestRunReportsAMistakeInTheSetUp(t *testing.T) {
	stopped, stop := context.WithCancel(background)
	stop()
	for want, spoil := range map[string]func(*belfry.Executor){
		"no app is named":       func(e *belfry.Executor) { e.App = "" },
		"is not a URL":          func(e *belfry.Executor) { e.Servers = []string{"localhost:8080"} },
		"user or password":      func(e *belfry.Executor) { e.Servers = []string{"http://a:secret@127.0.0.1"} },
		"must be one line":      func(e *belfry.Executor) { e.Token = "a\nb" },
		"the capacity":          func(e *belfry.Executor) { e.Capacity = -1 },
		"the CA file":           func(e *belfry.Executor) { e.CAFile = "go.mod" },
		"the data folder":       func(e *belfry.Executor) { e.DataDir = "go.mod" },
		"'job' is added twice":  func(e *belfry.Executor) { e.Handle("job", succeed) },
		"'none' lacks a":        func(e *belfry.Executor) { e.Handle("none", nil) },
		"no handler 'typo'":     func(e *belfry.Executor) { e.Declare(belfry.Job{Name: "typo"}) },
		"timeout: 30ns is not ": func(e *belfry.Executor) { e.Declare(belfry.Job{Name: "job", Timeout: 30}) },
	} {
		t.Setenv("BELFRY_APP", "")
		executor := &belfry.Executor{App: "billing", Servers: []string{closedURL(t)}}
		executor.Handle("job", succeed)
		spoil(executor)
		if err := executor.Run(stopped); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
