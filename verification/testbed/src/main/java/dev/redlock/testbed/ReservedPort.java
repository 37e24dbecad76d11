package dev.redlock.testbed;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A loopback port that stays ours until closed, even while nothing listens on it.
 *
 * <p>It lies below the ephemeral range, so no outgoing connection takes it during a restart, and so does the port
 * 10,000 above it, which Redis Cluster uses for its bus. A lock on one byte of a shared file keeps other test JVMs off.
 */
public final class ReservedPort implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    private static final int FIRST = 12_000;
    private static final int COUNT = 10_000;
    private static final FileChannel RESERVATIONS = openReservations();

    private final FileLock reservation;

    private ReservedPort(FileLock reservation) {
        this.reservation = reservation;
    }

    public static ReservedPort reserve() {
        int offset = ThreadLocalRandom.current().nextInt(COUNT);
        for (int i = 0; i < COUNT; i++) {
            int number = FIRST + (offset + i) % COUNT;
            try {
                FileLock lock = RESERVATIONS.tryLock(number, 1, false);
                if (lock == null) {
                    continue;
                }
                if (canBind(number)) {
                    return new ReservedPort(lock);
                }
                lock.release();
            } catch (OverlappingFileLockException reservedByThisJvm) {
                // Try the next one.
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        throw new IllegalStateException("No free loopback port from " + FIRST + " to " + (FIRST + COUNT - 1));
    }

    public int getNumber() {
        return (int) reservation.position();
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return HOST + ":" + getNumber();
    }

    @Override
    public void close() {
        try {
            reservation.release();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Listens on an address of the form {@code 127.x.y.z}. */
    ServerSocket listen(String loopbackHost) {
        try {
            return new ServerSocket(getNumber(), 1024, InetAddress.ofLiteral(loopbackHost));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static InetSocketAddress toLoopbackAddress(int number) throws IOException {
        return new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), number);
    }

    /** It must not listen: a process that is being started keeps a copy of the socket for a moment. */
    private static boolean canBind(int number) {
        try (Socket socket = new Socket()) {
            socket.setReuseAddress(true);
            socket.bind(toLoopbackAddress(number));
            return true;
        } catch (IOException inUse) {
            return false;
        }
    }

    private static FileChannel openReservations() {
        Path file = Path.of(System.getProperty("java.io.tmpdir"), "redlock-ports-" + System.getProperty("user.name"));
        try {
            return FileChannel.open(file, CREATE, WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
