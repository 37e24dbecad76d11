/** HTTP answers for lock exceptions. */
@NullMarked
package dev.redlock.spring.web;

import org.jspecify.annotations.NullMarked;
