package dev.redlock.store.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Predicate;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** A data source that can fail the statements of one client. */
final class FaultyDataSource extends DelegatingDataSource implements AutoCloseable {
    private volatile Predicate<String> failureCondition = _ -> false;

    FaultyDataSource(String url) {
        HikariDataSource pool = TestSchema.createPool(url);
        pool.setMinimumIdle(0);
        setTargetDataSource(pool);
    }

    /** Fails every later statement. To the database, the client has crashed. */
    void disconnect() {
        failIf(_ -> true);
    }

    void reconnect() {
        failIf(_ -> false);
    }

    /** The condition receives the SQL of each statement, before it is sent. */
    void failIf(Predicate<String> condition) {
        failureCondition = condition;
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection target = super.getConnection();
        return (Connection) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Connection.class}, (_, method, arguments) -> {
                    if (method.getName().equals("prepareStatement") && failureCondition.test((String) arguments[0])) {
                        throw new SQLException("Injected connection failure", "08006");
                    }
                    try {
                        return method.invoke(target, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    @Override
    public void close() {
        ((HikariDataSource) getTargetDataSource()).close();
    }
}
