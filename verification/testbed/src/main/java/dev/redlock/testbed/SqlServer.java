package dev.redlock.testbed;

/** A database server with one empty database. The test supplies the JDBC driver. */
public interface SqlServer extends AutoCloseable {

    /** Returns the URL for the user {@code test}, which has every privilege and no password. */
    default String getJdbcUrl() {
        return getJdbcUrl("test");
    }

    /** Returns the URL for a user that the test has created. */
    String getJdbcUrl(String user);

    ServerProcess getProcess();

    @Override
    void close();
}
