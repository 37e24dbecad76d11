package dev.redlock.internal.redis.connection;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A server's address, with the credentials in it. {@code toString} omits them. */
public record NodeAddress(
        String host,
        int port,
        int database,
        boolean tls,
        @Nullable String username,
        @Nullable String password) {

    public boolean isSameServer(NodeAddress other) {
        return port == other.port && host.equalsIgnoreCase(other.host);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host).toLowerCase(Locale.ROOT) + ":" + port;
    }
}
