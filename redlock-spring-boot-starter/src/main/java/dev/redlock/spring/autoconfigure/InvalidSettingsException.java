package dev.redlock.spring.autoconfigure;

import dev.redlock.spring.internal.metadata.LockConfigurationException;

/** The {@code redlock.*} properties or the connection details are wrong. */
final class InvalidSettingsException extends LockConfigurationException {
    private static final long serialVersionUID = 1L;

    /** It takes no cause, whose message could contain a password. */
    InvalidSettingsException(String problem, String fix) {
        super(problem, fix, null);
    }
}
