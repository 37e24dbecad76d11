package dev.redlock.spring.autoconfigure;

import dev.redlock.spring.internal.metadata.LockConfigurationException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports wrong annotations and settings. It runs before Boot's analyzers, which would print addresses with their passwords. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class LockFailureAnalyzer implements FailureAnalyzer {

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        BindException bindFailure = null;
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof LockConfigurationException invalid) {
                return new FailureAnalysis(invalid.getProblem(), invalid.getFix(), invalid);
            }
            if (bindFailure == null && cause instanceof BindException unbound) {
                bindFailure = unbound;
            }
        }
        return bindFailure == null ? null : analyzeBinding(bindFailure);
    }

    private static @Nullable FailureAnalysis analyzeBinding(BindException failure) {
        String name = failure.getName().toString();
        String fix;
        if (name.equals("redlock.ssl")) {
            fix = "For TLS, use rediss:// or redlock.ssl.enabled. For your own certificates, set redlock.ssl.bundle.";
        } else if (name.startsWith("redlock.nodes")) {
            fix = "Give redlock.nodes one comma-separated string, or a list of strings numbered from 0 without gaps."
                    + " Write each as host:port or redis://user:password@host:port, with no space after a colon.";
        } else if (SecretProperties.isSecret(name)) {
            fix = "Write it as one quoted string.";
        } else {
            return null;
        }
        return new FailureAnalysis(
                "The value of " + name + " has the wrong form. It is not shown, because it may contain a password.",
                fix,
                failure);
    }
}
