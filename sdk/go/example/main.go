// Example is an executor for the app demo. It declares a job with three shards:
//
//	belfry apply examples/demo.yaml
//	BELFRY_APP_TOKEN=$(belfry app show-token demo) go run -C sdk/go ./example &
//	belfry job trigger demo/count-orders --wait
package main

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"belfry"
)

func greet(_ context.Context, run *belfry.Run) error {
	run.SetMessage("Hello, " + run.Params)
	return nil
}

func countOrders(ctx context.Context, run *belfry.Run) error {
	const pages = 5
	for page := 1; page <= pages; page++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
		slog.InfoContext(ctx, "counted", "region", run.ShardParam, "page", page)
		run.SetProgress(100*page/pages, run.ShardParam)
	}
	run.SetMessage(fmt.Sprintf("%s: %d pages", run.ShardParam, pages))
	return nil
}

func main() {
	slog.SetDefault(slog.New(belfry.NewLogHandler(nil)))

	executor := &belfry.Executor{App: "demo"}
	executor.Handle("greet", greet)
	executor.Handle("count-orders", countOrders)
	executor.Declare(belfry.Job{
		Name:    "count-orders",
		Cron:    "0 0 2 * * ?",
		Timeout: time.Minute,
		Fields:  map[string]any{"shards": map[string]any{"count": 3, "params": []string{"north", "south", "west"}}},
	})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := executor.Run(ctx); err != nil {
		log.Fatal(err)
	}
}
