package dev.redlock.chaos;

import dev.redlock.chaos.history.Event;
import dev.redlock.chaos.history.Event.Tag;
import dev.redlock.chaos.systems.Deployment;
import dev.redlock.chaos.systems.Fault;
import dev.redlock.testbed.ServerProcess;
import dev.redlock.testbed.TestConcurrency;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;

/** The client JVMs of a run, and their faults. */
final class ClientProcesses implements AutoCloseable {
    private final RunConfig config;
    private final Deployment deployment;
    private final Recorder recorder;
    private final List<ServerProcess> processes;
    private final int[] launchCounts;

    ClientProcesses(RunConfig config, Deployment deployment, Recorder recorder) {
        this.config = config;
        this.deployment = deployment;
        this.recorder = recorder;
        processes = Stream.generate(() -> new ServerProcess("client"))
                .limit(config.clientCount())
                .toList();
        launchCounts = new int[config.clientCount()];
    }

    static String getName(int clientIndex) {
        return "client-" + (clientIndex + 1);
    }

    /** Starts those that do not run. One that has exited by itself is an error. */
    void ensureRunning() {
        for (int index = 0; index < launchCounts.length; index++) {
            if (!processes.get(index).isAlive()) {
                if (launchCounts[index] > 0) {
                    recorder.record(Event.now(Tag.ERROR, getName(index), "crashed; see " + getName(index) + ".log"));
                }
                start(index);
            }
        }
    }

    List<Fault> getFaults() {
        Fault freeze = Fault.onClient("client frozen", context -> {
            ServerProcess process = processes.get(context.getClientIndex());
            process.freeze();
            return process::thaw;
        });
        Fault kill = Fault.onClient("client killed", context -> {
            processes.get(context.getClientIndex()).kill();
            return () -> start(context.getClientIndex());
        });
        return deployment.allowsRestartsDuringFaults() ? List.of(freeze, kill) : List.of(freeze);
    }

    /** Ends the client's process, and starts one with the deployment's current addresses. */
    void restart(int clientIndex, boolean graceful) {
        ServerProcess process = processes.get(clientIndex);
        if (graceful) {
            process.writeFile(ClientMain.STOP_FILE, "");
            TestConcurrency.awaitCondition().until(() -> !process.isAlive());
        }
        process.kill();
        start(clientIndex);
    }

    /** See {@link dev.redlock.chaos.systems.FaultContext#prepareReplacementClient}. */
    Runnable prepareReplacement(int clientIndex) {
        ServerProcess process = processes.get(clientIndex);
        process.kill();
        launch(clientIndex);
        process.awaitReady(() -> Files.exists(process.getDirectory().resolve(ClientMain.LAUNCHED_FILE)));
        return () -> process.writeFile(ClientMain.CONNECT_FILE, "");
    }

    boolean reportsWarnings(int clientIndex) {
        return !Files.exists(processes.get(clientIndex).getDirectory().resolve(ClientMain.NO_WARNINGS_FILE));
    }

    @Override
    public void close() throws IOException {
        processes.forEach(ServerProcess::kill);
        try {
            for (int index = 0; index < launchCounts.length; index++) {
                Files.writeString(
                        config.outputDirectory().resolve(getName(index) + ".log"),
                        processes.get(index).readLog());
            }
        } finally {
            processes.forEach(ServerProcess::close);
        }
    }

    private void start(int clientIndex) {
        launch(clientIndex);
        processes.get(clientIndex).writeFile(ClientMain.CONNECT_FILE, "");
    }

    private void launch(int clientIndex) {
        ServerProcess process = processes.get(clientIndex);
        try {
            for (String file : List.of(
                    ClientMain.LAUNCHED_FILE,
                    ClientMain.CONNECT_FILE,
                    ClientMain.STOP_FILE,
                    ClientMain.NO_WARNINGS_FILE)) {
                Files.deleteIfExists(process.getDirectory().resolve(file));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Deployment.ClientSettings settings = deployment.getClientSettings(clientIndex);
        String processName = getName(clientIndex) + "/" + ++launchCounts[clientIndex];
        process.start(
                ClientMain.buildCommand(
                        config, processName, recorder.getPort(), settings.jvmOptions(), settings.addresses()),
                settings.environment());
    }
}
