/** The advice behind the annotation. Applications need nothing from this package. */
@NullMarked
package dev.redlock.spring.aop;

import org.jspecify.annotations.NullMarked;
