package dev.redlock.contract;

import static dev.redlock.testbed.TestConcurrency.TIMEOUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.redlock.Lease;
import dev.redlock.spi.support.ReservedKey;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which strings are valid keys. */
interface KeyCases extends ContractSupport {

    @Test
    default void anyTextIsAKeyOfItsOwn() {
        String prefix = createKey();
        List<String> keys = Stream.of(
                        "",
                        " ",
                        "\n",
                        "\r\nDEL x",
                        "\0",
                        "a",
                        "A",
                        "á",
                        "a/b",
                        "/",
                        "/..",
                        "{tag}",
                        "*",
                        "k:*",
                        "a b\r\nQ 1:x W 1",
                        "%s%d') redis.call('FLUSHALL') --",
                        "%",
                        "'; --",
                        "\"]]",
                        "\\",
                        "订单",
                        "🔒",
                        "🔑")
                .map(text -> prefix + text)
                .toList();
        List<Lease> leases = keys.stream()
                .map(key -> getClientA().lock(key).tryAcquire().orElseThrow())
                .toList();
        List<String> keysGrantedTwice =
                keys.stream().filter(key -> isFree(getClientB().lock(key))).toList();
        leases.forEach(Lease::ensureValid);
        leases.forEach(Lease::close);
        assertThat(keysGrantedTwice).isEmpty();
        keys.forEach(key -> assertFree(getClientB().lock(key)));
    }

    @Test
    default void aKeyMayHave1024BytesAndNoMore() {
        String prefix = createKey();
        String longest = prefix + "é".repeat(400) + "x".repeat(1024 - 800 - prefix.length());
        assertFree(getClientA().lock(longest));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> getClientA().lock(longest + "x"))
                .withMessageContaining("bytes");
    }

    @Test
    default void aBlankKeyIsRefused() {
        for (String blank : List.of("", " ", "\t\n")) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> getClientA().lock(blank))
                    .withMessageContaining("blank");
        }
    }

    @Test
    default void theReservedKeyIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> getClientA().lock(ReservedKey.NAME))
                .withMessageContaining("reserved");
    }

    @Test
    default void aCollectionOfOneKeyIsThatKey() {
        String key = createKey();
        try (Lease lease = getClientA().lock(List.of(key, key)).acquire(TIMEOUT)) {
            assertThat(lease.fencingToken(key)).isEqualTo(lease.fencingToken());
            assertThatIllegalArgumentException().isThrownBy(() -> lease.fencingToken("another"));
            assertBusy(getClientB().lock(key));
        }
    }

    @Test
    default void noKeysAndTooManyKeysAreRefused() {
        List<String> tooMany = IntStream.range(0, 1001).mapToObj(i -> "key" + i).toList();
        assertThatIllegalArgumentException().isThrownBy(() -> getClientA().lock(tooMany));
        assertThatIllegalArgumentException().isThrownBy(() -> getClientA().lock(List.of()));
    }
}
