package dev.redlock.spring.internal.metadata;

import org.jspecify.annotations.Nullable;

/** An error in the application's code or settings, with its fix. Neither text may contain a password. */
public abstract class LockConfigurationException extends IllegalStateException {
    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String fix;

    protected LockConfigurationException(String problem, String fix, @Nullable Throwable cause) {
        super(problem + " " + fix, cause);
        this.problem = problem;
        this.fix = fix;
    }

    public String getProblem() {
        return problem;
    }

    public String getFix() {
        return fix;
    }
}
