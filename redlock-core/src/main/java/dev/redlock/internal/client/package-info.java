/**
 * The client of any store: leases, renewal timing, local wait queues and reentrancy.
 *
 * <p>An acquire goes from {@code DefaultNamedLock} through {@code LockAcquirer} into the event loop, where {@code
 * LocalLockTable} puts its {@code Waiter} in a {@code LocalWaitQueue}. A {@code ClaimDriver} claims the keys in the store
 * for the head of that queue. The resulting {@code Grant} issues a {@code GrantedLease} to each waiter that it can serve,
 * and the {@code Watchdog} renews it.
 *
 * <p>Any call on an application thread can be aborted by a {@link StackOverflowError}. Four rules keep that from
 * affecting other threads or leaking a lease:
 *
 * <ol>
 *   <li>Application threads enter the loop only through {@code EventLoop.submit}, and never use a thread pool.
 *   <li>An acquire calls {@code StackHeadroom} before it changes any state.
 *   <li>A close first sets a flag, without a call. All later steps are idempotent, and the watchdog repeats them.
 *   <li>Code on an application thread has no lambda, pattern switch or static initializer. The JVM links these on first
 *       use, and if that overflows, it fails every later use on any thread. Hence the anonymous classes.
 * </ol>
 */
@NullMarked
package dev.redlock.internal.client;

import org.jspecify.annotations.NullMarked;
