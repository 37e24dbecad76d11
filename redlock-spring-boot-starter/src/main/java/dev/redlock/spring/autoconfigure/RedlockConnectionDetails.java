package dev.redlock.spring.autoconfigure;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.autoconfigure.service.connection.ConnectionDetails;
import org.springframework.boot.ssl.SslBundle;

/**
 * How to reach the Redis nodes. A bean of this type replaces {@code redlock.nodes}, {@code redlock.username},
 * {@code redlock.password} and {@code redlock.ssl.*}.
 */
public interface RedlockConnectionDetails extends ConnectionDetails {

    /** The nodes' addresses, in any form that {@code redlock.nodes} takes. */
    List<String> getNodes();

    /** The ACL user for the nodes whose address has no credentials. */
    default @Nullable String getUsername() {
        return null;
    }

    /** The password for the nodes whose address has no credentials. */
    default @Nullable String getPassword() {
        return null;
    }

    /** Turns on TLS for every node. Without it, only {@code rediss://} nodes use TLS, with the JVM's trust. */
    default @Nullable SslBundle getSslBundle() {
        return null;
    }
}
