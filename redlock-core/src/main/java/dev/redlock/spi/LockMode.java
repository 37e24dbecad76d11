package dev.redlock.spi;

/** Determines which claims on one key conflict. Two claims conflict unless both are shared. */
public sealed interface LockMode {
    LockMode EXCLUSIVE = new Exclusive();
    LockMode SHARED = new Shared();

    /** Returns whether claims in this mode can be granted together. Such claims have no fencing tokens. */
    boolean isShared();

    /** One holder at a time, with fencing tokens. */
    record Exclusive() implements LockMode {
        @Override
        public boolean isShared() {
            return false;
        }
    }

    /** Any number of holders, without fencing tokens. */
    record Shared() implements LockMode {
        @Override
        public boolean isShared() {
            return true;
        }
    }
}
