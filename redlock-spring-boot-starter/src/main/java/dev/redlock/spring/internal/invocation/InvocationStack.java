package dev.redlock.spring.internal.invocation;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The invocations whose advice chain the current thread is running. */
final class InvocationStack {
    private static final ScopedValue<Frame> TOP = ScopedValue.newInstance();

    private record Frame(
            LockedInvocation invocation, @Nullable Frame outer) {}

    private InvocationStack() {}

    static @Nullable Object runWith(LockedInvocation invocation, InvocationCallback callback) throws Throwable {
        return ScopedValue.where(TOP, new Frame(invocation, findTop()))
                .<@Nullable Object, Throwable>call(callback::proceed);
    }

    static @Nullable LockedInvocation findInnermost() {
        Frame top = findTop();
        return top == null ? null : top.invocation();
    }

    /** Innermost first. */
    static List<LockedInvocation> getAll() {
        List<LockedInvocation> invocations = new ArrayList<>();
        for (Frame frame = findTop(); frame != null; frame = frame.outer()) {
            invocations.add(frame.invocation());
        }
        return invocations;
    }

    private static @Nullable Frame findTop() {
        return TOP.isBound() ? TOP.get() : null;
    }
}
