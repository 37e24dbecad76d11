/** Startup checks of proxies, self-invocation and lifecycle methods. */
@NullMarked
package dev.redlock.spring.internal.validation;

import org.jspecify.annotations.NullMarked;
