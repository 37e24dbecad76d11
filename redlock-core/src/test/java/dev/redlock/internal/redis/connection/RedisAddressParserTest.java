package dev.redlock.internal.redis.connection;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Parsing only: nothing here connects. */
class RedisAddressParserTest {
    /** No message or host in these tests has it, so wherever it shows up, it came from a password. */
    private static final String SECRET = "zqx";

    private static final String AWKWARD = "@:/#?,;%+&=[] \\\"'é$";

    private static List<NodeAddress> parse(String... entries) {
        return RedisAddressParser.parse(List.of(entries));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            cache                             | cache         | 6379 | 0 | false |     |
            cache:7000                        | cache         | 7000 | 0 | false |     |
            '  redis://cache:7000/  '         | cache         | 7000 | 0 | false |     |
            redis://redis_1.internal/3        | redis_1.internal | 6379 | 3 | false |  |
            REDISS://cache                    | cache         | 6379 | 0 | true  |     |
            valkey://10.0.0.7:7000            | 10.0.0.7      | 7000 | 0 | false |     |
            [::1]:7000                        | ::1           | 7000 | 0 | false |     |
            redis://:pw@cache                 | cache         | 6379 | 0 | false |     | pw
            redis://pw@cache                  | cache         | 6379 | 0 | false |     | pw
            rediss://app:pw@[::1]:7000/2      | ::1           | 7000 | 2 | true  | app | pw
            redis://app:p%40ss+w@cache        | cache         | 6379 | 0 | false | app | p@ss+w
            redis://app:p@s:s/#?w@cache       | cache         | 6379 | 0 | false | app | p@s:s/#?w
            redis://app:100%@cache            | cache         | 6379 | 0 | false | app | 100%
            redis://app:a,b,c@cache           | cache         | 6379 | 0 | false | app | a,b,c
            """)
    void readsAnAddressAsPeopleTypeIt(
            String text, String host, int port, int database, boolean tls, String username, String password) {
        assertThat(parse(text))
                .singleElement()
                .extracting("host", "port", "database", "tls", "username", "password")
                .containsExactly(host, port, database, tls, username, password);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a:1,b:2,c", " a:1 , b:2 ,\n c ,", "redis://:x,y@a:1,redis://u:p@b:2,,C:6379"})
    void readsAListInOneString(String text) {
        assertThat(parse(text)).map(NodeAddress::toString).containsExactly("a:1", "b:2", "c:6379");
    }

    @Test
    void rejoinsAPasswordThatAPropertyBinderHasSplitAtItsComma() {
        assertThat(parse("redis://:left", "right@a:1", "b:2"))
                .map(NodeAddress::password)
                .containsExactly("left,right", null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' , '                             | No Redis nodes are set
            http://cache                      | number 1 has a scheme other than redis://
            a:1,cache:port                    | number 2 has a port that is not a number
            cache:65536                       | port that is not a number from 1 to 65535
            cache:                            | port that is not a number
            redis://cache/zero                | database that is not a number
            redis://                          | no valid host
            ::1                               | an IPv6 address needs brackets
            ${REDIS_NODES}                    | no valid host
            a:1 b:2                           | put commas between addresses
            a:1;b:2                           | put commas between addresses
            redis://:p@a:1 redis://:p@b:2     | without a comma between them
            app:pw@cache                      | does not start with redis://
            redis://cache?ssl=true            | options after a '?'
            cache, redis://CACHE:6379/1       | cache:6379 is listed twice
            """)
    void namesWhatIsWrong(String text, String cause) {
        assertThatIllegalArgumentException().isThrownBy(() -> parse(text)).withMessageContaining(cause);
    }

    @Test
    void refusesOversizedListsQuickly() {
        String[] many = IntStream.range(0, 32).mapToObj(i -> "node" + i).toArray(String[]::new);
        Assertions.assertTimeout(Duration.ofSeconds(3), () -> {
            assertThatIllegalArgumentException().isThrownBy(() -> parse(many)).withMessageContaining("limit is 31");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> parse("a".repeat(10_000_000)))
                    .withMessageContaining("longer than");
        });
    }

    @Test
    void anyEncodedPasswordComesThroughUnchanged() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            String password = password(random);
            String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

            assertThat(parse("redis://app:" + encoded + "@a:1, b:2"))
                    .map(NodeAddress::password)
                    .containsExactly(password, null);
        }
    }

    @Test
    void noMistypedAddressShowsAPassword() {
        Random random = new Random(2);
        int refused = 0;
        for (int i = 0; i < 20_000; i++) {
            String text = mistyped(random) + pick(random, "", ",b:2", "," + mistyped(random), " " + mistyped(random));
            StringWriter shown = new StringWriter();
            try {
                // Logs, errors and health all name a node by this text.
                shown.append(parse(text).toString());
            } catch (IllegalArgumentException e) {
                refused++;
                e.printStackTrace(new PrintWriter(shown));
            }
            assertThat(shown.toString().contains(SECRET))
                    .as("%s shows up as %s", text, shown)
                    .isFalse();
        }
        assertThat(refused).isBetween(1000, 19_900);
    }

    private static String mistyped(Random random) {
        return pick(random, "redis://", "redis://", "rediss://", "", "redis:/", "redis//", "http://", "\"redis://")
                + pick(random, ":", "app:", "")
                + password(random)
                + "@"
                + pick(random, "a", "a", "a_b", "[::1]", "::1", "", "a b")
                + pick(random, "", ":1", ":1", ":", ":x", ":99999")
                + pick(random, "", "", "", "/1", "/x", "?password=" + SECRET, "#" + SECRET);
    }

    private static String password(Random random) {
        StringBuilder password = new StringBuilder();
        for (int parts = 1 + random.nextInt(6); parts > 0; parts--) {
            String awkward = "" + AWKWARD.charAt(random.nextInt(AWKWARD.length()));
            password.append(pick(random, SECRET, SECRET, awkward, awkward, ",", "12"));
        }
        return password.toString();
    }

    private static String pick(Random random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
