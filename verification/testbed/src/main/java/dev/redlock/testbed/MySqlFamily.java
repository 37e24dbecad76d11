package dev.redlock.testbed;

import java.util.ArrayList;
import java.util.List;

/** The start-up steps that MySQL and MariaDB share. */
final class MySqlFamily {
    private MySqlFamily() {}

    /** Returns a command that uses the process's data directory and never waits for the disk. */
    static List<String> buildCommand(String program, ServerProcess process, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--no-defaults",
                "--user=" + System.getProperty("user.name"),
                "--datadir=" + process.getDirectory().resolve("data"),
                "--skip-name-resolve",
                "--innodb-flush-log-at-trx-commit=0",
                "--innodb-flush-method=nosync",
                "--innodb-use-native-aio=0"));
        command.addAll(arguments);
        return command;
    }

    /** Starts the server on an initialized data directory, and creates the database and the user {@code test}. */
    static void launch(String program, ServerProcess process, List<String> arguments) {
        List<String> command = buildCommand(program, process, arguments);
        command.addAll(List.of(
                "--socket=server.sock",
                "--bind-address=" + ReservedPort.HOST,
                "--port=" + process.getPort(),
                "--character-set-server=utf8mb4",
                "--max-connections=500",
                "--init-file=" + process.writeFile("init.sql", """
                        CREATE DATABASE test;
                        CREATE USER test;
                        GRANT ALL ON *.* TO test WITH GRANT OPTION;
                        """)));
        process.start(command);
        process.awaitReady(() -> process.readLog().contains("ready for connections"));
    }
}
