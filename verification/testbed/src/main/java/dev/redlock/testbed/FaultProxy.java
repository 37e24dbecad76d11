package dev.redlock.testbed;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A TCP proxy on loopback that simulates the network between a client and one server. Give the client
 * {@link #getAddress()} in place of the server's.
 *
 * <p>A black hole holds bytes back, and {@link #heal()} delivers them late, as TCP does after a partition. To lose them
 * for good, call {@link #dropConnections()} first.
 */
public final class FaultProxy implements AutoCloseable {
    private final Runnable releasePort;
    private final InetSocketAddress server;
    private final ServerSocket listener;
    private final ProxyPipe requests = new ProxyPipe();
    private final ProxyPipe replies = new ProxyPipe();
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private boolean cut;

    private FaultProxy(int serverPort, ServerSocket listener, Runnable releasePort) throws IOException {
        server = ReservedPort.toLoopbackAddress(serverPort);
        this.listener = listener;
        this.releasePort = releasePort;
    }

    public static FaultProxy to(RedisServer server) {
        return to(server.getPort());
    }

    /** Opens a proxy to a server on loopback. */
    public static FaultProxy to(int serverPort) {
        ReservedPort port = ReservedPort.reserve();
        return open(serverPort, port.listen(ReservedPort.HOST), port::close);
    }

    /** Opens a proxy on an address of the form {@code 127.x.y.z}, so that several can share the caller's port. */
    public static FaultProxy to(int serverPort, String loopbackHost, ReservedPort port) {
        return open(serverPort, port.listen(loopbackHost), () -> {});
    }

    private static FaultProxy open(int serverPort, ServerSocket listener, Runnable releasePort) {
        try {
            FaultProxy proxy = new FaultProxy(serverPort, listener, releasePort);
            ProxyPipe.startThread(proxy::accept);
            return proxy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return listener.getInetAddress().getHostAddress() + ":" + getPort();
    }

    public int getPort() {
        return listener.getLocalPort();
    }

    /** Closes all connections, and each new one at once, until healed. */
    public synchronized void cut() {
        cut = true;
        dropConnections();
    }

    /** Lets nothing through in either direction until healed. Connections stay open. */
    public void blackHole() {
        blackHoleRequests();
        blackHoleReplies();
    }

    public void blackHoleRequests() {
        requests.setBlocked(true);
    }

    public void blackHoleReplies() {
        replies.setBlocked(true);
    }

    /** Adds this much to a round trip, half in each direction. Bytes in flight do not hold up later ones. */
    public void setDelay(Duration roundTrip) {
        requests.setDelay(roundTrip.dividedBy(2));
        replies.setDelay(roundTrip.dividedBy(2));
    }

    /** Ends a cut, black holes and delay. */
    public synchronized void heal() {
        cut = false;
        setDelay(Duration.ZERO);
        requests.setBlocked(false);
        replies.setBlocked(false);
    }

    /** Closes the present connections, losing what is in flight. New ones are let in. */
    public synchronized void dropConnections() {
        sockets.forEach(this::drop);
    }

    /** The number of open connections through this proxy. */
    public synchronized int getConnectionCount() {
        return sockets.size() / 2;
    }

    @Override
    public void close() {
        closeQuietly(listener);
        cut();
        requests.setBlocked(false);
        replies.setBlocked(false);
        releasePort.run();
    }

    private void accept() {
        try {
            while (true) {
                connectUpstream(listener.accept());
            }
        } catch (IOException closed) {
            // The proxy was closed.
        }
    }

    private void connectUpstream(Socket client) {
        Socket upstream = new Socket();
        AtomicInteger openPipeCount = new AtomicInteger(2);
        Runnable onPipeEnd = () -> {
            if (openPipeCount.decrementAndGet() == 0) {
                drop(client);
                drop(upstream);
            }
        };
        synchronized (this) {
            if (cut) {
                drop(client);
                return;
            }
            sockets.add(client);
            sockets.add(upstream);
        }
        try {
            client.setTcpNoDelay(true);
            upstream.setTcpNoDelay(true);
            upstream.connect(server, 1000);
            requests.forward(client, upstream, onPipeEnd);
            replies.forward(upstream, client, onPipeEnd);
        } catch (IOException serverDown) {
            drop(client);
            drop(upstream);
        }
    }

    private void drop(Socket socket) {
        sockets.remove(socket);
        closeQuietly(socket);
    }

    private static void closeQuietly(Closeable socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // The socket is unusable either way.
        }
    }
}
