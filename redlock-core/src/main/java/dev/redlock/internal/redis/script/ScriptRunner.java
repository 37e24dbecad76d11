package dev.redlock.internal.redis.script;

import java.util.List;
import java.util.function.Supplier;

/** Runs scripts on one connection. */
public interface ScriptRunner {

    /**
     * Runs a script, and reads the server's identity after it, in the same round trip.
     *
     * @throws ScriptErrorException if the script's reply is an error, and the connection can still be used
     */
    Result run(Script script, List<byte[]> keys, List<byte[]> arguments);

    /** Like {@link #run}, but may return before the reply. The supplier waits for it, and throws what that would. */
    default Supplier<Result> send(Script script, List<byte[]> keys, List<byte[]> arguments) {
        return () -> run(script, keys, arguments);
    }

    /**
     * The reply to one script call.
     *
     * @param value a {@code Long}, a {@code byte[]}, or a {@code List} of such values
     * @param serverIdentity changes with each restart and each change of the server's replication role
     */
    record Result(Object value, String serverIdentity) {}
}
