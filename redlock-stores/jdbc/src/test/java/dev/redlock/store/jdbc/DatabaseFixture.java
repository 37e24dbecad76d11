package dev.redlock.store.jdbc;

import dev.redlock.testbed.MariaDbServer;
import dev.redlock.testbed.MySqlServer;
import dev.redlock.testbed.PostgresServer;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.SqlServer;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.h2.tools.Server;

/** A running database server, on which each test can have its own schema and user. */
record DatabaseFixture(int port, Function<String, TestSchema> schemaFactory, Runnable stopAction)
        implements AutoCloseable {
    /** The least {@code max_allowed_packet} that the manual requires. */
    static final int PACKET_LIMIT_BYTES = 1024 * 1024;

    private static final AtomicInteger SCHEMA_COUNT = new AtomicInteger();

    static DatabaseFixture startPostgres() {
        SqlServer server = PostgresServer.start();
        return create(server, name -> {
            TestSchema.execute(
                    server.getJdbcUrl(),
                    "CREATE USER " + name,
                    "CREATE SCHEMA " + name,
                    "GRANT USAGE ON SCHEMA " + name + " TO " + name);
            String suffix = "&currentSchema=" + name;
            return new TestSchema(name, server.getJdbcUrl() + suffix, server.getJdbcUrl(name) + suffix);
        });
    }

    static DatabaseFixture startMySql() {
        return createForMySqlFamily(MySqlServer.start());
    }

    static DatabaseFixture startMariaDb() {
        return createForMySqlFamily(MariaDbServer.start());
    }

    /** Over TCP, so that a client can be partitioned from it. */
    static DatabaseFixture startH2() {
        ReservedPort port = ReservedPort.reserve();
        try {
            Server server = Server.createTcpServer("-tcpPort", "" + port.getNumber(), "-ifNotExists", "-tcpDaemon")
                    .start();
            Function<String, TestSchema> schemaFactory = name -> {
                String url = "jdbc:h2:tcp://" + port.getAddress() + "/mem:" + name;
                TestSchema.execute(url + ";DB_CLOSE_DELAY=-1", "CREATE USER " + name + " PASSWORD ''");
                return new TestSchema(name, url, url + ";USER=" + name);
            };
            return new DatabaseFixture(port.getNumber(), schemaFactory, () -> {
                server.stop();
                port.close();
            });
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns an empty schema whose user has no privileges on tables. */
    TestSchema createSchema() {
        return schemaFactory.apply("app" + SCHEMA_COUNT.incrementAndGet());
    }

    @Override
    public void close() {
        stopAction.run();
    }

    private static DatabaseFixture createForMySqlFamily(SqlServer server) {
        TestSchema.execute(server.getJdbcUrl(), "SET GLOBAL max_allowed_packet = " + PACKET_LIMIT_BYTES);
        return create(server, name -> {
            // Without any privilege in a database, a user cannot even connect to it.
            TestSchema.execute(
                    server.getJdbcUrl(),
                    "CREATE USER " + name,
                    "CREATE DATABASE " + name,
                    "GRANT SHOW VIEW ON " + name + ".* TO " + name);
            String path = "/" + name + "?";
            return new TestSchema(
                    name,
                    server.getJdbcUrl().replace("/test?", path),
                    server.getJdbcUrl(name).replace("/test?", path));
        });
    }

    private static DatabaseFixture create(SqlServer server, Function<String, TestSchema> schemaFactory) {
        return new DatabaseFixture(server.getProcess().getPort(), schemaFactory, server::close);
    }
}
