package dev.redlock.internal.client;

import dev.redlock.Lease;
import dev.redlock.NamedLock;
import dev.redlock.spi.Capability;
import dev.redlock.spi.LockMode;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An immutable lock spec, bound to a client. */
final class DefaultNamedLock implements NamedLock {

    /**
     * The parts of a client that its locks use.
     *
     * @param capabilityCheck throws {@link UnsupportedOperationException} if the store lacks the capability
     */
    record Binding(LockAcquirer acquirer, ReentrancyRegistry reentrancy, Consumer<Capability> capabilityCheck) {}

    private final Binding binding;
    private final LockSpec spec;
    private final boolean reentrant;

    DefaultNamedLock(Binding binding, LockSpec spec, boolean reentrant) {
        this.binding = binding;
        this.spec = spec;
        this.reentrant = reentrant;
    }

    @Override
    public Lease acquire(Duration wait) {
        return Objects.requireNonNull(acquireLease(new WaitPolicy(LockSpec.toNanos("wait", wait), true, true)));
    }

    @Override
    public Optional<Lease> tryAcquire() {
        return Optional.ofNullable(acquireLease(new WaitPolicy(0, true, false)));
    }

    private @Nullable Lease acquireLease(WaitPolicy policy) {
        return reentrant
                ? binding.reentrancy().acquireLease(spec, policy)
                : binding.acquirer().acquireLease(spec, policy);
    }

    @Override
    public CompletableFuture<Lease> acquireAsync(Duration wait) {
        return binding.acquirer().acquireLeaseAsync(spec, LockSpec.toNanos("wait", wait));
    }

    @Override
    public NamedLock fair() {
        binding.capabilityCheck().accept(Capability.FAIR);
        return withSpec(spec.withFairOrder());
    }

    @Override
    public NamedLock shared() {
        binding.capabilityCheck().accept(Capability.SHARED);
        return withSpec(spec.withMode(LockMode.SHARED));
    }

    @Override
    public NamedLock holdAtLeast(Duration time) {
        binding.capabilityCheck().accept(Capability.HOLD_AT_LEAST);
        return withSpec(spec.withHoldAtLeast(LockSpec.toNanos("holdAtLeast", time)));
    }

    @Override
    public NamedLock holdAtMost(Duration time) {
        if (time.isZero()) {
            throw new IllegalArgumentException("holdAtMost must be positive, but is " + time + ".");
        }
        return withSpec(spec.withHoldAtMost(LockSpec.toNanos("holdAtMost", time)));
    }

    @Override
    public NamedLock releaseInBackground() {
        return withSpec(spec.withBackgroundRelease(true));
    }

    private NamedLock withSpec(LockSpec newSpec) {
        return new DefaultNamedLock(binding, newSpec, reentrant);
    }

    @Override
    public NamedLock reentrant() {
        return new DefaultNamedLock(binding, spec, true);
    }

    @Override
    public Lock asJavaLock() {
        return new JavaLock(binding.reentrancy(), spec);
    }
}
