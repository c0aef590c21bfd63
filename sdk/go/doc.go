// Package belfry makes a Go program an executor for the Belfry job scheduler.
//
// An [Executor] calls a node and takes runs from it, so the program needs no open port:
//
//	executor := &belfry.Executor{App: "billing"}
//	executor.Handle("close", func(ctx context.Context, run *belfry.Run) error {
//		return closeInvoices(ctx, run.Params)
//	})
//	err := executor.Run(ctx)
//
// [Call] tries a handler in a unit test, with no node. A [Client] triggers jobs and reads their runs.
package belfry

// Version is the version of this package, which the node is told.
const Version = "0.1.0"
