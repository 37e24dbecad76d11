package dev.redlock.internal.redis.connection;

import dev.redlock.internal.quorum.transport.NodeTransport;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import redis.clients.jedis.Connection;
import redis.clients.jedis.Protocol.Command;

/** Subscribes to this client's channel on one node. While it cannot, waiters poll. */
final class NotificationSubscriber {
    private static final Logger log = LoggerFactory.getLogger(NotificationSubscriber.class);

    private static final long MIN_RETRY_DELAY_MILLIS = 100;
    private static final long MAX_RETRY_DELAY_MILLIS = 30_000;

    private final JedisConnectionFactory server;
    private final String channel;
    private final NodeTransport.Listener listener;
    private final CancellableSocket socket = new CancellableSocket();
    private final CountDownLatch closed = new CountDownLatch(1);
    private long retryDelayMillis = MIN_RETRY_DELAY_MILLIS;

    NotificationSubscriber(JedisConnectionFactory server, String channel, NodeTransport.Listener listener) {
        this.server = server;
        this.channel = channel;
        this.listener = listener;
    }

    void run() {
        try {
            do {
                receiveNotifications();
                retryDelayMillis = Math.min(MAX_RETRY_DELAY_MILLIS, retryDelayMillis * 2);
            } while (!closed.await(retryDelayMillis, TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void receiveNotifications() {
        try {
            // JedisPubSub would need Jedis's optional authentication library.
            Connection connection = server.openConnection(socket);
            connection.sendCommand(Command.SUBSCRIBE, channel);
            connection.getOne();
            connection.setTimeoutInfinite();
            retryDelayMillis = MIN_RETRY_DELAY_MILLIS;
            listener.onNotification(null);
            while (!socket.isCancelled()) {
                listener.onNotification(connection.getMultiBulkReply().getLast());
            }
        } catch (RuntimeException e) {
            // Only the second failure in a row: a single one is usually the node going down, which is logged elsewhere.
            if (retryDelayMillis == 2 * MIN_RETRY_DELAY_MILLIS && !socket.isCancelled()) {
                log.info(
                        "Lock node {} sends no notifications, so waiters poll: {}",
                        server.getAddress(),
                        server.translateFailure(e).reason());
            }
        } finally {
            socket.closeCurrent();
        }
    }

    void close() {
        closed.countDown();
        socket.cancel();
    }
}
