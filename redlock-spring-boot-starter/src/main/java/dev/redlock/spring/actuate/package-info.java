/** The health contributor and the endpoint, when Actuator is present. */
@NullMarked
package dev.redlock.spring.actuate;

import org.jspecify.annotations.NullMarked;
