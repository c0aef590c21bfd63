package belfry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
)

// NewLogHandler returns a handler that passes records on to next, and copies those that are logged
// with a run's context to that run's output:
//
//	slog.SetDefault(slog.New(belfry.NewLogHandler(slog.NewJSONHandler(os.Stderr, nil))))
//	slog.InfoContext(ctx, "closing", "day", run.Params)
//
// The run gets [slog.LevelInfo] and above, and any lower level that next takes. A nil next writes
// text to standard error.
func NewLogHandler(next slog.Handler) slog.Handler {
	// slog's built-in handler deadlocks when it is wrapped and made the default, since it writes
	// through the log package, which SetDefault points back at slog.
	if next == nil || fmt.Sprintf("%T", next) == "*slog.defaultHandler" {
		next = slog.NewTextHandler(os.Stderr, nil)
	}
	return &logHandler{next: next}
}

type logHandler struct {
	next slog.Handler
	// with repeats the calls of WithAttrs and WithGroup, on the handler of whichever run is logging.
	with []func(slog.Handler) slog.Handler
}

func (h *logHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level) || level >= slog.LevelInfo && RunFromContext(ctx) != nil
}

func (h *logHandler) Handle(ctx context.Context, record slog.Record) (err error) {
	if run := RunFromContext(ctx); run != nil {
		var handler slog.Handler = slog.NewTextHandler(run, nil)
		for _, with := range h.with {
			handler = with(handler)
		}
		err = handler.Handle(ctx, record)
	}
	if h.next.Enabled(ctx, record.Level) {
		err = errors.Join(err, h.next.Handle(ctx, record))
	}
	return err
}

func (h *logHandler) derive(with func(slog.Handler) slog.Handler) slog.Handler {
	return &logHandler{next: with(h.next), with: append(slices.Clip(h.with), with)}
}

func (h *logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return h.derive(func(to slog.Handler) slog.Handler { return to.WithAttrs(slices.Clone(attrs)) })
}

func (h *logHandler) WithGroup(name string) slog.Handler {
	return h.derive(func(to slog.Handler) slog.Handler { return to.WithGroup(name) })
}
