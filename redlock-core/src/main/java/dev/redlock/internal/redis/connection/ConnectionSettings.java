package dev.redlock.internal.redis.connection;

import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The credentials and TLS settings that all servers share. {@code toString} omits them. */
public record ConnectionSettings(
        @Nullable String username,
        @Nullable String password,
        @Nullable SSLContext sslContext) {

    @Override
    public String toString() {
        return "ConnectionSettings";
    }
}
