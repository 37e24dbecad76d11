package dev.redlock.spring.internal.invocation;

import java.time.Duration;

/** The values for attributes that an annotation leaves empty. */
public record LockDefaults(Duration waitTime) {}
