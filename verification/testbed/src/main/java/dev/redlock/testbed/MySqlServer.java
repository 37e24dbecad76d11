package dev.redlock.testbed;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A MySQL server that never waits for the disk. The system property {@code mysql.server} names the program; the default
 * is the one that {@code scripts/test} installs under {@code .tools/}. The PATH is not searched, because Debian's
 * {@code mysqld} is MariaDB.
 */
public final class MySqlServer implements SqlServer {
    private static final String INSTALLED_PROGRAM = ".tools/mysql-server/bin/mysqld";
    private static final List<String> ARGUMENTS = List.of(
            "--innodb-doublewrite=OFF",
            "--innodb-redo-log-capacity=64M",
            "--performance-schema=OFF",
            "--skip-log-bin",
            "--mysqlx=OFF");

    private final ServerProcess process = new ServerProcess("mysql");

    private MySqlServer() {}

    /** Starts a server and waits until it accepts connections. */
    public static MySqlServer start() {
        String program = Objects.requireNonNullElseGet(System.getProperty("mysql.server"), MySqlServer::findProgram);
        MySqlServer server = new MySqlServer();
        List<String> initialize = MySqlFamily.buildCommand(program, server.process, ARGUMENTS);
        initialize.remove("--mysqlx=OFF"); // Plugins and their options are not loaded during initialization.
        initialize.add("--initialize-insecure");
        server.process.run(initialize);
        MySqlFamily.launch(program, server.process, ARGUMENTS);
        return server;
    }

    /** The URL is for Connector/J. */
    @Override
    public String getJdbcUrl(String user) {
        return "jdbc:mysql://" + process.getAddress() + "/test?sslMode=DISABLED&allowPublicKeyRetrieval=true&user="
                + user;
    }

    @Override
    public ServerProcess getProcess() {
        return process;
    }

    @Override
    public void close() {
        process.close();
    }

    private static String findProgram() {
        return Stream.iterate(Path.of("").toAbsolutePath(), Objects::nonNull, Path::getParent)
                .map(directory -> directory.resolve(INSTALLED_PROGRAM))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("No parent of the working directory contains "
                        + INSTALLED_PROGRAM + ". Run scripts/test, or set the system property mysql.server."))
                .toString();
    }
}
