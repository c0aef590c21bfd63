// Conformance is the program that sdk/conformance/CONTRACT.md describes.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"belfry"
)

func number(text string) int {
	value, _ := strconv.Atoi(text) // Other text counts as 0.
	return value
}

func sleep(ctx context.Context, milliseconds int) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Duration(milliseconds) * time.Millisecond):
		return nil
	}
}

func awaitRelease(ctx context.Context, run *belfry.Run) error {
	for {
		for _, name := range []string{"release", fmt.Sprint("release-", run.Shard)} {
			if _, err := os.Stat(name); err == nil {
				return nil
			}
		}
		if err := sleep(ctx, 20); err != nil {
			return err
		}
	}
}

func chatter(_ context.Context, run *belfry.Run) error {
	var writers sync.WaitGroup
	for range 2 {
		writers.Add(1)
		go func() {
			defer writers.Done()
			for line := range number(run.Params) {
				run.Logf("行 %d", line)
				run.SetProgress(line%100, "")
			}
		}()
	}
	writers.Wait()
	return nil
}

func describe(_ context.Context, run *belfry.Run) error {
	run.Logf("id=%d\nfiring=%d\njob=%s\ndue_ms=%d", run.ID, run.Firing, run.Job, run.Due.UnixMilli())
	run.Logf("attempt=%d\nparams=%s", run.Attempt, run.Params)
	run.Logf("shard=%d\nshard_count=%d\nshard_param=%s", run.Shard, run.ShardCount, run.ShardParam)
	if need, ok := run.Needs["first"]; ok {
		run.Logf("need=%s", need)
	}
	if day, ok := run.Inputs["day"]; ok {
		run.Logf("input=%s", day)
	}
	if run.Body != "" {
		run.Logf("body=%s", run.Body)
	}
	return nil
}

func emit(_ context.Context, run *belfry.Run) error {
	for _, line := range strings.Split(cmp.Or(run.Body, run.Params), "\n") {
		name, value, _ := strings.Cut(line, "=")
		_ = run.SetOutput(name, value) // A refusal must fail the run by itself.
	}
	run.SetMessage("emitted")
	return nil
}

var dataflow = belfry.Dataflow[int]{
	Fetch: func(_ context.Context, run *belfry.Run) ([]int, error) {
		if run.Params == "broken" {
			return nil, errors.New("the fetch is broken")
		}
		return []int{1, 2, 3}, nil
	},
	Process: func(ctx context.Context, _ *belfry.Run, _ []int) error { return sleep(ctx, 10) },
}

func addHandlers(e *belfry.Executor) {
	e.Handle("succeed", func(_ context.Context, run *belfry.Run) error {
		run.SetMessage(run.Params)
		return nil
	})
	e.Handle("fail", func(context.Context, *belfry.Run) error { return errors.New("on purpose") })
	e.Handle("sleep", func(ctx context.Context, run *belfry.Run) error { return sleep(ctx, number(run.Params)) })
	e.Handle("hold", func(ctx context.Context, run *belfry.Run) error {
		run.Logf("holding")
		run.SetProgress(40, "holding")
		return awaitRelease(ctx, run)
	})
	e.Handle("deaf", func(_ context.Context, run *belfry.Run) error {
		return awaitRelease(context.Background(), run)
	})
	e.Handle("chatter", chatter)
	e.Handle("describe", describe)
	e.Handle("emit", emit)
	e.HandleType("paint", []string{"colour"}, func(_ context.Context, run *belfry.Run) error {
		run.SetMessage(run.Properties["colour"])
		return nil
	})
	stream := dataflow
	stream.Streaming = true
	e.Handle("once", dataflow.Handle)
	e.Handle("stream", stream.Handle)
	e.Handle("throw", func(context.Context, *belfry.Run) error {
		panic(fmt.Errorf("wrapper: %w", errors.New("the root cause")))
	})
	e.Handle("logging", func(ctx context.Context, run *belfry.Run) error {
		slog.InfoContext(ctx, run.Params)
		return nil
	})
}

func addHooks(e *belfry.Executor) {
	e.AddHooks(belfry.Hooks{
		Before: func(ctx context.Context, run *belfry.Run) (context.Context, error) {
			fmt.Println("start", run.ID, run.Shard, time.Now().UnixMilli())
			return ctx, nil
		},
		After: func(_ context.Context, run *belfry.Run, state belfry.State) {
			fmt.Println("end", run.ID, state, time.Now().UnixMilli())
		},
	})
	e.AddHooks(belfry.Hooks{Before: func(ctx context.Context, run *belfry.Run) (context.Context, error) {
		if run.Params == "veto" {
			return ctx, errors.New("vetoed")
		}
		return ctx, nil
	}})
}

func main() {
	slog.SetDefault(slog.New(belfry.NewLogHandler(nil)))
	settings := map[string]string{}
	for _, argument := range os.Args[1:] {
		key, value, _ := strings.Cut(argument, "=")
		settings[key] = value
	}
	if settings["trigger"] != "" || settings["cancel"] != "" {
		actAsClient(settings)
		return
	}
	e := &belfry.Executor{
		Capacity: number(settings["capacity"]),
		CPU:      float64(number(settings["cpu"])),
		Grace:    time.Duration(number(settings["grace"])) * time.Millisecond,
		DataDir:  settings["data"],
		CAFile:   settings["ca"],
	}
	if e.Grace == 0 {
		e.Grace = -1
	}
	for key, value := range settings {
		switch key {
		case "label":
			e.Labels = map[string]string{"role": value}
		case "keep", "overwrite":
			e.Declare(belfry.Job{Name: key, Handler: "succeed", Cron: value, Overwrite: key == "overwrite"})
		case "unknown":
			e.Declare(belfry.Job{Name: key, Handler: value})
		}
	}
	addHandlers(e)
	if _, quiet := settings["quiet"]; !quiet {
		addHooks(e)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if err := e.Run(ctx); err != nil {
		log.Fatal(err)
	}
}
