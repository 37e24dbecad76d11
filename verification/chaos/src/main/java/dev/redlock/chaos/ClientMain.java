package dev.redlock.chaos;

import dev.redlock.LockClient;
import dev.redlock.chaos.history.LockVariant;
import dev.redlock.chaos.systems.SystemUnderTest;
import dev.redlock.testbed.JvmCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * A client JVM. Any exception that a worker does not expect ends it, and the run reports that. It and the runner signal
 * each other through files in its working directory.
 */
final class ClientMain {
    /** The client creates it once its JVM has started. */
    static final String LAUNCHED_FILE = "launched";

    /** The runner creates it to let the client connect. */
    static final String CONNECT_FILE = "connect";

    /** The runner creates it to request a graceful shutdown. */
    static final String STOP_FILE = "stop";

    /** It exists while the client is connected and its store reports no warning. */
    static final String NO_WARNINGS_FILE = "no-warnings";

    private static final List<String> JVM_OPTIONS = List.of(
            "-Xmx128m",
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-Dorg.slf4j.simpleLogger.showDateTime=true",
            "-Dorg.slf4j.simpleLogger.dateTimeFormat=HH:mm:ss.SSS");

    private static volatile boolean stopRequested;

    private ClientMain() {}

    /** Builds the command for a process, whose name distinguishes it from earlier processes of the same client. */
    static List<String> buildCommand(
            RunConfig config, String processName, int recorderPort, List<String> jvmOptions, List<String> addresses) {
        List<String> arguments = new ArrayList<>(List.of(
                config.system(),
                processName,
                "" + config.seed(),
                config.lease().toString(),
                config.pause().toString(),
                "" + recorderPort));
        arguments.addAll(addresses);
        return JvmCommand.build(
                Stream.concat(JVM_OPTIONS.stream(), jvmOptions.stream()).toList(), ClientMain.class, arguments);
    }

    static void main(String[] args) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((_, e) -> crash(e));
        SystemUnderTest system = SystemUnderTest.get(args[0]);
        Random seeds = new Random(Long.parseLong(args[2]) * 31 + args[1].hashCode());
        Duration lease = Duration.parse(args[3]);
        Duration pause = Duration.parse(args[4]);
        Files.createFile(Path.of(LAUNCHED_FILE));
        while (!Files.exists(Path.of(CONNECT_FILE))) {
            Thread.sleep(2);
        }
        try (LockClient locks = system.connect(List.of(args).subList(6, args.length), lease)) {
            List<Thread> threads = new ArrayList<>();
            for (LockVariant variant : system.getVariants()) {
                for (int i = 1; i <= Worker.getThreadCount(variant); i++) {
                    String name = args[1] + "/" + variant.name().toLowerCase(Locale.ROOT) + i;
                    RecorderClient recorder = new RecorderClient(Integer.parseInt(args[5]));
                    Worker worker = new Worker(locks, variant, recorder, new Random(seeds.nextLong()), lease, pause);
                    threads.add(Thread.ofPlatform().name(name).start(() -> runWorker(worker, name)));
                }
            }
            publishWarningsUntilStopped(locks);
            stopRequested = true;
            for (Thread thread : threads) {
                thread.join();
            }
        }
    }

    private static void publishWarningsUntilStopped(LockClient locks) throws IOException, InterruptedException {
        while (!Files.exists(Path.of(STOP_FILE))) {
            if (locks.inspector().store().warnings().isEmpty()) {
                Files.writeString(Path.of(NO_WARNINGS_FILE), "");
            } else {
                Files.deleteIfExists(Path.of(NO_WARNINGS_FILE));
            }
            Thread.sleep(100);
        }
    }

    private static void runWorker(Worker worker, String name) {
        try {
            worker.runUntil(() -> stopRequested, name);
        } catch (IOException | InterruptedException e) {
            crash(e);
        }
    }

    private static void crash(Throwable e) {
        LoggerFactory.getLogger(ClientMain.class).error("Crashed", e);
        Runtime.getRuntime().halt(1);
    }
}
