package dev.redlock.internal.redis.script;

import dev.redlock.internal.quorum.transport.NodeResponse;

/** An error reply to a script, such as OOM or LOADING. */
public final class ScriptErrorException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient NodeResponse.Failure failure;

    public ScriptErrorException(NodeResponse.Failure failure) {
        super(failure.reason(), null, false, false);
        this.failure = failure;
    }

    public NodeResponse.Failure getFailure() {
        return failure;
    }
}
