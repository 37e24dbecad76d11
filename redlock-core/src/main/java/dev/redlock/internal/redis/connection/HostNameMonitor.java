package dev.redlock.internal.redis.connection;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/** Detects that a host name has moved to another server, while the connection to the old one still works. */
final class HostNameMonitor {
    private final String host;
    private final InetAddress connectedAddress;
    private final Executor executor;
    private final Runnable onMoved;
    private final AtomicBoolean resolving = new AtomicBoolean();

    HostNameMonitor(String host, InetAddress connectedAddress, Executor executor, Runnable onMoved) {
        this.host = host;
        this.connectedAddress = connectedAddress;
        this.executor = executor;
        this.onMoved = onMoved;
    }

    /** Resolves on another thread, because a lookup has no timeout. */
    void checkHostName() {
        if (!host.equals(connectedAddress.getHostAddress()) && resolving.compareAndSet(false, true)) {
            executor.execute(() -> {
                try {
                    if (!Arrays.asList(InetAddress.getAllByName(host)).contains(connectedAddress)) {
                        onMoved.run();
                    }
                } catch (UnknownHostException e) {
                    // An outage of the name service is no reason to drop a connection that works.
                } finally {
                    resolving.set(false);
                }
            });
        }
    }
}
