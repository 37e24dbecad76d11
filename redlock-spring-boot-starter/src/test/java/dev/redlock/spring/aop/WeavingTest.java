package dev.redlock.spring.aop;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.spring.woven.WovenApp;
import dev.redlock.testbed.JvmCommand;
import dev.redlock.testbed.ServerProcess;
import java.util.List;
import org.aspectj.weaver.loadtime.Agent;
import org.junit.jupiter.api.Test;

class WeavingTest {

    @Test
    void withLoadTimeWeavingCallsPastTheProxyAreLocked() {
        String agent =
                Agent.class.getProtectionDomain().getCodeSource().getLocation().getPath();
        try (ServerProcess jvm = new ServerProcess("woven")) {
            jvm.run(JvmCommand.build(
                    List.of(
                            "-XX:TieredStopAtLevel=1",
                            "-XX:+UseSerialGC",
                            "-javaagent:" + agent,
                            "-Dorg.aspectj.weaver.loadtime.configuration=META-INF/aop.xml;weaving.xml"),
                    WovenApp.class,
                    List.of()));
            assertThat(jvm.readLog().lines().filter(line -> line.startsWith("> ")))
                    .as(jvm.readLog())
                    .containsExactly(
                            "> through the proxy: [public], acquired once",
                            "> on this: [public]",
                            "> private: [private]",
                            "> static: [static]",
                            "> meta-annotated: [meta]",
                            "> future: [future]",
                            "> mono twice: [[mono], [mono]]",
                            "> async: [async] on app-1",
                            "> transaction: [begin [transaction], commit [transaction]]");
        }
    }
}
