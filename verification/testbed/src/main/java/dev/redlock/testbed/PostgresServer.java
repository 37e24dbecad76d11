package dev.redlock.testbed;

import com.sun.security.auth.module.UnixSystem;
import java.io.File;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL server that never waits for the disk. It is Debian's newest, or else the one on the PATH. */
public final class PostgresServer implements SqlServer {
    /** PostgreSQL refuses to run as root. */
    private static final boolean ROOT = new UnixSystem().getUid() == 0;

    private static final String NOBODY = "65534";

    private final ServerProcess process = new ServerProcess("postgres");
    private final @Nullable FakeClock clock;

    private PostgresServer(boolean fakeClock) {
        clock = fakeClock ? new FakeClock(process.getDirectory()) : null;
        if (ROOT) {
            process.run(List.of("chown", NOBODY, "."));
        }
        process.run(buildCommand("initdb", "-D data -U test -A trust -E UTF8 --no-locale --no-sync"));
        restart();
    }

    /** Starts a server and waits until it accepts connections. */
    public static PostgresServer start() {
        return new PostgresServer(false);
    }

    /** Like {@link #start}, under libfaketime, so that {@link #stepClock} works. */
    public static PostgresServer startWithFakeClock() {
        return new PostgresServer(true);
    }

    /** Stops the server without a checkpoint, as a crash does. Committed transactions survive. */
    public void crash() {
        if (process.isAlive()) {
            // Unlike SIGKILL, an immediate shutdown frees the System V shared memory and leaves no child process.
            process.thaw();
            process.run(buildCommand("pg_ctl", "-D data -m immediate stop"));
            process.kill();
        }
    }

    /** Crashes the server if it runs, starts it with its data, and waits until it accepts connections. */
    public void restart() {
        crash();
        int logOffset = process.readLog().length();
        process.start(buildCommand(
                clock == null ? Map.of() : clock.getEnvironment(),
                "postgres",
                "-D data -F -h " + ReservedPort.HOST + " -p " + process.getPort()
                        + " -c unix_socket_directories= -c dynamic_shared_memory_type=mmap -c max_connections=300"));
        process.awaitReady(() -> process.readLog().indexOf("ready to accept connections", logOffset) >= 0);
    }

    /** Moves the wall clock, backwards if the step is negative. Steps add up, and outlast restarts. */
    public void stepClock(Duration step) {
        Objects.requireNonNull(clock, "Use startWithFakeClock() to step the clock")
                .step(step);
    }

    @Override
    public String getJdbcUrl(String user) {
        return "jdbc:postgresql://" + process.getAddress() + "/postgres?user=" + user;
    }

    @Override
    public ServerProcess getProcess() {
        return process;
    }

    @Override
    public void close() {
        crash();
        process.close();
    }

    private static List<String> buildCommand(String program, String arguments) {
        return buildCommand(Map.of(), program, arguments);
    }

    private static List<String> buildCommand(Map<String, String> environment, String program, String arguments) {
        List<String> command = new ArrayList<>();
        if (ROOT) {
            command.addAll(List.of("setpriv", "--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"));
        }
        // Set after the change of user, because libfaketime's shared memory belongs to the first user that loads it.
        command.add("env");
        environment.forEach((name, value) -> command.add(name + "=" + value));
        command.add(Stream.ofNullable(new File("/usr/lib/postgresql").listFiles())
                .flatMap(Stream::of)
                .map(version -> new File(version, "bin/" + program))
                .filter(File::canExecute)
                .map(File::getPath)
                .max(Comparator.naturalOrder())
                .orElse(program));
        command.addAll(List.of(arguments.split(" ")));
        return command;
    }
}
