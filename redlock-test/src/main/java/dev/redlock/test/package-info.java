/** Locks for an application's own tests. Start at {@link dev.redlock.test.AutoConfigureTestLocks}. */
@NullMarked
package dev.redlock.test;

import org.jspecify.annotations.NullMarked;
