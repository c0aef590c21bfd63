package belfry

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"belfry/internal/link"
)

// A Handler does the work of one run, in a goroutine of its own. The run fails if it returns an
// error or panics.
//
// ctx ends when the run is killed or times out, or the executor is cut off or stopping, and
// [context.Cause] then gives a [*CancelError]. The run keeps its place until the handler returns.
// If the handler has looked at ctx.Done, or seen ctx.Err, a cancelled run does not succeed.
type Handler func(ctx context.Context, run *Run) error

// Hooks surround every handler, in its goroutine. Either may be nil.
type Hooks struct {
	// Before may return a context that is derived from ctx, or nil to keep it. An error fails
	// the run, and then only the hooks that were added earlier get their After.
	Before func(ctx context.Context, run *Run) (context.Context, error)
	// After cannot change how the run ended, but can still add to its output.
	After func(ctx context.Context, run *Run, state State)
}

// handlers is an executor's handlers and hooks.
type handlers struct {
	byName map[string]Handler
	types  []string
	hooks  []Hooks
}

// Handle adds a handler. The node offers a run only to executors that have its handler.
func (e *Executor) Handle(name string, handler Handler) {
	if err := checkName("a handler's name", name); err != nil {
		e.refuse("%w", err)
	}
	switch _, exists := e.handlers.byName[name]; {
	case handler == nil:
		e.refuse("handler '%s' lacks a function", name)
	case exists:
		e.refuse("handler '%s' is added twice", name)
	case len(e.handlers.byName) >= link.MaxList:
		e.refuse("an executor has at most %d handlers", link.MaxList)
	case e.handlers.byName == nil:
		e.handlers.byName = map[string]Handler{name: handler}
	default:
		e.handlers.byName[name] = handler
	}
}

// HandleType adds a job type: a handler that many jobs share, each with its own [Run.Properties].
// A run fails if it lacks one of those that are required.
func (e *Executor) HandleType(name string, required []string, handler Handler) {
	if handler == nil {
		e.refuse("handler '%s' lacks a function", name)
	}
	required = slices.Clone(required)
	e.handlers.types = append(e.handlers.types, name)
	e.Handle(name, func(ctx context.Context, run *Run) error {
		for _, property := range required {
			if _, ok := run.Properties[property]; !ok {
				return fmt.Errorf("a job of type '%s' needs the property '%s'", name, property)
			}
		}
		return handler(ctx, run)
	})
}

// AddHooks adds a pair. Each Before is called in the order of adding, and each After in reverse.
func (e *Executor) AddHooks(hooks Hooks) {
	e.handlers.hooks = append(e.handlers.hooks, hooks)
}

func (h *handlers) names() (all, types []string) {
	for name := range h.byName {
		all = append(all, name)
	}
	slices.Sort(all)
	return all, h.types
}

func (h *handlers) find(executor, name string) (Handler, error) {
	if handler, ok := h.byName[name]; ok {
		return handler, nil
	}
	if name == "" {
		return nil, fmt.Errorf("executor '%s' runs no scripts or commands", executor)
	}
	return nil, fmt.Errorf("executor '%s' has no handler '%s'", executor, name)
}

var errExited = errors.New("the handler called runtime.Goexit")

// perform takes a run through its hooks and its handler. It calls done even after runtime.Goexit.
func (h *handlers) perform(ctx *runContext, executor, name string, done func(link.Result)) {
	run := ctx.run
	var result link.Result
	defer func() {
		run.output.end()
		done(result)
	}()
	handler, err := h.find(executor, name)
	if err != nil || ctx.Err() != nil {
		result = ctx.conclude(time.Time{}, err)
		return
	}

	started := time.Now()
	var inner context.Context = ctx
	for _, hooks := range h.hooks {
		if hooks.Before != nil {
			guard(run, func() error {
				derived, err := hooks.Before(inner, run)
				if derived != nil {
					inner = derived
				}
				return err
			}, func(err error) {
				if err != nil {
					result = ctx.conclude(started, err)
				}
			})
			if result.State != "" {
				return
			}
		}
		if hooks.After != nil {
			defer func(ctx context.Context) {
				guard(run, func() error { hooks.After(ctx, run, State(result.State)); return nil }, func(error) {})
			}(inner)
		}
	}
	guard(run, func() error { return handler(inner, run) }, func(err error) { result = ctx.conclude(started, err) })
}

// guard gives ended the error of call, however it ends. A panic's trace goes to the run's output.
func guard(run *Run, call func() error, ended func(error)) {
	err := errExited
	defer func() {
		if value := recover(); value != nil {
			if cause, ok := value.(error); ok {
				value = describe(cause)
			}
			err = fmt.Errorf("panic: %v", value)
			run.Logf("%v\n\n%s", err, debug.Stack())
		}
		ended(err)
	}()
	err = call()
}

// describe is the error's text, which by convention ends in its root cause. If not, that is added.
func describe(err error) string {
	text, cause := textOf(err), textOf(rootOf(err))
	if !strings.Contains(text, cause) {
		return text + ": " + cause
	}
	return text
}

// maxCauses ends a chain of causes that is a circle.
const maxCauses = 100

// rootOf stops at an error whose Unwrap panics, as that of a nil pointer does.
func rootOf(err error) (root error) {
	defer func() { _ = recover() }()
	root = err
	for range maxCauses {
		cause := errors.Unwrap(root)
		if cause == nil {
			break
		}
		root = cause
	}
	return root
}

// textOf leaves the call of Error to fmt, which survives its panic and prints a nil pointer as <nil>.
func textOf(err error) string {
	if text := fmt.Sprint(err); text != "<nil>" {
		return text
	}
	return fmt.Sprintf("the error is a nil %T", err)
}
