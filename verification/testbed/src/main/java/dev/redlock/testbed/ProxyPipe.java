package dev.redlock.testbed;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.locks.LockSupport;

/** One direction of a {@link FaultProxy}. Reading and writing have a thread each, so a delay does not limit throughput. */
final class ProxyPipe {
    /** Linux wakes a sleeper about this late, which would add a tenth to a 1 ms round trip. */
    private static final long TIMER_SLACK_NANOS = 50_000;

    private volatile long delayNanos;
    private boolean blocked;

    /** Bytes in flight; an empty array marks the end of the stream. */
    private static final class Packet {
        final byte[] bytes;
        final long dueNanos;

        Packet(byte[] bytes, long dueNanos) {
            this.bytes = bytes;
            this.dueNanos = dueNanos;
        }
    }

    interface Task {
        void run() throws InterruptedException;
    }

    static void startThread(Task task) {
        Thread.ofPlatform().name("testbed-proxy").daemon().start(() -> {
            try {
                task.run();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    void setDelay(Duration delay) {
        delayNanos = delay.toNanos();
    }

    synchronized void setBlocked(boolean blocked) {
        this.blocked = blocked;
        notifyAll();
    }

    void forward(Socket from, Socket to, Runnable onEnd) {
        BlockingQueue<Packet> inFlight = new ArrayBlockingQueue<>(1024);
        startThread(() -> receive(from, inFlight));
        startThread(() -> {
            deliver(inFlight, to);
            onEnd.run();
        });
    }

    private void receive(Socket from, BlockingQueue<Packet> inFlight) throws InterruptedException {
        byte[] buffer = new byte[32 * 1024];
        int count;
        do {
            try {
                count = Math.max(0, from.getInputStream().read(buffer));
            } catch (IOException reset) {
                count = 0;
            }
            inFlight.put(new Packet(Arrays.copyOf(buffer, count), System.nanoTime() + delayNanos));
        } while (count > 0);
    }

    private void deliver(BlockingQueue<Packet> inFlight, Socket to) throws InterruptedException {
        Packet packet;
        do {
            packet = inFlight.take();
            for (long remainingNanos;
                    (remainingNanos = packet.dueNanos - TIMER_SLACK_NANOS - System.nanoTime()) > 0; ) {
                LockSupport.parkNanos(remainingNanos);
            }
            awaitOpen();
            try {
                if (packet.bytes.length == 0) {
                    to.shutdownOutput();
                } else {
                    to.getOutputStream().write(packet.bytes);
                }
            } catch (IOException receiverGone) {
                // Keep draining: the opposite pipe sees the same end, and passes it on.
            }
        } while (packet.bytes.length > 0);
    }

    private synchronized void awaitOpen() throws InterruptedException {
        while (blocked) {
            wait();
        }
    }
}
