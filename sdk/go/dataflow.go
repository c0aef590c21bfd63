package belfry

import (
	"context"
	"fmt"
)

// A Dataflow is work that comes in batches of items. Its Handle method is a [Handler]:
//
//	executor.Handle("ship", belfry.Dataflow[Order]{Fetch: unshipped, Process: ship}.Handle)
type Dataflow[T any] struct {
	// Fetch returns the next items of the run's shard, or none.
	Fetch func(ctx context.Context, run *Run) ([]T, error)
	// Process is called after each fetch that found items.
	Process func(ctx context.Context, run *Run, items []T) error
	// Streaming repeats the two until a fetch is empty, the run is cancelled or its job wants
	// resharding. Otherwise a run takes one batch.
	Streaming bool
}

// Handle does one run. Unless Fetch or Process sets a message, that tells how many items there were.
func (d Dataflow[T]) Handle(ctx context.Context, run *Run) error {
	count, ending := 0, ""
	for {
		items, err := d.Fetch(ctx, run)
		if err != nil {
			return err
		}
		if len(items) == 0 {
			break
		}
		if err := d.Process(ctx, run, items); err != nil {
			return err
		}
		count += len(items)
		if !d.Streaming || ctx.Err() != nil {
			break
		}
		if run.ReshardWanted() {
			ending = "; stopped for resharding"
			break
		}
	}
	if run.Message() == "" {
		run.SetMessage(fmt.Sprintf("items processed: %d%s", count, ending))
	}
	return nil
}
