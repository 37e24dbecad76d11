package dev.redlock.internal.quorum.membership;

import java.util.Base64;
import java.util.random.RandomGenerator;

/** Generates ids of 26 characters, the width that the scripts expect. Each starts with the client's id of 16. */
public final class ClientIdGenerator {
    /** By this prefix, entry.lua recognizes a lock key that this library wrote. */
    private static final String PREFIX = "rl.";

    private static final int CLIENT_ID_LENGTH = 16;

    /** The first number with ten digits in base 36. */
    private static final long FIRST_COUNTER = 101_559_956_668_416L;

    private final String clientId;
    private long counter = FIRST_COUNTER;

    public ClientIdGenerator(RandomGenerator random) {
        byte[] bytes = new byte[12];
        random.nextBytes(bytes);
        clientId = (PREFIX + Base64.getUrlEncoder().encodeToString(bytes)).substring(0, CLIENT_ID_LENGTH);
    }

    public String getClientId() {
        return clientId;
    }

    /** Returns an id that is unique across clients, processes and time. */
    public String generateId() {
        return clientId + Long.toString(++counter, 36);
    }
}
