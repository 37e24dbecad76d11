package dev.redlock.spring.actuate;

import dev.redlock.LockInspector;
import dev.redlock.LockInspector.Node;
import dev.redlock.LockInspector.NodeState;
import dev.redlock.LockInspector.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The health of all clients, from their cached status, independent of the Boot version. */
record HealthReport(boolean up, Map<String, Object> details) {
    private static final Duration MAX_CLOCK_OFFSET = Duration.ofSeconds(1);

    static HealthReport create(Map<String, LockInspector> clients) {
        boolean up = true;
        Map<String, Map<String, Object>> details = new LinkedHashMap<>();
        for (var client : clients.entrySet()) {
            Store store = client.getValue().store();
            up &= store.available();
            details.put(client.getKey(), describeStore(store));
        }
        return new HealthReport(
                up, details.size() == 1 ? details.values().iterator().next() : new LinkedHashMap<>(details));
    }

    /** The summary that health and the endpoint share. */
    static Map<String, Object> describeStore(Store store) {
        Map<String, Object> details = new LinkedHashMap<>();
        details.put("store", store.name());
        details.put("available", store.available());
        if (!store.nodes().isEmpty()) {
            long voterCount = store.nodes().stream()
                    .filter(node -> node.state() == NodeState.VOTER)
                    .count();
            details.put("voters", voterCount + " of " + store.nodes().size());
            details.put("spareNodes", store.spareNodes());
        }
        if (!store.nodes().isEmpty() || !store.warnings().isEmpty()) {
            details.put("warnings", collectWarnings(store));
        }
        return details;
    }

    private static List<String> collectWarnings(Store store) {
        List<String> warnings = new ArrayList<>(store.warnings());
        for (Node node : store.nodes()) {
            if (node.state() == NodeState.DOWN) {
                warnings.add(node.address() + " is down" + (node.problem() == null ? "" : ": " + node.problem()));
                continue;
            }
            if (node.state() == NodeState.YOUNG) {
                warnings.add(node.address() + " is young: it may have forgotten locks, and votes again in "
                        + node.admissionWait().toMillis() + " ms");
            }
            Duration offset = node.clockOffset();
            if (offset.abs().compareTo(MAX_CLOCK_OFFSET) > 0) {
                warnings.add(node.address() + " has a clock " + offset.abs().toMillis() + " ms "
                        + (offset.isNegative() ? "behind" : "ahead of") + " this instance's");
            }
            if (node.evictionPolicy() != null) {
                warnings.add(node.address() + " can evict locks: its maxmemory-policy is " + node.evictionPolicy()
                        + ", and should be noeviction");
            }
        }
        return warnings;
    }
}
