/**
 * Makes a program an executor of Belfry's jobs. Start at {@link belfry.BelfryExecutor}, and test
 * handlers with {@link belfry.TestRun}.
 */
package belfry;
