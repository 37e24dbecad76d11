package dev.redlock.internal.redis.script;

/**
 * Identifies the data set that a connection found when it was opened.
 *
 * @param runId what the state's field {@code run_id} must be
 * @param serverIdentity what {@link ScriptRunner.Result#serverIdentity()} must stay
 */
public record DataSetIdentity(String runId, String serverIdentity, int database) {}
