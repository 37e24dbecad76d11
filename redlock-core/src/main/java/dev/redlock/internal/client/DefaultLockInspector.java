package dev.redlock.internal.client;

import dev.redlock.LockException;
import dev.redlock.LockInspector;
import dev.redlock.LockUnavailableException;
import dev.redlock.spi.StoreStatus;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Takes snapshots in loop tasks, which never wait for the store. */
final class DefaultLockInspector implements LockInspector {
    private static final int HOLDERS_TIMEOUT_SECONDS = 5;

    private final ClientServices services;
    private final LocalLockTable lockTable;
    private final Executor loopExecutor;
    private final Supplier<StoreStatus> statusQuery;

    DefaultLockInspector(ClientServices services, LocalLockTable lockTable) {
        this.services = services;
        this.lockTable = lockTable;
        this.loopExecutor = services.loop()::submit;
        this.statusQuery = services.store()::getStatus;
    }

    @Override
    public Store store() {
        StoreStatus status = callInLoop(statusQuery).join();
        StoreStatus.Quorum quorum =
                Objects.requireNonNullElse(status.quorum(), new StoreStatus.Quorum(List.of(), 0, 0, 0));
        return new Store(
                status.name(),
                status.available(),
                quorum.spareNodeCount(),
                quorum.nodes(),
                quorum.tokenRetryCount(),
                quorum.degradedAdmissionCount(),
                status.warnings());
    }

    @Override
    public Counts counts() {
        return services.counters().createSnapshot();
    }

    @Override
    public List<LocalLock> localLocks(int limit) {
        Supplier<List<LocalLock>> query = new Supplier<>() {
            @Override
            public List<LocalLock> get() {
                return lockTable.listLocks(Math.max(0, limit));
            }
        };
        return callInLoop(query).join();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // Both the outer and the inner future are awaited.
    public List<Holder> holders(String key) {
        LockKeys.checkKey(key);
        Supplier<CompletableFuture<List<Holder>>> query = new Supplier<>() {
            @Override
            public CompletableFuture<List<Holder>> get() {
                return services.store().findHolders(key);
            }
        };
        try {
            return callInLoop(query).get().get(HOLDERS_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw new LockUnavailableException(describeQuery(key) + " failed: " + e.getCause(), e.getCause());
        } catch (TimeoutException e) {
            throw new LockUnavailableException(
                    describeQuery(key) + " timed out after " + HOLDERS_TIMEOUT_SECONDS + " s", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LockException(describeQuery(key) + " was interrupted", e);
        }
    }

    private static String describeQuery(String key) {
        return "The query for the holders of " + LockKeys.formatKeys(List.of(key));
    }

    private <T> CompletableFuture<T> callInLoop(Supplier<T> call) {
        return CompletableFuture.supplyAsync(call, loopExecutor);
    }
}
