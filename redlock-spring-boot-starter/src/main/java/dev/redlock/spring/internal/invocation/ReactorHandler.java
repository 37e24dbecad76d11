package dev.redlock.spring.internal.invocation;

import dev.redlock.Lease;
import dev.redlock.spring.internal.metadata.ResultKind;
import dev.redlock.spring.internal.metadata.TransactionMetadata;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/** Handles a method that returns {@code Mono} or {@code Flux}. Each subscription acquires the lock and runs the method. */
@SuppressWarnings("FutureReturnValueIgnored")
final class ReactorHandler extends ResultHandler {
    private final LockedMethodExecutor executor;

    ReactorHandler(LockedMethodExecutor executor) {
        this.executor = executor;
        Schedulers.onScheduleHook(StageOwners.class.getName(), StageOwners::propagate);
    }

    @Override
    Object invokeOuter(LockOperation operation, @Nullable Object[] arguments, InvocationCallback callback) {
        Flux<Object> locked;
        try {
            LockRequest request = operation.createRequest(arguments);
            locked = Flux.deferContextual(context -> acquireAndRun(request, callback, context));
        } catch (RuntimeException e) {
            locked = Flux.error(e);
        }
        return toDeclaredType(operation, locked);
    }

    /** Reactive transaction advice only proceeds on subscription, and on any thread. */
    @Override
    Object invokeInner(
            LockOperation operation,
            @Nullable LockedInvocation current,
            @Nullable Object[] arguments,
            InvocationCallback body)
            throws Throwable {
        if (current != null) {
            return toDeclaredType(operation, toFlux(runBody(current, arguments, body)));
        }
        return toDeclaredType(operation, Flux.deferContextual(context -> {
            LockedInvocation invocation = context.getOrDefault(LockedInvocation.class, null);
            if (invocation == null || !invocation.operation.hasSameMethod(operation)) {
                // Other advice subscribed without passing the context on. The outer part still holds the lock.
                return assemble(body);
            }
            return assemble(() -> {
                joinReactiveTransaction(invocation, context);
                return invocation.runAdvice(() -> runBody(invocation, arguments, body));
            });
        }));
    }

    private Flux<Object> acquireAndRun(LockRequest request, InvocationCallback callback, ContextView context) {
        StageOwners callerOwners =
                context.<StageOwners>getOrEmpty(StageOwners.class).orElseGet(StageOwners::getCurrent);
        Optional<TransactionBinding> callerTransaction = TransactionMetadata.SPRING_TX_PRESENT
                ? ReactiveLeaseSynchronization.findOrCreateBinding(context)
                : Optional.empty();
        Function<Optional<LockedInvocation>, Flux<Object>> runOrSkip = acquired -> acquired.map(
                        invocation -> run(invocation, callback, callerOwners, callerTransaction.orElse(null)))
                .orElseGet(Flux::empty);
        if (TransactionSupport.isActive()) {
            // The subscriber's thread waits, because on another thread the body would run outside its transaction.
            return runOrSkip.apply(request.borrowOrAcquire());
        }
        Optional<LockedInvocation> borrowed = callerTransaction.flatMap(request::tryBorrow);
        CompletableFuture<Optional<LockedInvocation>> acquisition =
                borrowed.isPresent() ? CompletableFuture.completedFuture(borrowed) : request.acquireAsync();
        return Mono.<Optional<LockedInvocation>>create(sink -> executor.deliver(acquisition, sink::success, failure -> {
                    // Reactor would log an error that is signalled to a cancelled subscriber.
                    if (!(failure instanceof CancellationException)) {
                        sink.error(failure);
                    }
                }))
                .flatMapMany(runOrSkip)
                // Leaves nothing held, whether the grant is pending, is being delivered or is in use.
                .doFinally(_ -> {
                    acquisition.cancel(false);
                    acquisition.thenAccept(acquired -> acquired.ifPresent(LockedInvocation::cancel));
                });
    }

    private Flux<Object> run(
            LockedInvocation invocation,
            InvocationCallback callback,
            StageOwners callerOwners,
            @Nullable TransactionBinding callerTransaction) {
        Sinks.Empty<Object> leaseLost = Sinks.empty();
        invocation.interrupter.setCancelAction(leaseLost::tryEmitEmpty);
        StageOwners owners = callerOwners.with(invocation);
        PendingInvocations.Registration registration = PendingInvocations.register(invocation);
        Flux<Object> work = Flux.deferContextual(context -> assembleWork(invocation, callback, context))
                .takeUntilOther(leaseLost.asMono())
                .doFinally(_ -> registration.close())
                .onErrorResume(failure -> complete(invocation, failure))
                .concatWith(Mono.defer(() -> complete(invocation, null)))
                .contextWrite(context -> {
                    Context extended = context.put(LockedInvocation.class, invocation)
                            .put(Lease.class, invocation.lease)
                            .put(StageOwners.class, owners);
                    return TransactionMetadata.SPRING_TX_PRESENT && invocation.operation.attribute.guardTransactions
                            ? TransactionGuardContext.wrap(extended, invocation, callerTransaction)
                            : extended;
                });
        return new StageBoundary(work, invocation::cancel, owners, callerOwners);
    }

    private static Flux<Object> assembleWork(
            LockedInvocation invocation, InvocationCallback callback, ContextView context) {
        Flux<Object> work = assemble(() -> {
            if (!invocation.operation.attribute.transaction.suspendsCallerTransaction()) {
                joinReactiveTransaction(invocation, context);
            }
            return runAdvice(invocation, callback);
        });
        // Reactive transaction advice has not run the body yet, and commits only after the body's publisher ends.
        if (invocation.getState() != InvocationState.ACQUIRED) {
            invocation.commits.markResultPending();
        }
        return work;
    }

    private Mono<Object> complete(LockedInvocation invocation, @Nullable Throwable failure) {
        return Mono.fromFuture(invocation.completeAsync(failure, executor), true)
                .cast(Object.class);
    }

    private static void joinReactiveTransaction(LockedInvocation invocation, ContextView context) {
        if (TransactionMetadata.SPRING_TX_PRESENT) {
            ReactiveLeaseSynchronization.join(invocation, context);
        }
    }

    private static Flux<Object> assemble(InvocationCallback callback) {
        try {
            return toFlux(callback.proceed());
        } catch (Throwable e) {
            return Flux.error(e);
        }
    }

    private static Flux<Object> toFlux(@Nullable Object result) {
        return result instanceof Publisher<?> publisher ? Flux.from(publisher) : Flux.empty();
    }

    /** A Mono's value is emitted only after the release, as a synchronous result is returned. */
    private static Object toDeclaredType(LockOperation operation, Flux<Object> flux) {
        return operation.attribute.result == ResultKind.MONO ? flux.singleOrEmpty() : flux;
    }
}
