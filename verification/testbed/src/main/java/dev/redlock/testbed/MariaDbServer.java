package dev.redlock.testbed;

import java.io.File;
import java.util.List;

/** A MariaDB server that never waits for the disk. */
public final class MariaDbServer implements SqlServer {
    /** Debian installs it outside an ordinary user's PATH. */
    private static final File DEBIAN_PROGRAM = new File("/usr/sbin/mariadbd");

    private static final List<String> ARGUMENTS = List.of("--innodb-log-file-size=16M");

    private final ServerProcess process = new ServerProcess("mariadb");

    private MariaDbServer() {}

    /** Starts a server and waits until it accepts connections. */
    public static MariaDbServer start() {
        MariaDbServer server = new MariaDbServer();
        List<String> initialize = MySqlFamily.buildCommand("mariadb-install-db", server.process, ARGUMENTS);
        initialize.add("--skip-test-db");
        server.process.run(initialize);
        MySqlFamily.launch(
                DEBIAN_PROGRAM.canExecute() ? DEBIAN_PROGRAM.getPath() : "mariadbd", server.process, ARGUMENTS);
        return server;
    }

    @Override
    public String getJdbcUrl(String user) {
        return "jdbc:mariadb://" + process.getAddress() + "/test?user=" + user;
    }

    @Override
    public ServerProcess getProcess() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }
}
