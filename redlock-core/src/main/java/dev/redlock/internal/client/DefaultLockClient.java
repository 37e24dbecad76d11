package dev.redlock.internal.client;

import dev.redlock.LockClient;
import dev.redlock.LockException;
import dev.redlock.LockInspector;
import dev.redlock.LockUnavailableException;
import dev.redlock.NamedLock;
import dev.redlock.internal.client.AcquireResult.Failure;
import dev.redlock.spi.Capability;
import dev.redlock.spi.EventLoop;
import dev.redlock.spi.LockMode;
import dev.redlock.spi.LockStore;
import dev.redlock.spi.StoreContext;
import dev.redlock.spi.support.DaemonThreadFactory;
import java.lang.invoke.MethodHandles;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Wires up the client of a store, and controls its start and its shutdown. */
public final class DefaultLockClient implements LockClient {
    static {
        // A class whose initializer overflows the stack stays unusable for all threads, so no lock call may run one.
        for (Class<?> type : List.of(Capability.class, LockMode.class, RefCountedLease.class, JavaLock.class)) {
            try {
                MethodHandles.lookup().ensureInitialized(type);
            } catch (IllegalAccessException e) {
                throw new LinkageError("Cannot initialize " + type, e);
            }
        }
    }

    private final EventLoop loop;
    private final ClientServices services;
    private final LocalLockTable lockTable;
    private final DefaultNamedLock.Binding binding;
    private final LockInspector inspector;
    private final CompletableFuture<Void> ready = new CompletableFuture<>();
    private final AtomicBoolean closed = new AtomicBoolean();
    private final Runnable shutdownTask;
    private final Executor shutdownExecutor;

    public DefaultLockClient(LockStore store, StoreContext context) {
        loop = context.loop();
        services = new ClientServices(store, context);
        lockTable = new LocalLockTable(services);
        inspector = new DefaultLockInspector(services, lockTable);
        shutdownTask = this::shutDown;
        shutdownExecutor =
                task -> new DaemonThreadFactory("close").newThread(task).start();
        LockAcquirer acquirer = new LockAcquirer(loop, lockTable);
        binding = new DefaultNamedLock.Binding(acquirer, new ReentrancyRegistry(loop, acquirer), this::checkCapability);
        var _ = CompletableFuture.completedFuture(store)
                .thenComposeAsync(LockStore::start, loop::submit)
                .whenComplete((_, failure) -> loop.execute(() -> onStartCompleted(failure)));
    }

    private void onStartCompleted(@Nullable Throwable failure) {
        if (failure == null) {
            lockTable.onStoreReady();
            loop.runAfterDrain(() -> ready.complete(null));
        } else {
            lockTable.onStoreFailed(Failure.ofException(failure));
            loop.runAfterDrain(() -> ready.completeExceptionally(failure));
        }
    }

    /** Returns the future that {@link #awaitReady} waits for, for a simulation, which cannot block. */
    public CompletableFuture<Void> getReadiness() {
        return ready.copy();
    }

    @Override
    public void awaitReady() {
        try {
            ready.get();
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNull(e.getCause());
            throw cause instanceof IllegalArgumentException
                    ? new IllegalArgumentException(cause.getMessage(), cause)
                    : new LockUnavailableException("The lock store did not start: " + cause.getMessage(), cause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LockException("Interrupted while waiting for the lock store to be ready", e);
        }
    }

    @Override
    public NamedLock lock(String key) {
        return new DefaultNamedLock(binding, LockSpec.createExclusive(List.of(LockKeys.checkKey(key))), false);
    }

    @Override
    public NamedLock lock(Collection<String> keys) {
        List<String> sortedKeys = LockKeys.normalizeKeys(keys);
        if (sortedKeys.size() > 1) {
            checkCapability(Capability.SEVERAL_KEYS);
        }
        return new DefaultNamedLock(binding, LockSpec.createExclusive(sortedKeys), false);
    }

    private void checkCapability(Capability capability) {
        if (!services.store().getCapabilities().contains(capability)) {
            throw new UnsupportedOperationException("The " + inspector.store().name() + " store cannot honour '"
                    + capability.name().toLowerCase(Locale.ROOT).replace('_', ' ')
                    + "' locks. Use another kind of lock, or another store.");
        }
    }

    @Override
    public LockInspector inspector() {
        return inspector;
    }

    /** The shutdown has a thread of its own, so that neither an interrupt nor a full stack can abort the store's close. */
    @Override
    public void close() {
        StackHeadroom.checkForAcquire();
        if (closed.compareAndSet(false, true)) {
            try {
                CompletableFuture.runAsync(shutdownTask, shutdownExecutor).join();
            } catch (CompletionException e) {
                throw new LockException("Closing the lock store failed", e.getCause());
            }
        }
    }

    /** Runs the first half of {@link #close}, which ends all waits and leases. A simulation calls it without blocking. */
    public CompletableFuture<Void> releaseAll() {
        CompletableFuture<Void> released = new CompletableFuture<>();
        loop.execute(() -> {
            lockTable.close();
            loop.runAfterDrain(
                    () -> ready.completeExceptionally(new LockUnavailableException("the lock client is closed")));
            services.releases().runWhenIdle(() -> released.complete(null));
        });
        loop.completeAfter(2 * ReleaseTracker.RELEASE_TIMEOUT_NANOS, released);
        return released;
    }

    private void shutDown() {
        releaseAll().join();
        try {
            services.store().close();
        } finally {
            loop.close();
        }
    }
}
