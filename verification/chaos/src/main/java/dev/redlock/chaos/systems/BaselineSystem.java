package dev.redlock.chaos.systems;

import dev.redlock.LockClient;
import dev.redlock.chaos.history.LockVariant;
import dev.redlock.spi.LockClients;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The textbook algorithm under the same faults, to show that the run detects its violations. */
final class BaselineSystem implements SystemUnderTest {
    @Override
    public Set<LockVariant> getVariants() {
        return EnumSet.of(LockVariant.EXCLUSIVE, LockVariant.HOLD_AT_MOST, LockVariant.ASYNC);
    }

    @Override
    public Deployment deploy(int clientCount, Duration lease) {
        return new QuorumDeployment(5, clientCount, lease);
    }

    @Override
    public LockClient connect(List<String> nodes, Duration lease) {
        return LockClients.create(_ -> new BaselineStore(nodes, lease));
    }
}
