package dev.redlock.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.chaos.history.CheckResult;
import java.time.Duration;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeploymentsTest {

    @ParameterizedTest
    @ValueSource(strings = {"sentinel", "cluster", "one-node", "proxy", "list-change", "postgres"})
    @Execution(ExecutionMode.CONCURRENT)
    void aShortRunViolatesNoRule(String system) throws Exception {
        CheckResult result = ChaosRunner.run(ChaosTest.createConfig(system, Duration.ofSeconds(5), false));

        assertThat(result.violations()).as(result.formatSummary()).isEmpty();
        assertThat(result.countFaults().keySet()).anyMatch(fault -> !fault.startsWith("client"));
    }
}
