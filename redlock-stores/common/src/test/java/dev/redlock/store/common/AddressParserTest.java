package dev.redlock.store.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AddressParserTest {

    @Test
    void listsCommasSpacesAndMissingPortsAllWork() {
        assertThat(AddressParser.splitAddresses(List.of(" a , zk_b:7,", "", "[::1] c.example:9/")))
                .map(address -> AddressParser.normalizeAddress("test", address, 1))
                .containsExactly("a:1", "zk_b:7", "[::1]:1", "c.example:9");
    }

    @ParameterizedTest
    @ValueSource(strings = {"user:secret@a:1", "secret:0", "secret:65536", "a:secret", "redis://secret"})
    void aRejectionDoesNotQuoteTheAddress(String address) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AddressParser.normalizeAddress("test", address, 1))
                .withMessageContaining("host:port")
                .withMessageNotContaining("secret");
    }

    @Test
    void aFailureDoesNotQuoteAJdbcUrl() {
        assertThat(FailureFormatter.formatFailure(
                        new SQLException("No suitable driver found for jdbc:x://a?password=secret")))
                .contains("No suitable driver")
                .doesNotContain("secret");
    }
}
