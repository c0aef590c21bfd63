package belfry_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"belfry"
)

func TestAHandlerReadsInputsAndABodyAndSetsOutputs(t *testing.T) {
	got := belfry.Call(background, func(_ context.Context, run *belfry.Run) error {
		must(t, run.SetOutput("day", run.Inputs["day"]))
		return run.SetOutputJSON("files", []any{run.Body, 2})
	}, &belfry.Run{Inputs: map[string]string{"day": "31"}, Body: "<行>"})

	if want := map[string]string{"day": "31", "files": `["<行>",2]`}; !maps.Equal(got.Outputs, want) {
		t.Errorf("got %+v", got)
	}
}

func TestAnOutputThatBreaksARuleFailsTheRunEvenIfThatIsIgnored(t *testing.T) {
	for message, set := range map[string]func(*belfry.Run) error{
		"output 'a\n': a name has":        func(run *belfry.Run) error { return run.SetOutput("a\n", "") },
		"output 'nul': its value must be": func(run *belfry.Run) error { return run.SetOutput("nul", "\x00") },
		"output 'bad': its value must be": func(run *belfry.Run) error { return run.SetOutput("bad", "\xff") },
		"output 'f': json: unsupported":   func(run *belfry.Run) error { return run.SetOutputJSON("f", succeed) },
	} {
		var err error
		got := belfry.Call(background, func(_ context.Context, run *belfry.Run) error { err = set(run); return nil }, nil)
		if err == nil || got.State != belfry.Failed || !strings.HasPrefix(got.Message, message) || len(got.Outputs) > 0 {
			t.Errorf("got %+v and %v, want a failure with %q", got, err, message)
		}
	}
}

func TestAHookAfterTheHandlerIsTooLateToSetAnOutput(t *testing.T) {
	var executor belfry.Executor
	var err error
	executor.Handle("work", succeed)
	executor.AddHooks(belfry.Hooks{After: func(_ context.Context, run *belfry.Run, _ belfry.State) {
		err = run.SetOutput("late", "1")
	}})

	if got := executor.Call(background, "work", nil); err == nil || got.State != belfry.Succeeded || len(got.Outputs) > 0 {
		t.Errorf("got %+v and %v", got, err)
	}
}
