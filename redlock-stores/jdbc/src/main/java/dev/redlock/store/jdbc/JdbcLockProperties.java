package dev.redlock.store.jdbc;

import org.springframework.boot.context.properties.ConfigurationProperties;

/**
 * The {@code redlock.jdbc.*} settings.
 *
 * @param createTable Whether to create the table of locks if it is missing.
 */
@ConfigurationProperties("redlock.jdbc")
record JdbcLockProperties(boolean createTable) {}
