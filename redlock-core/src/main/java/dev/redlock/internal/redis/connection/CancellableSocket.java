package dev.redlock.internal.redis.connection;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Holds the socket that one thread uses, so that another thread can close it, even before it has been opened. */
public final class CancellableSocket {
    private static final Logger log = LoggerFactory.getLogger(CancellableSocket.class);

    private final AtomicReference<@Nullable Socket> current = new AtomicReference<>();
    private volatile boolean cancelled;

    void setSocket(Socket socket) {
        current.set(socket);
        if (cancelled) {
            closeCurrent();
        }
    }

    @Nullable
    InetAddress getRemoteAddress() {
        Socket socket = current.get();
        return socket == null ? null : socket.getInetAddress();
    }

    public boolean isCancelled() {
        return cancelled;
    }

    /** Closes this and every later socket. */
    public void cancel() {
        cancelled = true;
        closeCurrent();
    }

    /** Bypasses Jedis, whose own close flushes first and can block on a stalled server. */
    public void closeCurrent() {
        Socket socket = current.getAndSet(null);
        try {
            if (socket != null) {
                socket.close();
            }
        } catch (IOException e) {
            log.debug("Closing a socket failed", e);
        }
    }
}
