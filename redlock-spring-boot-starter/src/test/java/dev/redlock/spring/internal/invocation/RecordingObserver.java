package dev.redlock.spring.internal.invocation;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;

/** Records what the advice reports. */
class RecordingObserver implements LockObserver {
    final List<String> events = new CopyOnWriteArrayList<>();
    volatile Runnable afterEach = () -> {};

    @Override
    public Supplier<Call> forMethod(String name) {
        return () -> new Call() {
            @Override
            public void onAcquireFailed(AcquireFailure failure, Throwable cause) {
                events.add(name + " " + failure);
            }

            @Override
            public void onAcquired() {
                events.add(name + " acquired");
                afterEach.run();
            }

            @Override
            public void onReleased(boolean lost, Throwable failure) {
                events.add(name
                        + (lost ? " lost" : " released")
                        + (failure == null ? "" : " " + failure.getClass().getSimpleName()));
                afterEach.run();
            }
        };
    }
}
