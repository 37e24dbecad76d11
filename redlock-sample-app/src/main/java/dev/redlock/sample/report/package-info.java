/** A scheduled job that runs on one instance. */
@NullMarked
package dev.redlock.sample.report;

import org.jspecify.annotations.NullMarked;
