/** The database's side of fencing. */
@NullMarked
package dev.redlock.spring.jdbc;

import org.jspecify.annotations.NullMarked;
