package belfry_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"belfry"
)

func ExampleExecutor() {
	executor := &belfry.Executor{App: "billing"}
	executor.Handle("greet", func(_ context.Context, run *belfry.Run) error {
		run.SetMessage("Hello, " + run.Params)
		return nil
	})
	executor.Declare(belfry.Job{Name: "greet", Cron: "0 9 * * MON-FRI", Params: "world"})

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := executor.Run(ctx); err != nil {
		log.Print(err)
	}
}

func ExampleCall() {
	closeDay := func(_ context.Context, run *belfry.Run) error {
		run.Logf("closing %s", run.Params)
		run.SetMessage("12 invoices")
		return nil
	}

	outcome := belfry.Call(context.Background(), closeDay, &belfry.Run{Params: "2027-01-31"})

	fmt.Printf("%s, %s: %s", outcome.State, outcome.Message, outcome.Output)
	// Output: succeeded, 12 invoices: closing 2027-01-31
}

func ExampleDataflow() {
	orders := []string{"a", "b", "c"}
	ship := belfry.Dataflow[string]{
		Streaming: true,
		Fetch: func(context.Context, *belfry.Run) ([]string, error) {
			return orders[:min(2, len(orders))], nil
		},
		Process: func(_ context.Context, _ *belfry.Run, batch []string) error {
			fmt.Println(batch)
			orders = orders[len(batch):]
			return nil
		},
	}

	fmt.Println(belfry.Call(context.Background(), ship.Handle, nil).Message)
	// Output:
	// [a b]
	// [c]
	// items processed: 3
}
