package dev.redlock.spring.internal.invocation;

import org.jspecify.annotations.Nullable;

/** The remainder of an invocation: further advice, then the method. */
public interface InvocationCallback {
    @Nullable
    Object proceed() throws Throwable;
}
