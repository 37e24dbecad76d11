package dev.redlock.demo;

import static dev.redlock.testbed.TestConcurrency.awaitCondition;
import static dev.redlock.testbed.TestConcurrency.waitUntil;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.redlock.testbed.ServerProcess;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** One run of {@code scripts/demo --keep}, tested through its output and its page. It writes target/demo.png. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class DemoTest {
    private static final String COFFEE_CARD = "#products > :first-child";
    private static final ServerProcess DEMO = new ServerProcess("demo");

    private static String pageUrl;

    @BeforeAll
    static void startDemo() {
        DEMO.start(
                List.of(Path.of("../scripts/demo").toAbsolutePath().toString(), "--keep"), Map.of("SKIP_BUILD", "1"));
        DEMO.awaitReady(() -> DEMO.readLog().contains("Ctrl-C"));
        pageUrl = findMatches("Live page: (\\S+)", DEMO.readLog()).get(0);
    }

    @AfterAll
    static void stopDemo() {
        DEMO.close();
    }

    @Test
    @Order(1)
    void oversellsOnlyWithoutTheLock() {
        assertThat(DEMO.readLog())
                .contains("grant no lock for one lease (3 s)")
                .containsPattern("Without the lock +sold \\d+ of 60: oversold")
                .containsPattern("With the lock +sold 60 of 60: exact")
                .containsPattern("two nodes killed mid-run +sold 60 of 60: exact")
                .contains("redlock_acquire_seconds_count{name=\"sku\",outcome=\"acquired\"} 90");
        assertThat(findMatches("redlock_node_state.* (\\S+)", DEMO.readLog()))
                .containsExactlyInAnyOrder("0.0", "0.0", "1.0", "1.0", "1.0");
    }

    @Test
    @Order(2)
    void theDashboardAlertsAndManualUseOnlyWhatAShopPublishes() throws IOException {
        String scrape;
        try (InputStream in = URI.create(
                        findMatches("Shop A +(\\S+)", DEMO.readLog()).get(0) + "/actuator/prometheus")
                .toURL()
                .openStream()) {
            scrape = new String(in.readAllBytes(), UTF_8);
        }
        String alerts = Files.readString(Path.of("../monitoring/alerts.yml"));
        String queries = alerts
                + Files.readString(Path.of("../monitoring/dashboard.json")).replace("\\\"", "\"");
        String manual = Files.readString(Path.of("../docs/monitoring.md"));

        assertThat(findMatches("(redlock_\\w+)", queries))
                .isNotEmpty()
                .isSubsetOf(findMatches("(?m)^(redlock_\\w+)", scrape));
        assertThat(scrape).contains(findMatches("((?:state|outcome)=\"\\w+\")", queries));
        assertThat(findMatches("(?m)^\\| `(Redlock\\w+)`", manual)).isEqualTo(findMatches("alert: (\\w+)", alerts));
        assertThat(findMatches("(?m)^\\| `(redlock\\.[a-z.]+)` \\| (?:timer|gauge|counter)", manual).stream()
                        .map(meter -> meter.replace('.', '_')))
                .hasSameElementsAs(findMatches("(?m)^# TYPE (redlock_\\w+?)(?:_seconds(?:_max)?|_total)? ", scrape));
    }

    @Test
    @Order(3)
    void rejectsCrossSiteRequests() throws IOException {
        String pageHost = URI.create(pageUrl).getAuthority();

        assertThat(requestStatusCode("POST /nodes/1/kill", pageHost, "Origin: http://other.invalid"))
                .isEqualTo(403);
        assertThat(requestStatusCode("POST /nodes/1/kill", pageHost, "Accept: */*"))
                .isEqualTo(403);
        assertThat(requestStatusCode("POST /nodes/1/kill", "other.invalid:80", "Origin: http://other.invalid:80"))
                .isEqualTo(403);
        assertThat(requestStatusCode("GET /state", "other.invalid:80", "Accept: */*"))
                .isEqualTo(403);
        assertThat(requestStatusCode("GET /nodes/1/kill", pageHost, "Accept: */*"))
                .isEqualTo(404);
        assertThat(requestStatusCode("POST /nodes/6/kill", pageHost, "Origin: http://" + pageHost))
                .isEqualTo(404);
        assertThat(requestStatusCode("POST /nodes/1/thaw", pageHost, "Origin: http://" + pageHost))
                .isEqualTo(200);
    }

    @Test
    @Order(4)
    void faultsInjectedFromThePageCauseNoOverselling() throws Exception {
        try (Browser browser = new Browser()) {
            browser.openPage(pageUrl);
            waitForText(browser, "#quorum", "2 more may fail");

            browser.clickElement(getNodeSelector(4) + " .kill");
            browser.clickElement(getNodeSelector(5) + " .freeze");
            waitForText(browser, getNodeSelector(4), "down", "killed");
            waitForText(browser, getNodeSelector(5), "frozen", "Thaw");

            browser.clickElement("#pause");
            waitForText(browser, COFFEE_CARD + " .holder", "(paused)");
            String successor = browser.readText(COFFEE_CARD + " .holder").contains("A") ? "Shop B" : "Shop A";
            waitForText(browser, COFFEE_CARD + " .holder", successor);
            waitForText(browser, "#events", "has resumed", "the lease was lost");
            waitForText(browser, "#quorum", "no spare node");

            browser.clickElement(getNodeSelector(4) + " .restart");
            waitForText(browser, getNodeSelector(4), "young", "votes in");
            Files.write(Path.of("target/demo.png"), browser.captureScreenshot());
            browser.clickElement(getNodeSelector(5) + " .freeze");
            waitForText(browser, "#quorum", "2 more may fail");

            assertThat(findMatches("(\\d{10,})", browser.readText(COFFEE_CARD)).stream()
                            .map(Long::valueOf))
                    .hasSizeGreaterThan(1)
                    .doesNotHaveDuplicates()
                    .isSortedAccordingTo(Comparator.reverseOrder());
            assertThat(findMatches("(exact|oversold)", browser.readText("#products")))
                    .containsExactly("exact", "exact", "exact");
            browser.clickElement(getNodeSelector(1) + " .freeze");
            waitForText(browser, getNodeSelector(1), "frozen");
        }
    }

    @Test
    @Order(5)
    void stopsAllChildProcessesOnExit() {
        ProcessHandle demo = ProcessHandle.of(DEMO.getPid()).orElseThrow();
        List<ProcessHandle> children = demo.descendants().toList();
        assertThat(children).hasSizeGreaterThanOrEqualTo(7);

        demo.destroy();

        awaitCondition().until(() -> !DEMO.isAlive());
        assertThat(children).noneMatch(ProcessHandle::isAlive);
    }

    private static String getNodeSelector(int number) {
        return "#nodes > :nth-child(" + number + ")";
    }

    private static void waitForText(Browser browser, String selector, String... texts) {
        waitUntil(() -> assertThat(browser.readText(selector)).as(selector).contains(texts));
    }

    /** Uses a plain socket, because the JDK's HTTP clients do not let a caller set these headers. */
    private static int requestStatusCode(String request, String host, String header) throws IOException {
        URI address = URI.create(pageUrl);
        try (Socket socket = new Socket(address.getHost(), address.getPort())) {
            String text = request + " HTTP/1.1\r\nHost: " + host + "\r\n" + header + "\r\nConnection: close\r\n\r\n";
            socket.getOutputStream().write(text.getBytes(UTF_8));
            return Integer.parseInt(new String(socket.getInputStream().readAllBytes(), UTF_8).substring(9, 12));
        }
    }

    private static List<String> findMatches(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
