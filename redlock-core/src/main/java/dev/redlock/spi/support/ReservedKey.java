package dev.redlock.spi.support;

/** The one key that applications cannot lock, so that a store can keep its own state under it. */
public final class ReservedKey {
    public static final String NAME = "__redlock__";

    private ReservedKey() {}
}
