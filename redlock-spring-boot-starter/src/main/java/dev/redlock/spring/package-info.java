/** The annotation. Start at {@link dev.redlock.spring.DistributedLock}. */
@NullMarked
package dev.redlock.spring;

import org.jspecify.annotations.NullMarked;
