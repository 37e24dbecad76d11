package dev.redlock.spring.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.LockClient;
import dev.redlock.testbed.RedisServer;
import dev.redlock.testbed.ReservedPort;
import dev.redlock.testbed.SelfSignedCertificate;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class SslBundleTest {

    @Test
    void aBundleSuppliesBothSidesOfMutualTls() throws Exception {
        try (ReservedPort tls = ReservedPort.reserve();
                SelfSignedCertificate certificate = new SelfSignedCertificate("ip:127.0.0.1")) {
            Path pem = certificate.getPemFile();
            try (RedisServer server = RedisServer.start(certificate.buildRedisArguments(tls.getNumber()))) {
                ApplicationContextRunner runner = new ApplicationContextRunner()
                        .withPropertyValues("redlock.skip-recovery-wait=true")
                        .withConfiguration(
                                AutoConfigurations.of(SslAutoConfiguration.class, RedlockAutoConfiguration.class))
                        .withPropertyValues(
                                "redlock.nodes=" + tls.getAddress(),
                                "spring.ssl.bundle.pem.locks.truststore.certificate=file:" + pem,
                                "spring.ssl.bundle.pem.locks.keystore.certificate=file:" + pem,
                                "spring.ssl.bundle.pem.locks.keystore.private-key=file:" + pem);

                runner.withPropertyValues("redlock.ssl.bundle=locks").run(context -> {
                    context.getBean(LockClient.class).lock("a").acquire(Duration.ofSeconds(20));
                    assertThat(server.<Boolean>call(redis -> redis.exists("lock:a")))
                            .isTrue();
                });
                runner.withPropertyValues(
                                "redlock.ssl.bundle=locks",
                                "spring.ssl.bundle.pem.locks.options.enabled-protocols=TLSv1.3")
                        .run(context -> assertThat(context).getFailure().hasMessageContaining("without 'options'"));
                runner.withPropertyValues("redlock.ssl.enabled=true")
                        .run(context -> assertThat(context).getFailure().hasMessageContaining("certification path"));
            }
        }
    }
}
