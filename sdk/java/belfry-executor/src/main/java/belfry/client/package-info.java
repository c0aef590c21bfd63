/** Triggers jobs and reads their runs. Start at {@link belfry.client.BelfryClient}. */
package belfry.client;
