package dev.redlock.spring.actuate;

import dev.redlock.LockInspector;
import dev.redlock.LockInspector.Counts;
import dev.redlock.LockInspector.Holder;
import dev.redlock.LockInspector.LocalLock;
import dev.redlock.LockInspector.Node;
import dev.redlock.LockInspector.Store;
import dev.redlock.LockUnavailableException;
import dev.redlock.spring.autoconfigure.LockInspectors;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.lang.Nullable;

/**
 * Shows the nodes and this instance's locks, or who holds one key. It returns plain maps, which serialize the same
 * over JMX and with Jackson 2 or 3. There is no forced release, because the holder's lease would stay valid.
 */
@Endpoint(id = "redlock")
public class RedlockEndpoint {
    private static final int MAX_ENTRIES = 100;
    private static final int MAX_KEYS_PER_LOCK = 10;

    private final LockInspectors inspectors;

    RedlockEndpoint(LockInspectors inspectors) {
        this.inspectors = inspectors;
    }

    // The key is a query parameter because a path segment cannot carry every key.
    // Spring's own @Nullable is the one that makes it optional on both Boot 3.5 and 4.
    @ReadOperation
    public Map<String, Object> readStatus(@Nullable String key) {
        Map<String, Object> clients = new LinkedHashMap<>();
        inspectors
                .getInspectorsByBeanName()
                .forEach((name, client) ->
                        clients.put(name, key == null ? describeClient(client) : describeHolders(client, key)));
        return Map.of("clients", clients);
    }

    private static Map<String, Object> describeClient(LockInspector client) {
        Store store = client.store();
        Counts counts = client.counts();
        Map<String, Object> view = HealthReport.describeStore(store);
        view.put(
                "nodes",
                store.nodes().stream().map(RedlockEndpoint::describeNode).toList());
        view.put("leases", counts.held());
        view.put("waiters", counts.waiters());
        List<LocalLock> locks = client.localLocks(MAX_ENTRIES + 1);
        view.put(
                "locks",
                locks.stream()
                        .limit(MAX_ENTRIES)
                        .map(RedlockEndpoint::describeLock)
                        .toList());
        view.put("truncated", locks.size() > MAX_ENTRIES);
        return view;
    }

    private static Map<String, Object> describeHolders(LockInspector client, String key) {
        Map<String, Object> view = new LinkedHashMap<>();
        try {
            List<Holder> holders = client.holders(key);
            view.put(
                    "holders",
                    holders.stream()
                            .limit(MAX_ENTRIES)
                            .map(RedlockEndpoint::describeHolder)
                            .toList());
            view.put("truncated", holders.size() > MAX_ENTRIES);
        } catch (LockUnavailableException | UnsupportedOperationException e) {
            view.put("error", String.valueOf(e.getMessage()));
        } catch (IllegalArgumentException e) {
            throw new InvalidEndpointRequestException(e.getMessage(), e.getMessage(), e);
        }
        return view;
    }

    private static Map<String, Object> describeNode(Node node) {
        Map<String, Object> view = new LinkedHashMap<>();
        view.put("address", node.address());
        view.put("state", node.state().name());
        view.put("calls", node.calls());
        view.put("errors", node.errors());
        view.put("clockOffsetMillis", node.clockOffset().toMillis());
        return view;
    }

    private static Map<String, Object> describeLock(LocalLock lock) {
        Map<String, Object> view = new LinkedHashMap<>();
        view.put("keys", lock.keys().stream().limit(MAX_KEYS_PER_LOCK).toList());
        view.put("keyCount", lock.keys().size());
        view.put("leases", lock.leases());
        view.put("waiters", lock.waiters());
        view.put("heldForMillis", lock.heldFor().toMillis());
        view.put("fencingToken", lock.fencingToken());
        return view;
    }

    private static Map<String, Object> describeHolder(Holder holder) {
        Map<String, Object> view = new LinkedHashMap<>();
        view.put("process", holder.process());
        if (holder.since() != null) {
            view.put("since", holder.since().toString());
        }
        view.put("fencingToken", holder.fencingToken());
        view.put("shared", holder.shared());
        return view;
    }
}
