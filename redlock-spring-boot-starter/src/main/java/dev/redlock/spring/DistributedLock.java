package dev.redlock.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a distributed lock. It also works on an interface's method and as a meta-annotation. On a
 * class it applies to each public instance method, and on an interface to each of its methods.
 *
 * <p>The lock is taken before the method's transaction begins and released after it ends; if the caller opened the
 * transaction, after that one ends. It is reentrant per thread. A method that returns {@code CompletionStage}, {@code
 * Mono} or {@code Flux} holds it until that result ends, and is never reentrant.
 *
 * <p>The lock's key is {@code name:key}, or whichever of the two is set. Only with neither is it named after the class
 * and method. Durations are written as in Boot's properties ({@code 500ms}, {@code 2s}, {@code PT1M}). Every text
 * attribute may contain {@code ${placeholders}}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface DistributedLock {

    /** The fixed first part of the key, and the {@code name} tag of meters. */
    String name() default "";

    /**
     * A SpEL expression over the parameters ({@code #id}, {@code #p0}) and beans ({@code @tenant.id()}). A collection
     * or array locks all of its elements or none.
     */
    String key() default "";

    /** How long to wait for the lock; {@code 0s} tries once. The default is {@code redlock.wait-time}. */
    String waitTime() default "";

    /** What happens if someone else still holds the lock when the wait ends. */
    OnBusy onBusy() default OnBusy.THROW;

    /** Whether waiters are served strictly first come, first served. */
    boolean fair() default false;

    /** Whether this is the read side, which conflicts only with exclusive holders. */
    boolean shared() default false;

    /** Keeps others out for this long after the acquire, even if the method returns sooner. */
    String holdAtLeast() default "";

    /** Loses the lease this long after the acquire, even if the method is still running. */
    String holdAtMost() default "";

    /** Whether the method's thread is interrupted, and its asynchronous result fails at once, when the lease is lost. */
    boolean interruptOnLoss() default true;

    /**
     * Whether the database refuses the method's transaction once a later holder has written. It needs a JDBC or JPA
     * transaction and the {@code redlock_fence} table.
     */
    boolean fenced() default false;

    /**
     * Whether the method may see data that was read before the lock was acquired. Set it only if the method does not
     * depend on such data: entities are then not refreshed, and an older transaction snapshot is accepted.
     */
    boolean allowStaleReads() default false;

    /**
     * Whether transactions that the method's body begins are rolled back once the lease is lost. With {@code false}
     * they commit, so that a batch job or an audit log can record the failure. A transaction around the method is
     * always guarded.
     */
    boolean guardTransactions() default true;

    /** The name of the {@code LockClient} bean. The default is the only one, or the primary one. */
    String client() default "";
}
