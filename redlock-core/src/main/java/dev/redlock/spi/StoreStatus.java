package dev.redlock.spi;

import dev.redlock.LockInspector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of a store's state, which the client maps to {@link LockInspector.Store}. No value contains a password.
 *
 * @param name the kind of store, such as {@code redis}
 * @param available whether a lock can be granted now
 * @param warnings conditions that an operator should know of, one sentence each
 * @param quorum null unless the client itself counts the votes of the store's nodes
 */
public record StoreStatus(
        String name,
        boolean available,
        List<String> warnings,
        @Nullable Quorum quorum) {

    public StoreStatus {
        warnings = List.copyOf(warnings);
    }

    /** Creates a status without warnings or nodes. */
    public StoreStatus(String name, boolean available) {
        this(name, available, List.of(), null);
    }

    /**
     * The nodes of a store whose votes the client counts.
     *
     * @param spareNodeCount how many more nodes may fail before the store is unavailable
     * @param tokenRetryCount acquires so far that were repeated with a higher token
     * @param degradedAdmissionCount nodes admitted so far without a token floor from a majority of voters
     */
    public record Quorum(
            List<LockInspector.Node> nodes, int spareNodeCount, long tokenRetryCount, long degradedAdmissionCount) {}
}
