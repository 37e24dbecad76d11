/** The state of a locked invocation, its handlers per result type, and its binding to transactions. */
@NullMarked
package dev.redlock.spring.internal.invocation;

import org.jspecify.annotations.NullMarked;
