package dev.redlock.spring.internal.invocation;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/**
 * The asynchronous invocations whose work has not ended. It guards stages that run on threads which {@link StageOwners}
 * cannot reach, such as the common pool. There, a stage is recognized by its stack: an executor, a future or Reactor is
 * running a lambda or nested class of the locked method's class. That identifies the class and not the invocation, so
 * the stage cannot commit while any pending invocation of the class has lost its lease.
 */
final class PendingInvocations {
    private static final Set<Entry> ENTRIES = ConcurrentHashMap.newKeySet();
    private static final StackWalker STACK_WALKER = StackWalker.getInstance(StackWalker.Option.SHOW_HIDDEN_FRAMES);
    private static final List<String> STAGE_RUNNER_PREFIXES =
            List.of("java.util.concurrent.", "java.lang.Thread", "java.lang.VirtualThread", "reactor.core.");

    private PendingInvocations() {}

    /** Referenced by the work's completion callback, so it becomes unreachable if the work can never complete. */
    static final class Registration {
        private final Entry entry;

        private Registration(LockedInvocation invocation) {
            entry = new Entry(this, invocation);
        }

        void close() {
            ENTRIES.remove(entry);
        }
    }

    private static final class Entry extends WeakReference<Registration> {
        final LockedInvocation invocation;

        Entry(Registration registration, LockedInvocation invocation) {
            super(registration);
            this.invocation = invocation;
        }
    }

    static Registration register(LockedInvocation invocation) {
        Registration registration = new Registration(invocation);
        if (invocation.operation.guardsStageTransactions()) {
            ENTRIES.add(registration.entry);
        }
        return registration;
    }

    static List<LockedInvocation> getAll() {
        if (ENTRIES.isEmpty()) {
            return List.of();
        }
        ENTRIES.removeIf(entry -> entry.refersTo(null));
        return ENTRIES.stream().map(entry -> entry.invocation).toList();
    }

    /** Throws if the current thread may be running a stage of one of {@code candidates} that has lost its lease. */
    static void ensureNoLostStage(List<LockedInvocation> candidates) {
        for (LockedInvocation invocation : candidates) {
            if (invocation.references.isLost()
                    && isRunningStageOf(invocation.operation.attribute.method.getDeclaringClass())) {
                invocation.ensureStageMayCommit();
            }
        }
    }

    private static boolean isRunningStageOf(Class<?> type) {
        List<String> classNames = STACK_WALKER.walk(
                frames -> frames.map(StackWalker.StackFrame::getClassName).toList());
        String nestedPrefix = type.getName() + "$";
        return IntStream.range(1, classNames.size())
                .anyMatch(caller -> classNames.get(caller - 1).startsWith(nestedPrefix)
                        && STAGE_RUNNER_PREFIXES.stream().anyMatch(classNames.get(caller)::startsWith));
    }
}
