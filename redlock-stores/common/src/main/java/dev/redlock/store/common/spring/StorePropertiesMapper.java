package dev.redlock.store.common.spring;

import dev.redlock.LockClient;
import dev.redlock.spring.autoconfigure.RedlockProperties;
import dev.redlock.store.common.StoreBuilder;
import java.util.Objects;
import java.util.function.BiConsumer;

/** Applies the {@code redlock.*} properties that do not depend on the store. */
public final class StorePropertiesMapper {
    /** The auto-configuration that backs off when a store's module has supplied the client. */
    public static final String DEFAULT_CONFIGURATION = "dev.redlock.spring.autoconfigure.RedlockAutoConfiguration";

    private StorePropertiesMapper() {}

    public static LockClient buildClient(RedlockProperties properties, StoreBuilder<?> builder) {
        return builder.lease(properties.getLease())
                .keyPrefix(properties.getKeyPrefix())
                .build();
    }

    /** Applies the user name and the password, if they are set. */
    public static void applyCredentials(RedlockProperties properties, BiConsumer<String, String> credentialsSetter) {
        String username =
                Objects.requireNonNullElse(properties.getUsername(), "").strip();
        String password = Objects.requireNonNullElse(properties.getPassword(), "");
        if (username.isEmpty() != password.isEmpty()) {
            throw new IllegalArgumentException(
                    "This store needs both redlock.username and redlock.password, or neither.");
        }
        if (!username.isEmpty()) {
            credentialsSetter.accept(username, password);
        }
    }
}
