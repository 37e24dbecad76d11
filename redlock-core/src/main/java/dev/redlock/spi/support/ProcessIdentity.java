package dev.redlock.spi.support;

import java.lang.management.ManagementFactory;

/** How this process appears to operators. */
public final class ProcessIdentity {
    private static final String NAME =
            ManagementFactory.getRuntimeMXBean().getName().replaceAll("[^\\w.@-]", "_");

    private ProcessIdentity() {}

    /** Returns {@code pid@host}, without spaces. */
    public static String getName() {
        return NAME;
    }
}
