package dev.redlock.spring.internal.invocation;

import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxOperator;
import reactor.util.context.Context;

/**
 * Separates a locked pipeline from its subscriber. Calls that go upstream run as stages of the invocation. Signals that
 * go downstream run the caller's code, which the invocation must not guard.
 */
final class StageBoundary extends FluxOperator<Object, Object> {
    private final Runnable onCancel;
    private final StageOwners owners;
    private final StageOwners callerOwners;

    StageBoundary(Flux<Object> source, Runnable onCancel, StageOwners owners, StageOwners callerOwners) {
        super(source);
        this.onCancel = onCancel;
        this.owners = owners;
        this.callerOwners = callerOwners;
    }

    @Override
    public void subscribe(CoreSubscriber<? super Object> downstream) {
        try {
            owners.run(() -> source.subscribe(new BoundarySubscriber(downstream)));
        } catch (LinkageError | VirtualMachineError e) {
            // Reactor throws these instead of signalling them, and the subscriber's thread is not this one.
            callerOwners.run(() -> downstream.onError(e));
        }
    }

    private final class BoundarySubscriber implements CoreSubscriber<Object> {
        private final CoreSubscriber<? super Object> downstream;

        BoundarySubscriber(CoreSubscriber<? super Object> downstream) {
            this.downstream = downstream;
        }

        @Override
        public Context currentContext() {
            return downstream.currentContext();
        }

        @Override
        public void onSubscribe(Subscription upstream) {
            callerOwners.run(() -> downstream.onSubscribe(new Subscription() {
                @Override
                public void request(long count) {
                    owners.run(() -> upstream.request(count));
                }

                @Override
                public void cancel() {
                    // As a stage, so that the lease is released only after the source has been cancelled.
                    owners.run(() -> {
                        onCancel.run();
                        upstream.cancel();
                    });
                }
            }));
        }

        @Override
        public void onNext(Object value) {
            callerOwners.run(() -> downstream.onNext(value));
        }

        @Override
        public void onError(Throwable failure) {
            callerOwners.run(() -> downstream.onError(failure));
        }

        @Override
        public void onComplete() {
            callerOwners.run(downstream::onComplete);
        }
    }
}
