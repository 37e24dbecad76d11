package dev.redlock.spring.internal.metadata;

import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** The annotation cannot lock a method as declared. */
public final class LockMisuseException extends LockConfigurationException {
    private static final long serialVersionUID = 1L;

    public LockMisuseException(Method method, String problem, String fix) {
        this(method, problem, fix, null);
    }

    public LockMisuseException(Method method, String problem, String fix, @Nullable Throwable cause) {
        super(LockAnnotations.describeMethod(method) + ": " + problem, fix + describeClassAnnotation(method), cause);
    }

    private static String describeClassAnnotation(Method method) {
        return LockAnnotations.isLockedByClass(method, method.getDeclaringClass())
                ? " The annotation is on the class, so it applies to every public method: to leave this one out, make"
                        + " it non-public, or annotate the other methods instead."
                : "";
    }
}
