package dev.redlock.simulation;

import dev.redlock.Lease;
import dev.redlock.LockInspector;
import dev.redlock.spi.Claim;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Checks that nodes and clients keep nothing of a lock that no caller holds, waits for or has reserved. */
final class LeakChecker {

    private static final long CHECK_INTERVAL_NANOS = 50 * EventScheduler.MILLISECOND;

    /** A client may reference a finished attempt until the timer of its hedged request has run. */
    private static final long CLIENT_TIMER_NANOS = 250 * EventScheduler.MILLISECOND;

    private static final String LOCK_TABLE_PREFIX = SimNode.STATE_KEY + " k:";

    /** The reference fields of the library's internal classes, and none for any other class. */
    private static final ClassValue<List<Field>> REFERENCE_FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            if (type.getName().startsWith("dev.redlock.internal.")) {
                for (Field field : type.getDeclaredFields()) {
                    if (!field.getType().isPrimitive() && !Modifier.isStatic(field.getModifiers())) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
                fields.addAll(get(type.getSuperclass()));
            }
            return fields;
        }
    };

    /** No run is large enough to exhaust a limiter, so a leaked permit would have no visible effect. */
    private static final Field IN_FLIGHT_KEY_COUNT = findInFlightField();

    private LeakChecker() {}

    static void expectNoLeaks(SimCluster cluster, List<SimNode> nodes, Set<String> reservedKeys, long timeoutNanos) {
        expectEmptyResult(
                cluster.scheduler,
                timeoutNanos,
                leaks -> nodes.stream().filter(SimNode::isUp).forEach(node -> findOnNode(node, reservedKeys, leaks)));
        expectEmptyResult(
                cluster.scheduler,
                timeoutNanos + CLIENT_TIMER_NANOS,
                leaks -> cluster.clients.forEach(client -> findInClient(client, leaks)));
    }

    private static void expectEmptyResult(EventScheduler scheduler, long timeoutNanos, Consumer<List<String>> search) {
        long deadlineNanos = scheduler.getNanos() + timeoutNanos;
        List<String> leaks = new ArrayList<>();
        do {
            scheduler.runFor(CHECK_INTERVAL_NANOS);
            leaks.clear();
            search.accept(leaks);
        } while (!leaks.isEmpty() && scheduler.getNanos() < deadlineNanos);
        scheduler.expectWithin(0, leaks::isEmpty, "leak", leaks::toString);
    }

    /** Finds lock keys and entries of the lock table. */
    private static void findOnNode(SimNode node, Set<String> reservedKeys, List<String> leaks) {
        node.getKeyspace().getContents().forEach((name, value) -> {
            String lockKey = name.startsWith(LOCK_TABLE_PREFIX) ? name.substring(LOCK_TABLE_PREFIX.length()) : name;
            if (!lockKey.startsWith(SimNode.STATE_KEY)
                    && !reservedKeys.contains(lockKey.substring(SimNode.PREFIX.length()))) {
                leaks.add(node + " keeps " + name + "=" + value);
            }
        });
    }

    private static void findInClient(SimClient client, List<String> leaks) {
        LockInspector inspector = client.locks.inspector();
        LockInspector.Counts counts = inspector.counts();
        if (counts.held() != 0
                || counts.waiters() != 0
                || !inspector.localLocks(1).isEmpty()) {
            leaks.add(client + " has " + counts + " " + inspector.localLocks(10));
        }
        Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
        Queue<Object> unvisited = new ArrayDeque<>(List.of(client.locks));
        client.loop.timers.forEach(timer -> unvisited.add(timer.task));
        while (!unvisited.isEmpty()) {
            Object next = unvisited.remove();
            if (next instanceof Claim || next instanceof Claim.Listener || next instanceof Lease) {
                leaks.add(client + " references a " + next.getClass().getSimpleName());
            } else if (visited.add(next)) {
                addReferences(next, unvisited);
                if (IN_FLIGHT_KEY_COUNT.getDeclaringClass().isInstance(next)
                        && !Objects.equals(readField(IN_FLIGHT_KEY_COUNT, next), 0)) {
                    leaks.add(client + " has not returned a permit");
                }
            }
        }
    }

    private static void addReferences(Object source, Queue<Object> unvisited) {
        if (source instanceof Map<?, ?> map) {
            unvisited.addAll(map.values());
        } else if (source instanceof Collection<?> collection) {
            unvisited.addAll(collection);
        }
        for (Field field : REFERENCE_FIELDS.get(source.getClass())) {
            Object value = readField(field, source);
            if (value != null) {
                unvisited.add(value);
            }
        }
    }

    private static @Nullable Object readField(Field field, Object source) {
        try {
            return field.get(source);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Field findInFlightField() {
        try {
            Field field = Class.forName("dev.redlock.internal.quorum.claim.InFlightLimiter")
                    .getDeclaredField("inFlightKeyCount");
            field.setAccessible(true);
            return field;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
