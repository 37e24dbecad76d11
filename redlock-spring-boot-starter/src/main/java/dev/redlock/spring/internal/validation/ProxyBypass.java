package dev.redlock.spring.internal.validation;

import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A use of {@code this} through which a locked method is reached without the proxy. */
sealed interface ProxyBypass {
    Method callee();

    /**
     * A call or method reference whose receiver is {@code this}.
     *
     * @param location the calling code, as the error message names it
     * @param caller the bean's method that is still running during the call, if there is one
     * @param forwarded whether a bridge method or a {@code super} call passes on the caller's own invocation
     * @param argumentOrigins for each argument, the index of the caller's parameter that it is, or a negative number
     */
    record SelfInvocation(
            Method callee, String location, @Nullable Method caller, boolean forwarded, List<Integer> argumentOrigins)
            implements ProxyBypass {}

    /** {@code this} reaches code that cannot be analyzed, and that can call the locked method. */
    record Escape(Method callee, String location, String destination) implements ProxyBypass {}
}
