package dev.redlock.spring.internal.invocation;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Observes calls of locked methods. The advice reports to the application's one bean of this type, if any. */
public interface LockObserver {

    /** Ignores all calls. */
    LockObserver NONE = name -> () -> Call.IGNORED;

    /**
     * Called once per locked method, at its first call. The supplier is called on the caller's thread before each wait.
     *
     * @param name the annotation's name or else {@code Class.method}; never an evaluated key
     */
    Supplier<Call> forMethod(String name);

    /** Why a wait ended without the lock. In lower case, these are values of the {@code outcome} tag. */
    enum AcquireFailure {
        /** The lock was held by another caller, and this caller got an exception. */
        BUSY,
        /** The lock was held by another caller, and the method was skipped. */
        SKIPPED,
        /** The store was unavailable, or the client was closed. */
        UNAVAILABLE,
        /** The thread was interrupted, or the subscription was cancelled. */
        INTERRUPTED,
        /** Any other failure, such as requesting the write side while holding the read side. */
        ERROR
    }

    /**
     * One call: either {@link #onAcquireFailed}, or {@link #onAcquired} and then {@link #onReleased}. The callbacks
     * never overlap, but run on different threads for an asynchronous method.
     */
    interface Call {
        Call IGNORED = new Call() {};

        default void onAcquireFailed(AcquireFailure failure, Throwable cause) {}

        default void onAcquired() {}

        /** Opened before the method's body, and closed after it on the same thread. */
        default Scope openScope() {
            return () -> {};
        }

        /**
         * Called after the release.
         *
         * @param lost whether the lease was lost before the release
         * @param failure the exception that the caller got, if any
         */
        default void onReleased(boolean lost, @Nullable Throwable failure) {}
    }

    /** The interval in which a call is the thread's current one. */
    interface Scope extends AutoCloseable {
        @Override
        void close();
    }
}
