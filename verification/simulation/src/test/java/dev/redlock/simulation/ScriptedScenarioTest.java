package dev.redlock.simulation;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.StringJoiner;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptedScenarioTest {

    @ParameterizedTest
    @EnumSource
    void violatesNoInvariant(ScriptedScenario scenario) {
        StringJoiner trace = new StringJoiner("\n");
        assertThatCode(() -> scenario.run(trace::add)).as(trace::toString).doesNotThrowAnyException();
    }
}
