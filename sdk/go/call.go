package belfry

import (
	"cmp"
	"context"
	"strings"

	"belfry/internal/link"
)

// An Outcome is what a node would have heard of a run that [Call] performed.
type Outcome struct {
	State    State
	Message  string
	Output   string
	Progress []Progress // each that was set, in order
	Outputs  map[string]string
}

// Progress is what [Run.SetProgress] was given.
type Progress struct {
	Percent int
	Message string
}

// Call performs a run with no node, for a unit test of the handler. Give the run the fields that
// the handler reads: a nil one is the first attempt at a job's only shard. The run is killed if ctx
// is cancelled, and times out at its deadline.
func Call(ctx context.Context, handler Handler, run *Run) Outcome {
	var e Executor
	e.Handle("handler", handler)
	return e.Call(ctx, "handler", run)
}

// Call is like the function [Call], for a handler that was added, and with the hooks around it.
func (e *Executor) Call(ctx context.Context, handler string, run *Run) Outcome {
	run = cmp.Or(run, &Run{})
	run.Attempt, run.ShardCount = max(run.Attempt, 1), max(run.ShardCount, 1)
	var heard recorder
	run.output = output{sink: &heard, limit: defaultOutputLimit}
	run.outputs = outputs{}
	run.message.Store(nil)
	runCtx := newRunContext(ctx, run, 0)
	defer runCtx.close()
	var result link.Result
	e.handlers.perform(runCtx, cmp.Or(e.Name, "test"), handler, func(r link.Result) { result = r })
	return Outcome{State(result.State), result.Message, heard.output.String(), heard.progress, result.Outputs}
}

// recorder is a sink with room for everything. The run's output holds its lock for each call.
type recorder struct {
	output   strings.Builder
	progress []Progress
}

func (r *recorder) AddOutput(_, _ int64, text string) bool {
	r.output.WriteString(text)
	return true
}

func (r *recorder) AddNote(id, offset int64, text string) bool {
	return r.AddOutput(id, offset, text)
}

func (r *recorder) HasRoom() bool {
	return true
}

func (r *recorder) SetProgress(_ int64, percent int, message string) {
	r.progress = append(r.progress, Progress{percent, message})
}
