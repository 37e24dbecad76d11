package dev.redlock.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.redlock.chaos.history.Attempt;
import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.history.History;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes the history and serves the register. Each worker has its own connection, which no fault touches. */
final class Recorder implements AutoCloseable {
    private final Path file;
    private final PrintWriter out;
    private final ServerSocket listener = new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Register register = new Register(this::record);

    /** When each key and each client last got an exclusive lease. */
    private final Map<String, Long> lastGrantNanos = new ConcurrentHashMap<>();

    Recorder(Path file) throws IOException {
        this.file = file;
        out = new PrintWriter(Files.newBufferedWriter(file));
        threads.execute(this::acceptWorkers);
    }

    int getPort() {
        return listener.getLocalPort();
    }

    synchronized void record(Event event) {
        out.println(event.format());
    }

    boolean hasGrantSince(String keyOrClient, long timeNanos) {
        return lastGrantNanos.getOrDefault(keyOrClient, Long.MIN_VALUE) >= timeNanos;
    }

    /** The newest events may still be in transit. */
    synchronized History readHistory() throws IOException {
        out.flush();
        return History.read(file);
    }

    /** Waits for the last events of the clients, which must have ended. */
    @Override
    public void close() throws IOException {
        listener.close();
        threads.shutdown();
        try (out) {
            if (!threads.awaitTermination(1, TimeUnit.MINUTES) || out.checkError()) {
                throw new IOException(file + " is incomplete");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void acceptWorkers() {
        try {
            while (true) {
                Socket worker = listener.accept();
                threads.execute(() -> serveWorker(worker));
            }
        } catch (IOException closed) {
            // The run has ended.
        }
    }

    private void serveWorker(Socket worker) {
        try (worker) {
            worker.setTcpNoDelay(true);
            BufferedReader in = new BufferedReader(new InputStreamReader(worker.getInputStream(), UTF_8));
            Attempt waiting = null;
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                if (line.startsWith(Register.READ) || line.startsWith(Register.WRITE)) {
                    worker.getOutputStream()
                            .write((handleRegisterRequest(List.of(line.split("\t"))) + "\n").getBytes(UTF_8));
                } else {
                    waiting = recordWorkerEvent(Event.parse(line), waiting);
                }
            }
        } catch (IOException killed) {
            // The client process has exited.
        } catch (RuntimeException e) {
            record(Event.now(Tag.ERROR, "recorder", e));
        }
    }

    private long handleRegisterRequest(List<String> request) {
        long token = Long.parseLong(request.get(3));
        return request.get(0).equals(Register.READ)
                ? register.read(request.get(1), request.get(2), token)
                : register.write(request.get(1), request.get(2), token, Long.parseLong(request.get(4)));
    }

    /** Returns the attempt that this worker is now waiting on. */
    private @Nullable Attempt recordWorkerEvent(Event event, @Nullable Attempt waiting) {
        if (event.timeNanos() > System.nanoTime()) {
            throw new IllegalStateException("Processes on this machine do not share a monotonic clock");
        }
        record(event);
        if (event.tag() == Tag.VALID && waiting != null && waiting.isExclusive()) {
            lastGrantNanos.merge(waiting.getClientName(), event.timeNanos(), Math::max);
            waiting.getKeys().forEach(key -> lastGrantNanos.merge(key, event.timeNanos(), Math::max));
        }
        return event.tag() == Tag.REQUEST ? new Attempt(event) : null;
    }
}
