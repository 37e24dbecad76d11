package dev.redlock.testbed;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A member of a ZooKeeper ensemble in a JVM of its own, which never waits for the disk. The caller brings ZooKeeper's
 * jars. Sessions may last from 0.4 to 60 seconds.
 */
public final class ZooKeeperServer implements ClusterMember {
    private static final String MAIN = "org.apache.zookeeper.server.quorum.QuorumPeerMain";

    private final ServerProcess process = new ServerProcess("zookeeper");
    private final ReservedPort quorumPort = ReservedPort.reserve();
    private final ReservedPort electionPort = ReservedPort.reserve();
    private final int id;
    private final List<String> command;

    private ZooKeeperServer(int id, List<String> jvmOptions) {
        this.id = id;
        try {
            command = JvmCommand.build(
                    jvmOptions, Class.forName(MAIN, false, getClass().getClassLoader()), List.of("zoo.cfg"));
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("Put ZooKeeper on the class path", e);
        }
    }

    /** Starts the members, and waits until all serve clients. */
    public static List<ZooKeeperServer> startCluster(int size, String... jvmOptions) {
        List<ZooKeeperServer> members = IntStream.rangeClosed(1, size)
                .mapToObj(id -> new ZooKeeperServer(id, List.of(jvmOptions)))
                .toList();
        String ensemble = size == 1
                ? ""
                : members.stream().map(ZooKeeperServer::formatEnsembleEntry).collect(Collectors.joining());
        members.forEach(member -> member.launch(ensemble));
        members.forEach(ZooKeeperServer::awaitReady);
        return members;
    }

    @Override
    public ServerProcess getProcess() {
        return process;
    }

    @Override
    public boolean isLeader() {
        return readStatus().contains("Mode: leader");
    }

    @Override
    public void restart() {
        process.kill();
        process.start(command);
    }

    @Override
    public void awaitReady() {
        process.awaitReady(() -> readStatus().contains("Mode: "));
    }

    @Override
    public void close() {
        process.close();
        quorumPort.close();
        electionPort.close();
    }

    private String formatEnsembleEntry() {
        return "server." + id + "=" + quorumPort.getAddress() + ":" + electionPort.getNumber() + "\n";
    }

    private void launch(String ensemble) {
        try {
            Files.writeString(process.getDirectory().resolve("myid"), "" + id);
            Files.writeString(process.getDirectory().resolve("zoo.cfg"), """
                    dataDir=%s
                    clientPortAddress=%s
                    clientPort=%d
                    tickTime=200
                    initLimit=25
                    syncLimit=5
                    maxSessionTimeout=60000
                    maxClientCnxns=0
                    forceSync=no
                    admin.enableServer=false
                    %s""".formatted(
                            process.getDirectory(), ReservedPort.HOST, process.getPort(), ensemble));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        process.start(command);
    }

    private String readStatus() {
        try (Socket socket = new Socket()) {
            socket.connect(ReservedPort.toLoopbackAddress(process.getPort()), 1000);
            socket.setSoTimeout(1000);
            socket.getOutputStream().write("srvr".getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException down) {
            return "";
        }
    }
}
