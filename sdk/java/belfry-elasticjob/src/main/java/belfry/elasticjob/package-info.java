/**
 * Runs the job classes and listeners of Apache ShardingSphere ElasticJob 3.0 as they are, with no
 * ZooKeeper. Start at {@link belfry.elasticjob.ElasticJobs}.
 */
package belfry.elasticjob;
