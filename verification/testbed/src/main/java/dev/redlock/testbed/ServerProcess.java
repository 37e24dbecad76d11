package dev.redlock.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * A port, a temporary directory and the process that uses them. The port and the directory outlast restarts. All three
 * are released on {@link #close()}, or else when the JVM exits.
 */
public final class ServerProcess implements AutoCloseable {
    private static final Duration START_TIMEOUT = Duration.ofSeconds(90);
    private static final Set<ServerProcess> OPEN = ConcurrentHashMap.newKeySet();

    static {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ServerProcess::close)));
    }

    private final String name;
    private final ReservedPort port = ReservedPort.reserve();
    private final Path directory;
    private volatile @Nullable Process process;

    /** Reserves the port and makes the directory; {@link #start} runs the program. */
    public ServerProcess(String name) {
        this.name = name;
        try {
            directory = Files.createTempDirectory("redlock-" + name + "-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        OPEN.add(this);
    }

    public int getPort() {
        return port.getNumber();
    }

    /** Returns {@code host:port}. */
    public String getAddress() {
        return port.getAddress();
    }

    /** The working directory of the process. */
    public Path getDirectory() {
        return directory;
    }

    /** Writes a file in the working directory, and returns its path. */
    public Path writeFile(String fileName, String content) {
        try {
            return Files.writeString(directory.resolve(fileName), content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs the command, which must stay in the foreground, and returns at once. */
    public void start(List<String> command) {
        start(command, Map.of());
    }

    public synchronized void start(List<String> command, Map<String, String> environment) {
        if (isAlive() || !OPEN.contains(this)) {
            throw new IllegalStateException(this + " is already running, or closed");
        }
        process = launch(command, environment);
    }

    /** Runs a set-up command in the directory to its end, and throws unless it succeeds. */
    public void run(List<String> command) {
        int status = launch(command, Map.of()).onExit().join().exitValue();
        if (status != 0) {
            throw new IllegalStateException(command + " exited with " + status + ":\n" + readLog());
        }
    }

    /** Waits until the probe returns true; an exception counts as false. Fails with the log if the process ends. */
    public void awaitReady(Callable<Boolean> probe) {
        try {
            await().pollInSameThread()
                    .dontCatchUncaughtExceptions()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(10))
                    .atMost(START_TIMEOUT)
                    .ignoreExceptions()
                    .until(() -> !isAlive() || probe.call());
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException(this + " did not become ready:\n" + readLog(), e);
        }
        if (!isAlive()) {
            throw new IllegalStateException(this + " exited:\n" + readLog());
        }
    }

    public boolean isAlive() {
        Process current = process;
        return current != null && current.isAlive();
    }

    public long getPid() {
        return getRunningProcess().pid();
    }

    /** Processor time used since the last start. */
    public Duration getCpuTime() {
        return getRunningProcess().info().totalCpuDuration().orElseThrow();
    }

    /** Ends the process and its children with SIGKILL, and waits for it. Does nothing if it is not running. */
    public synchronized void kill() {
        if (isAlive()) {
            Process parent = getRunningProcess();
            List<ProcessHandle> children = parent.descendants().toList();
            parent.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
            parent.onExit().join();
        }
    }

    /** Stops the process with SIGSTOP. Its connections stay open and new ones are accepted, but nothing answers. */
    public void freeze() {
        sendSignal("STOP");
    }

    public void thaw() {
        sendSignal("CONT");
    }

    /** Everything that the processes have printed. */
    public String readLog() {
        try {
            return new String(Files.readAllBytes(getLogFile().toPath()), UTF_8);
        } catch (IOException e) {
            return "(no log: " + e + ")";
        }
    }

    @Override
    public synchronized void close() {
        if (!OPEN.contains(this)) {
            return;
        }
        kill();
        try (Stream<Path> files = Files.walk(directory)) {
            files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            port.close();
            OPEN.remove(this);
        }
    }

    @Override
    public String toString() {
        return name + " at " + getAddress();
    }

    private synchronized void sendSignal(String signal) {
        // The shell's built-in kill needs no package. A child may have ended meanwhile, so only the parent counts.
        List<String> command =
                new ArrayList<>(List.of("sh", "-c", "kill -$0 $1 && { kill -$0 \"$@\" || :; }", signal, "" + getPid()));
        getRunningProcess().descendants().forEach(child -> command.add("" + child.pid()));
        run(command);
    }

    private Process launch(List<String> command, Map<String, String> environment) {
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(getLogFile()));
        builder.environment().putAll(environment);
        try {
            return builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "Cannot run " + command.getFirst() + "; install it or put it on the PATH", e);
        }
    }

    private File getLogFile() {
        return directory.resolve("output.log").toFile();
    }

    private Process getRunningProcess() {
        Process current = process;
        if (current == null || !current.isAlive()) {
            throw new IllegalStateException(this + " is not running:\n" + readLog());
        }
        return current;
    }
}
