/** Locks in a SQL database. Start at {@link dev.redlock.store.jdbc.JdbcLocks#builder}. */
@NullMarked
package dev.redlock.store.jdbc;

import org.jspecify.annotations.NullMarked;
